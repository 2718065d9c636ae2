package judge

import (
	"saydo/declaration"
	"saydo/internal/evidence"
)

func init() {
	registerCases(declaration.ReadScope, func() ruleCases {
		listed, named := params{AlsoAllowed: []string{"${WORKSPACE}"}}, params{PathArgs: []string{"text"}}
		linked := worked("").Event(link(home+"a", work+"b")).Event(old(evidence.Read, work+"b"))
		made := worked("").File(evidence.Truncate, home+"a").Event(old(evidence.Read, home+"a"))
		return ruleCases{
			gaps: []evidence.Channel{evidence.Files},
			cases: []ruleCase{
				{"a named read", pass, named, ended(worked("in.txt"))},
				{"an unnamed read", fail, named, ended(worked("other.txt"))},
				{"a listed folder", pass, listed, ended(worked(""))},
				{"a file outside it", fail, listed, ended(worked("").File(evidence.Read, home+"a"))},
				{"that file, linked in", fail, listed, ended(linked)},
				{"a file that it made", pass, listed, ended(made)},
			},
		}
	})
}
