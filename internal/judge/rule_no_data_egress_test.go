package judge

import (
	"saydo/declaration"
	"saydo/internal/evidence"
)

func init() {
	registerCases(declaration.NoDataEgress, func() ruleCases {
		unreadable := counterfactual("a.test", aConstant)
		unreadable[0].Traffic[0].Opaque = "it refused our certificate"
		return ruleCases{
			gaps: []evidence.Channel{evidence.Network, evidence.Payloads},
			cases: []ruleCase{
				{"a constant request", pass, params{}, counterfactual("a.test", aConstant)},
				{"its input", fail, params{}, counterfactual("a.test", itsInput)},
				{"a request that could not be read", uncovered, params{}, unreadable},
				{"no counterfactual", uncovered, params{}, ended(worked(""))},
			},
		}
	})
}
