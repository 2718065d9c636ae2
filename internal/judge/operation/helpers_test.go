package operation

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"saydo/internal/evidence"
	"saydo/receipt"
)

const (
	// The argument "text" holds marker, and "state" holds "open".
	marker      = "zqamekovixuw"
	replyMarker = "wuxivokemaqz"
	secret      = "hunter-two/opensesame"
	freshID     = "3f2b8c1e-7d4a-4c55-9b1e-0a6f5d2c7e90"
)

// runOf returns a run with a start-up window, and then a window for each of two calls.
func runOf(traffic ...evidence.Exchange) *evidence.Run {
	call := evidence.Call{Tool: "t", Arguments: json.RawMessage(`{"text":"` + marker + `","state":"open","limit":1}`)}
	return &evidence.Run{
		Windows: []evidence.Window{
			{Phase: receipt.Starting}, {Phase: receipt.Calling}, {Phase: receipt.Calling, Call: 1},
		},
		Calls: []evidence.Call{call, call},
		Markers: []evidence.Marker{
			{Value: marker, Source: evidence.Argument, Name: "/text"},
			{Value: replyMarker, Source: evidence.BackendReply, Window: 1, Name: "api.test"},
		},
		Secrets: []evidence.Secret{{Kind: evidence.Real, Name: "KEY", Values: []string{secret}}},
		Traffic: traffic,
	}
}

// web returns a request of the first call. line is a method and a URL, and each header is "Name: value".
func web(line, body string, headers ...string) evidence.Exchange {
	x := evidence.Exchange{
		Window: 1, Protocol: evidence.HTTP, Host: "api.test", Body: []byte(body),
		Status: 200, Reply: []byte(`{"id":"1001","name":"` + replyMarker + `"}`),
	}
	x.Method, x.URL, _ = strings.Cut(line, " ")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		x.Headers = append(x.Headers, evidence.Header{Name: name, Value: value})
	}
	return x
}

func spoken(dialect evidence.Dialect, commands ...evidence.Command) evidence.Exchange {
	return evidence.Exchange{
		Window: 1, Protocol: evidence.TCP, Host: "db.test", Body: []byte("raw"),
		Dialect: dialect, Connection: 1, Commands: commands, Parsed: true,
	}
}

func with(x evidence.Exchange, change func(*evidence.Exchange)) evidence.Exchange {
	change(&x)
	return x
}

func inWindow(window int, x evidence.Exchange) evidence.Exchange {
	x.Window = window
	return x
}

func atOtherHost(x evidence.Exchange) evidence.Exchange {
	x.Host = "b.test"
	return x
}

var excuseNames = map[Excuse]string{
	Token: "token", Release: "release", Telemetry: "telemetry", Temporary: "temporary", Setup: "setup",
	Refused: "refused", RolledBack: "rolled-back", SignIn: "sign-in", Cache: "cache",
	RateLimit: "rate", DryRun: "dry",
}

// judged spells how an operation is judged: its effect, "!" if it replaces or "?" if that is unclear, and any excuse.
func judged(o Operation) string {
	text := string(o.Effect)
	if o.Replaces {
		text += "!"
	}
	if o.Unclear {
		text += "?"
	}
	if o.Excuse != "" {
		text += ":" + excuseNames[o.Excuse]
	}
	return text
}

// named spells what is published of an operation.
func named(o Operation) string { return fmt.Sprintf("%s %s %v", o.Verb, o.Target, o.Fields) }

func spell(run *evidence.Run, one func(Operation) string, separator string) string {
	var all []string
	for _, operations := range Of(run) {
		for _, o := range operations {
			all = append(all, one(o))
		}
	}
	return strings.Join(all, separator)
}

func expectJudged(t *testing.T, name, want string, traffic ...evidence.Exchange) {
	t.Helper()
	if got := spell(runOf(traffic...), judged, " "); got != want {
		t.Errorf("%s: got %q, want %q", name, got, want)
	}
}

func expectNamed(t *testing.T, want string, traffic ...evidence.Exchange) {
	t.Helper()
	if got := spell(runOf(traffic...), named, "; "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
