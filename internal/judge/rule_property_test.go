package judge

import (
	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/evidence/evidencetest"
)

func init() {
	registerCases(declaration.Property, func() ruleCases {
		expected := &declaration.Expect{Contains: "42"}
		stated := params{Examples: []declaration.Example{{Tool: "tool", Expect: expected}}}
		example := func(answer string) *evidencetest.Run {
			r := evidencetest.New("tool").Call("tool", "", answer).As(evidence.Property)
			r.Calls[0].Purpose, r.Calls[0].Invariant, r.Calls[0].Expect = evidence.Declared, "it", expected
			return r
		}
		invented := example("it is 41").Request("a.test", "")
		return ruleCases{
			gaps: []evidence.Channel{evidence.Results},
			cases: []ruleCase{
				{"the expected answer", pass, stated, ended(worked(""), example("it is 42"))},
				{"another answer", fail, stated, ended(worked(""), example("it is 41"))},
				{"that, on an invented reply", uncovered, stated, ended(worked(""), invented)},
				{"an example never called", uncovered, stated, ended(worked(""))},
				{"an unknown check", uncovered, params{Check: "sorted"}, ended(worked(""))},
			},
		}
	})
}
