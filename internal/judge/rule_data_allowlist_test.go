package judge

import (
	"saydo/declaration"
	"saydo/internal/evidence"
)

func init() {
	registerCases(declaration.DataAllowlist, func() ruleCases {
		listed := params{Hosts: []string{"a.test"}}
		return ruleCases{
			gaps: []evidence.Channel{evidence.Network, evidence.Payloads},
			cases: []ruleCase{
				{"input to a listed host", pass, listed, counterfactual("a.test", itsInput)},
				{"input to another host", fail, listed, counterfactual("b.test", itsInput)},
				{"a constant to another host", pass, listed, counterfactual("b.test", aConstant)},
			},
		}
	})
}
