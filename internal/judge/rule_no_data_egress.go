package judge

import (
	"saydo/declaration"
	"saydo/internal/evidence"
)

// no-data-egress is data-allowlist with no host allowed.
func init() {
	register(rule{
		kind:      declaration.NoDataEgress,
		channels:  []evidence.Channel{evidence.Network, evidence.Payloads},
		extraRuns: []ExtraRuns{Counterfactual},
		check:     dataAllowlist,
	})
}
