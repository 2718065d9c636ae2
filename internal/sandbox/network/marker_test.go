package network

import (
	"slices"
	"strings"
	"testing"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/input"
)

// answer serves one connection to api.test, and returns what the client got and the markers on record.
func answer(t *testing.T, config Config, window int, sent string) (got string, values []string) {
	n := newNetwork(config)
	n.record.take(window)
	got = string(serveFromMemory(n, httpPort, strings.NewReader(sent)))
	for _, m := range n.TakeMarkers() {
		if m.Source != evidence.BackendReply || m.Name != "api.test" || m.Window != window {
			t.Errorf("%+v", m)
		}
		values = append(values, m.Value)
	}
	return got, values
}

func TestTheMarkersOnRecordAreThoseThatAReplyHeld(t *testing.T) {
	m := input.ReplyMarkersFor(1, "api.test")
	ask := func(line string) string { return line + " HTTP/1.1\r\nHost: a\r\n\r\n" }
	for sent, want := range map[string][]string{
		get + get:                         m.Values(),
		ask("POST /graphql"):              m.Values(),
		upgrade + maskedFrame(0x81, "hi"): m.Values(),
		ask("GET /a.html"):                {m.Name, m.Text},
		ask("GET /a.md"):                  {m.Name, m.Text},
		ask("GET /a.rss"):                 {m.Name, m.Text},
		ask("GET /a.csv"):                 {m.ID, m.Name},
		ask("GET /a.png"):                 nil,
		ask("HEAD /"):                     nil,
	} {
		got, values := answer(t, Config{Round: 1}, 3, sent)
		if !slices.Equal(values, want) || strings.Contains(got, "{{") {
			t.Errorf("%q: markers %v, want %v, in %.200q", sent, values, want, got)
		}
	}
}

func TestRepliesAtStartUpAreTheSameInEveryRound(t *testing.T) {
	_, values := answer(t, Config{Round: 1}, 0, get)
	if want := input.UsualReplyMarkers("api.test").Values(); !slices.Equal(values, want) {
		t.Errorf("got %v, want %v", values, want)
	}
}

func TestACannedReplyIsSentAsWritten(t *testing.T) {
	name := input.UsualReplyMarkers("api.test").Name
	for text, want := range map[string][]string{"Hello {{name}}": nil, "Hello " + name: {name}} {
		got, values := answer(t, Config{Round: 1, Replies: []declaration.Reply{{Text: text}}}, 1, get)
		if !strings.HasSuffix(got, "\r\n"+text) || !slices.Equal(values, want) {
			t.Errorf("%q: markers %v in %q", text, values, got)
		}
	}
}
