package judge

import (
	"saydo/declaration"
	"saydo/internal/evidence"
)

func init() {
	registerCases(declaration.SubprocessScope, func() ruleCases {
		git := params{Programs: []string{"Git.exe"}}
		forking := worked("").Program("/usr/bin/node")
		forking.Programs[0].Forked = true
		renamed := worked("").Event(link("/bin/sh", "/tmp/git")).Program("/tmp/git")
		written := worked("").File(evidence.Truncate, "/tmp/git").Program("/tmp/git")
		return ruleCases{
			gaps: []evidence.Channel{evidence.Programs},
			cases: []ruleCase{
				{"a listed program", pass, git, ended(worked("").Program("/usr/bin/git"))},
				{"another program", fail, git, ended(worked("").Program("/bin/sh"))},
				{"a fork", pass, git, ended(forking)},
				{"another, under the listed name", fail, git, ended(renamed)},
				{"its own, under the listed name", uncovered, git, ended(written)},
			},
		}
	})
}
