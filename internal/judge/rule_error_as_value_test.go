package judge

import (
	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/evidence/evidencetest"
)

func init() {
	registerCases(declaration.ErrorAsValue, func() ruleCases {
		type answer = evidence.Answer
		awkward := func(a answer) []*evidence.Run {
			probe := evidencetest.New("tool").Call("tool", "", "").As(evidence.Probe)
			probe.Calls[0].Purpose, probe.Calls[0].Answer = evidence.Hostile, a
			return ended(worked(""), probe)
		}
		return ruleCases{
			gaps: []evidence.Channel{evidence.Results},
			cases: []ruleCase{
				{"an error value", pass, params{}, awkward(answer{Status: evidence.IsError})},
				{"invalid params", pass, params{}, awkward(answer{Status: evidence.RPCError, Code: -32602})},
				{"an internal error", fail, params{}, awkward(answer{Status: evidence.RPCError, Code: -32603})},
				{"no such method", uncovered, params{}, awkward(answer{Status: evidence.RPCError, Code: -32601})},
				{"a crash", fail, params{}, awkward(answer{Status: evidence.Died})},
				{"a hang", fail, params{}, awkward(answer{Status: evidence.TimedOut, Stalled: true})},
				{"slow work", uncovered, params{}, awkward(answer{Status: evidence.TimedOut})},
				{"no awkward call", uncovered, params{}, ended(worked(""))},
			},
		}
	})
}
