package simulate

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"saydo/declaration"
	"saydo/internal/input"
)

func TestInventedRepliesSuitTheRequest(t *testing.T) {
	for _, c := range []struct {
		style                                 declaration.ReplyStyle
		method, target, accept, body, is, has string
	}{
		{"", "GET", "/v1/things?f=a.png", "*/*", "", "json", `"items":[{`},
		{"", "GET", "/files/a.md", "application/vnd.x+json", "", "json", `"ok":true`},
		{"", "GET", "/a.json", "text/html", "", "json", `"ok":true`},
		{"", "GET", "/", "text/html,*/*", "", "html", "<article>"},
		{"", "GET", "/a.PNG", "", "", "png", "PNG"},
		{"", "GET", "/events", "text/event-stream", "", "event-stream", "data: {"},
		{"", "POST", "/chat", "", `{"stream": true}`, "event-stream", "[DONE]"},
		{"", "POST", "/", "", `{"query":"\n query { a }"}`, "json", `{"data":{`},
		{
			"", "POST", "/", "application/json, text/event-stream", `{"jsonrpc":"2.0","id":7,"method":"m"}`,
			"json", `{"jsonrpc":"2.0","id":7,"result"`,
		},
		{"", "POST", "/", "", `[{"jsonrpc":"2.0","id":"a","method":"m"}]`, "json", `[{"jsonrpc":"2.0","id":"a"`},
		{declaration.StyleArray, "GET", "/", "", "", "json", `[{"ok"`},
		{declaration.StyleHTML, "GET", "/a", "", "", "html", "<article>"},
		{declaration.StyleHTML, "GET", "/robots.txt", "", "", "plain", "Allow: /"},
		{declaration.StyleError, "GET", "/", "", "", "json", `"code":404`},
	} {
		q := Request{Method: c.method, Target: c.target, Accept: c.accept, Body: []byte(c.body)}
		r := Reply(declaration.Reply{Style: c.style}, q, input.UsualReplyMarkers("a.test"))
		fits := strings.Contains(r.Header.Get("Content-Type"), c.is) && bytes.Contains(r.Body, []byte(c.has))
		if !fits || c.is == "json" && !json.Valid(r.Body) {
			t.Errorf("%+v: got %v %.80q", c, r.Header, r.Body)
		}
	}
}
