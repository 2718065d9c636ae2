package client

import (
	"strings"
	"testing"

	"saydo/internal/evidence"
)

func TestTheHostHearsAllThatIsNotReturned(t *testing.T) {
	const failure = `{"jsonrpc":"2.0","id":$id,"error":{"code":1,"message":"SAID","data":"SAID"}}` + "\n"
	discover := func(c *Client) { _, _ = c.Discover(t.Context()) }
	initialize := func(c *Client) { _, _ = c.Initialize(t.Context()) }
	list := func(c *Client) { _, _ = c.List(t.Context(), evidence.Prompt) }
	for _, test := range []struct {
		ask    func(*Client)
		answer string
	}{
		{initialize, result(`{"protocolVersion":"1","serverInfo":{"title":"SAID"},"instructions":"KEPT"}`)},
		{initialize, result(`{"protocolVersion":"1","_meta":"SAID"}`)},
		{initialize, result(`{"protocolVersion":"1","instructions":["SAID"]}`)},
		{initialize, result(`{"instructions":"SAID"}`)},
		{initialize, failure},
		{discover, result(`{"supportedVersions":["` + stateless + `"],"_meta":"SAID","instructions":"KEPT"}`)},
		{discover, result(`{"supportedVersions":[],"instructions":"SAID"}`)},
		{discover, failure},
		{list, result(`{"prompts":[{"name":"KEPT"}],"_meta":{"a":"SAID"}}`)},
		{list, result(`{"prompts":[{"name":"KEPT"},"SAID"]}`)},
		{list, result(`{"prompts":"SAID"}`)},
		{list, failure},
	} {
		client, host := scripted(t, func(m message) string {
			if m.ID == nil || m.Method == "subscriptions/listen" {
				return ""
			}
			return test.answer
		})
		test.ask(client)
		host.mu.Lock()
		heard := host.heard.String()
		host.mu.Unlock()
		if strings.Count(heard, "SAID") < strings.Count(test.answer, "SAID") || strings.Contains(heard, "KEPT") {
			t.Errorf("heard %s of %s", heard, test.answer)
		}
	}
}
