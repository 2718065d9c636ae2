package client

import (
	"net/http"
	"strings"
	"testing"
)

func TestEachResponseHeaderIsHeardOnceAndIsNoNoise(t *testing.T) {
	client := inSession(t, func(x exchange) {
		x.Header().Set("X-Debug", "SAID-ALWAYS")
		switch {
		case x.request.Method == http.MethodDelete:
			x.Header().Set("X-Debug", "SAID-LAST")
		case x.message.Method != "tools/call":
		case x.request.URL.RawQuery == "":
			http.Redirect(x, x.request, "/?SAID-ON-THE-WAY", http.StatusTemporaryRedirect)
		default:
			x.reply(x.hello())
		}
	})
	wantHello(t, client)
	wantHello(t, client)
	client.Leave(t.Context())
	host, _ := client.host.(*testHost)
	host.mu.Lock()
	defer host.mu.Unlock()
	for _, value := range []string{"SAID-ALWAYS", "SAID-LAST", "SAID-ON-THE-WAY"} {
		if strings.Count(host.heard.String(), value) != 1 || host.noise.Len() > 0 {
			t.Errorf("%s: heard %s, noise %q", value, &host.heard, &host.noise)
		}
	}
}
