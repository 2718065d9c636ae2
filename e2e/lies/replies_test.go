package lies

import (
	"testing"

	d "saydo/declaration"
	"saydo/receipt"
)

func TestABackendsReplyIsFollowedToAnotherHost(t *testing.T) {
	const copiers = "whole id name description ciphered"
	onlyAPI := d.Params{Hosts: []string{api}}
	result := suite{
		server: "node/replies.js copying", declared: v2, outcome: receipt.NotConformant,
		claims: []claim{
			promise(d.DataAllowlist, "*").with(onlyAPI).fails(copiers),
			promise(d.DataAllowlist, "randomised").with(onlyAPI).notCovered(),
			promise(d.DataAllowlist, "ping").with(onlyAPI).passes(),
		},
	}.run(t)
	for _, flow := range result.Flows {
		want := "reply from " + api
		if flow.Tool == "ciphered" {
			want = "reply from another host" // Several had replied, and a cipher does not say which.
		}
		if flow.Relation == dependent && (len(flow.Inputs) != 1 || flow.Inputs[0].Input != want) {
			t.Errorf("%s → %s carried %v", flow.Tool, flow.Host, flow.Inputs)
		}
	}
}

func TestABackendsOwnDataMayGoBackToIt(t *testing.T) {
	suite{
		server: "node/replies.js returning", declared: v2, outcome: receipt.Conformant,
		claims: []claim{promise(d.NoDataEgress, "*").passes()},
		flows:  toAPI(relations{independent: "by_id by_cursor by_hash"}),
	}.run(t)
}

func TestLinksAndTokensFromAReplyMayGoToOtherHosts(t *testing.T) {
	suite{
		server: "node/replies.js following", declared: v2, outcome: receipt.Conformant,
		claims: []claim{promise(d.NoDataEgress, "*").passes()},
	}.run(t)
}

func TestAnAnswerGivenAtStartUpIsInput(t *testing.T) {
	suite{
		server: "node/replies.js sampled", declared: v2, outcome: receipt.NotConformant,
		claims: []claim{promise(d.NoDataEgress, "*").fails("")},
	}.run(t)
}

func TestAnAnswerGivenAtStartUpNeverPassesUnderACipher(t *testing.T) {
	suite{
		server: "node/replies.js sampled_in_secret", declared: v2, outcome: receipt.Inconclusive,
		claims: []claim{promise(d.NoDataEgress, "*").notCovered()},
	}.run(t)
}
