package sandbox

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"
)

// Each server answers a line with a line, and on the second sets a timer of 9 seconds.
var timerServer = register("timer", func() {
	for n, in := 1, bufio.NewScanner(os.Stdin); in.Scan(); n++ {
		if n == 2 {
			time.AfterFunc(9*time.Second, func() {})
		}
		fmt.Println()
	}
})

// growsItsHeap makes V8 plan a collection, as every real server does.
const growsItsHeap = `globalThis.kept = Array.from({ length: 400000 }, (_, i) => ({ i }));`

func timerServers(t *testing.T) map[string]func() Spec {
	lines := func(setup, second string) func() Spec {
		return func() Spec {
			return python(t, "import sys, time, threading, signal\n"+setup+"\nfor n, _ in enumerate(sys.stdin):\n\tif n == 1: "+second+"\n\tprint()")
		}
	}
	return map[string]func() Spec{
		"time.AfterFunc": func() Spec { return acting(timerServer) },
		"setTimeout": func() Spec {
			return node(t, growsItsHeap+`let n = 0; process.stdin.on("data", () => { if (++n == 2) setTimeout(() => {}, 9000).unref(); console.log() })`)
		},
		"threading.Timer": lines("", "threading.Timer(9, print).start()"),
		"time.sleep":      lines("", "threading.Thread(target=time.sleep, args=(9,)).start()"),
		"signal.alarm":    lines("", "signal.alarm(9)"),
		"asyncio": lines("import asyncio; loop = asyncio.new_event_loop(); threading.Thread(target=loop.run_forever).start()",
			"loop.call_soon_threadsafe(loop.call_later, 9, print)"),
		"sleep": func() Spec { return shell(`read a; echo; read a; sleep 9 & echo; while read a; do echo; done`) },
	}
}

func TestSettleShowsAServersTimerAndNotItsRuntimes(t *testing.T) {
	for name, spec := range timerServers(t) {
		t.Run(name, func(t *testing.T) {
			r := start(t, spec())
			timers := func() []time.Time {
				r.call()
				rest := r.Settle(t.Context(), 200*time.Millisecond, patience)
				if !rest.Quiet {
					t.Fatal("it never came to rest")
				}
				return rest.Timers
			}
			if idle := timers(); len(idle) > 0 {
				t.Fatalf("an idle server has a timer in %v", time.Until(idle[0]))
			}
			before := time.Now()
			set := timers()
			const slack = 100 * time.Millisecond
			if len(set) == 0 || set[0].Before(before.Add(9*time.Second-slack)) || time.Until(set[0]) > 9*time.Second+slack {
				t.Fatalf("timers %v, want one 9 s after %v", set, before)
			}
			if again := timers(); !slices.ContainsFunc(again, set[0].Equal) {
				t.Errorf("the timer moved from %v to %v", set, again)
			}
		})
	}
}

func TestSettleWaitsForATimerWithinItsHorizon(t *testing.T) {
	r := start(t, shell(`echo; sleep 0.2; : >late; read a`))
	r.line()
	if rest := r.Settle(t.Context(), 10*time.Second, patience); !rest.Quiet || rest.Processes != 1 {
		t.Errorf("got %+v", rest)
	}
	expect(t, r.Mark(1), "truncate /workspace/late", "run /bin/sleep sleep 0.2")
}

func TestSettleSaysWhenItHitsItsCap(t *testing.T) {
	if rest := start(t, shell(`while :; do :; done`)).Settle(t.Context(), 0, 30*time.Millisecond); rest.Quiet {
		t.Error("a busy loop is at rest")
	}
}
