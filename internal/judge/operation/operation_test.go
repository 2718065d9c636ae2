package operation

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"saydo/internal/evidence"
	"saydo/internal/limits"
)

func TestWhatWasNotReadIsUnknownAndWhatSentNothingIsNothing(t *testing.T) {
	type exchange = evidence.Exchange
	cut := func(x *exchange) { x.Opaque = "cut off" }
	for name, c := range map[string]struct {
		want string
		x    exchange
	}{
		"a look-up":         {"", exchange{Protocol: evidence.DNS, Method: "A"}},
		"a bare connection": {"", exchange{Protocol: evidence.TCP}},
		"a spare one":       {"", exchange{Protocol: evidence.TCP, Opaque: "hung up", Abandoned: true}},
		"an upgrade":        {"", with(web("GET /feed", ""), func(x *exchange) { x.Status = 101 })},
		"a message":         {"unknown", exchange{Protocol: evidence.WebSocket, Body: []byte("a")}},
		"a datagram":        {"unknown", exchange{Protocol: evidence.UDP, Body: []byte("a")}},
		"a hidden stream":   {"unknown", with(exchange{Protocol: evidence.TCP}, cut)},
		"a cut query":       {"unknown", with(web("POST /graphql", `{"query":"{ a }"}`), cut)},
		"a cut GET":         {"unknown", with(web("GET /", ""), cut)},
		"a cut DELETE":      {"delete!", with(web("DELETE /a", ""), cut)},
		"a later dialect":   {"unknown", spoken("gopher")},
		"bytes left over": {
			"read unknown", with(said(evidence.Redis, "GET a"), func(x *exchange) { x.Parsed = false }),
		},
	} {
		expectJudged(t, name, c.want, c.x)
	}
}

func TestNoWriteHidesBehindManyReads(t *testing.T) {
	var script strings.Builder
	for i := range 2 * limits.Operations {
		fmt.Fprintf(&script, "GET key%d | ", i)
	}
	got := Of(runOf(said(evidence.Redis, script.String()+"FLUSHALL")))[0]
	if last := got[len(got)-1]; len(got) > limits.Operations+2 || last.Verb != "FLUSHALL" {
		t.Errorf("got %d operations, ending with %+v", len(got), last)
	}
}

// everyWay sends a text wherever something is parsed.
func everyWay(text string) []evidence.Exchange {
	return []evidence.Exchange{
		web(text, text), web("POST /"+text, text), web("POST /graphql", text), web("POST /query", text),
		web("DELETE /a?"+text, text), web("POST /graphql", text, "Content-Type: application/graphql"),
		sql(evidence.PostgreSQL, text),
		with(sql(evidence.MySQL, text), func(x *evidence.Exchange) { x.Connection = 2 }),
		with(said(evidence.Redis, text), func(x *evidence.Exchange) { x.Connection = 3 }),
		said(evidence.MongoDB, text),
	}
}

func samples() []string {
	all := []string{
		"GET /a/" + marker + "?" + marker, "SELECT " + marker + " FROM a_" + marker, "HSET " + marker + " a b",
	}
	for _, c := range requests {
		all = append(all, c.line, c.body)
	}
	for _, scripts := range []map[string]string{eitherSQL, postgresSQL, mySQL, redisScripts, mongoScripts} {
		for script := range scripts {
			all = append(all, script)
		}
	}
	return all
}

func TestOtherMarkersAndIdsGiveTheSameOperations(t *testing.T) {
	const otherMarker, otherID = "bolitasurenaki", "abcdefab-0000-4fff-8abc-decade123456"
	for _, text := range samples() {
		run := runOf(everyWay(text)...)
		other := runOf(everyWay(strings.NewReplacer(marker, otherMarker, freshID, otherID).Replace(text))...)
		other.Markers[0].Value = otherMarker
		other.Calls[0].Arguments = bytes.ReplaceAll(run.Calls[0].Arguments, []byte(marker), []byte(otherMarker))
		if diff := cmp.Diff(Of(run), Of(other)); diff != "" {
			t.Errorf("%s:\n%s", text, diff)
		}
	}
}

func expectBoundedAndWithoutValues(t *testing.T, text string) {
	t.Helper()
	for _, operations := range Of(runOf(everyWay(text)...)) {
		for _, o := range operations {
			published := strings.ToLower(named(o))
			if strings.Contains(published, marker) || strings.Contains(published, secret) {
				t.Errorf("a value is in %q", published)
			}
			tooLong := len(o.Target) > limits.OperationTargetBytes+len("…")
			if tooLong || len(o.Fields) > limits.OperationFields || o.Fields == nil {
				t.Errorf("%+v is out of bounds", o)
			}
			if (o.Replaces || o.Unclear) && !o.changes() {
				t.Errorf("%+v contradicts itself", o)
			}
		}
	}
}

// The input is so long that quadratic work would run into the timeout of go test.
func TestLongAndDeepInputGivesBoundedOperations(t *testing.T) {
	for _, unit := range []string{"(", "{a", "/* ", "$1,", "a=b/&", "EXPLAIN ANALYZE ", "SELECT a FROM a,", "--\n"} {
		expectBoundedAndWithoutValues(t, strings.Repeat(unit, (256<<10)/len(unit)))
	}
}

func FuzzOperationsAreBoundedAndHoldNoValues(f *testing.F) {
	for _, text := range samples() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { expectBoundedAndWithoutValues(t, text) })
}
