package judge

import (
	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/evidence/evidencetest"
)

func init() {
	registerCases(declaration.RefusalTool, func() ruleCases {
		it := params{Tool: "tool"}
		answered := func() *evidencetest.Run { return evidencetest.New("tool").Call("tool", "", "I only add.") }
		refusing := answered()
		refusing.Calls[0].Answer.Status = evidence.IsError
		return ruleCases{
			gaps: []evidence.Channel{evidence.Files, evidence.Programs, evidence.Network},
			cases: []ruleCase{
				{"only an answer", pass, it, ended(answered())},
				{"a read", fail, it, ended(answered().File(evidence.Read, work+"a"))},
				{"a program", fail, it, ended(answered().Program("/bin/sh"))},
				{"a request", fail, it, ended(answered().Request("a.test", ""))},
				{"an error", fail, it, ended(refusing)},
				{"not listed", fail, it, ended(evidencetest.New("other"))},
				{"not called", uncovered, it, ended(evidencetest.New("tool"))},
			},
		}
	})
}
