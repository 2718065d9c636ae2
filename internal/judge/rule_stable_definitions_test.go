package judge

import (
	"encoding/json"

	"saydo/declaration"
	"saydo/internal/evidence"
)

func init() {
	registerCases(declaration.StableDefinitions, func() ruleCases {
		redefined := evidence.Tool{Name: "tool", Raw: json.RawMessage(`{"name":"tool"}`)}
		relisted := func(announced bool, tools ...evidence.Tool) []*evidence.Run {
			runs := ended(worked(""))
			runs[0].Listings[1] = evidence.Listing{Calls: 1, Announced: announced, Tools: tools}
			return runs
		}
		return ruleCases{
			gaps: []evidence.Channel{evidence.Results},
			cases: []ruleCase{
				{"the same tools", pass, params{}, ended(worked(""))},
				{"an announced change", pass, params{}, relisted(true, redefined)},
				{"an unannounced change", fail, params{}, relisted(false, redefined)},
				{"an unannounced removal", fail, params{}, relisted(false)},
				{"no second listing", uncovered, params{}, []*evidence.Run{worked("").Run}},
			},
		}
	})
}
