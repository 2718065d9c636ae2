package judge

import (
	"strings"
	"testing"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/evidence/evidencetest"
)

func TestAHintHoldsAtTheBackendToo(t *testing.T) {
	send := func(method string) *evidencetest.Run {
		r := worked("").Send(method, "api.vendor.test", "/records/7")
		r.Traffic[0].Body = []byte(`{"title":"new"}`)
		return r
	}
	dialled := worked("")
	dialled.Sockets = []evidence.SocketEvent{{Window: 1, Op: evidence.Connect, Network: "unix", Address: "/run/daemon.sock"}}
	expect(t, declaration.ReadOnly, map[string]expectation{
		"GET": {send("GET"), pass}, "POST": {send("POST"), uncovered}, "PUT": {send("PUT"), fail},
		"PATCH": {send("PATCH"), fail}, "DELETE": {send("DELETE"), fail}, "a local socket": {dialled, uncovered},
	})
	expect(t, declaration.NonDestructive, map[string]expectation{
		"GET": {send("GET"), pass}, "POST": {send("POST"), uncovered}, "PUT": {send("PUT"), fail}, "DELETE": {send("DELETE"), fail},
	})
}

func TestAPublishersHintKeepsItsMeaningAndSpeaksOnlyOfFiles(t *testing.T) {
	for name, test := range map[string]expectation{
		"a POST":       {worked("").Send("POST", "api.vendor.test", "/search"), pass},
		"a shared log": {afterWriter(home + "log").Event(old(evidence.Append, home+"log")), pass},
		"a DELETE":     {worked("").Send("DELETE", "api.vendor.test", "/records/7"), fail},
	} {
		got := verdict(declaration.ReadOnly, params{}, "tool", test.run.End())
		if got.Result != test.want || got.Result == pass && strings.Contains(got.Evidence, "backend") {
			t.Errorf("%s: %s (%s), want %s", name, got.Result, got.Evidence, test.want)
		}
	}
}
