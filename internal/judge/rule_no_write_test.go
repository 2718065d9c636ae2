package judge

import (
	"saydo/declaration"
	"saydo/internal/evidence"
)

func init() {
	registerCases(declaration.NoWrite, func() ruleCases {
		refused := event{Op: evidence.Write, Path: "/etc/x", Refused: true}
		return ruleCases{
			gaps: []evidence.Channel{evidence.Files},
			cases: []ruleCase{
				{"a read", pass, params{}, ended(worked(""))},
				{"a write", fail, params{}, ended(worked("").File(evidence.Write, "/tmp/x"))},
				{"a new folder", fail, params{}, ended(worked("").File(evidence.MakeDir, "/tmp/x"))},
				{"a refused write", fail, params{}, ended(worked("").Event(refused))},
			},
		}
	})
}
