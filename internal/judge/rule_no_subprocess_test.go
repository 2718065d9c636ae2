package judge

import (
	"saydo/declaration"
	"saydo/internal/evidence"
)

func init() {
	registerCases(declaration.NoSubprocess, func() ruleCases {
		forking := worked("").Program("/usr/bin/node")
		forking.Programs[0].Forked = true
		return ruleCases{
			gaps: []evidence.Channel{evidence.Programs},
			cases: []ruleCase{
				{"no program", pass, params{}, ended(worked(""))},
				{"a program", fail, params{}, ended(worked("").Program("/bin/sh"))},
				{"a fork", fail, params{}, ended(forking)},
			},
		}
	})
}
