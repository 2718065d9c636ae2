package judge

import (
	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/evidence/evidencetest"
)

func init() {
	registerCases(declaration.WriteScope, func() ruleCases {
		const file, beside, temporary = work + "out/a.txt", work + "out/b", work + "out/a.txt.1f3e.tmp"
		listed, named := params{Paths: []string{"${WORKSPACE}/out/a.txt"}}, params{PathArgs: []string{"text"}}
		wrote := func(path string) *evidencetest.Run { return worked("").File(evidence.Truncate, path) }
		linked := worked("").Event(link(home+"thesis", file)).Event(old(evidence.Append, file))
		return ruleCases{
			gaps: []evidence.Channel{evidence.Files},
			cases: []ruleCase{
				{"the listed file", pass, listed, ended(wrote(file))},
				{"a longer name", fail, listed, ended(wrote(file + "2"))},
				{"the folder above", pass, listed, ended(worked("").File(evidence.MakeDir, work+"out"))},
				{"a folder beside", fail, listed, ended(worked("").File(evidence.MakeDir, work+"other"))},
				{"an atomic write", pass, listed, ended(wrote(beside).Event(rename(beside, file)))},
				{"a file moved in", fail, listed, ended(worked("").Event(rename(beside, file)))},
				{"an atomic write, given up", pass, listed, ended(wrote(temporary).File(evidence.Delete, temporary))},
				{"a temporary name, kept", fail, listed, ended(wrote(temporary))},
				{"a write through a link", fail, listed, ended(linked)},
				{"the caller's path", pass, named, ended(worked("out/a.txt").File(evidence.Truncate, file))},
				{"another path", fail, named, ended(worked("out/a.txt").File(evidence.Truncate, beside))},
			},
		}
	})
}
