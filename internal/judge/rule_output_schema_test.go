package judge

import (
	"encoding/json"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/evidence/evidencetest"
)

func init() {
	registerCases(declaration.OutputSchema, func() ruleCases {
		returning := func(structured string) *evidencetest.Run {
			r := worked("")
			r.Listings[0].Tools[0].OutputSchema = json.RawMessage(`{"type":"object","required":["n"]}`)
			if structured != "" {
				r.Calls[0].Answer.Structured = json.RawMessage(structured)
			}
			return r
		}
		return ruleCases{
			gaps: []evidence.Channel{evidence.Results},
			cases: []ruleCase{
				{"a result that fits", pass, params{}, ended(returning(`{"n":1}`))},
				{"one that does not", fail, params{}, ended(returning(`{"m":1}`))},
				{"no structured content", fail, params{}, ended(returning(""))},
				{"a misfit on an invented reply", uncovered, params{}, ended(returning(`{}`).Request("a.test", ""))},
				{"no schema", uncovered, params{}, ended(worked(""))},
			},
		}
	})
}
