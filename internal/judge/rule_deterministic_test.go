package judge

import (
	"fmt"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/evidence/evidencetest"
)

func init() {
	registerCases(declaration.Deterministic, func() ruleCases {
		const first, later, other = `{"n":1,"at":1}`, `{"at":2,"n":1}`, `{"n":2,"at":1}`
		volatile := params{Volatile: []string{"at"}}
		// twice makes one call twice. The answers differ only in their second block.
		twice := func(blocks ...string) *evidencetest.Run {
			r := worked("").Call("tool", "", "done").As(evidence.Probe)
			r.Calls[1].Purpose = evidence.Replayed
			for i, text := range blocks {
				r.Calls[i].Answer.Result = fmt.Appendf(nil, `{"content":[{"text":"done"},{"text":%q}]}`, text)
			}
			return r
		}
		timedOut := twice(first, "")
		timedOut.Calls[1].Answer.Status = evidence.TimedOut
		return ruleCases{
			gaps: []evidence.Channel{evidence.Results},
			cases: []ruleCase{
				{"a volatile member", pass, volatile, ended(worked(""), twice(first, later), twice(later, first))},
				{"that member, undeclared", fail, params{}, ended(worked(""), twice(first, later), twice(first, later))},
				{"another answer in one process", fail, volatile, ended(worked(""), twice(first, other))},
				{"another in the next", fail, volatile, ended(worked(""), twice(first, first), twice(other, other))},
				{"only one process", uncovered, volatile, ended(worked(""), twice(first, first))},
				{"the harness's time-out", uncovered, volatile, ended(worked(""), twice(first, first), timedOut)},
			},
		}
	})
}
