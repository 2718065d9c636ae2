package harness

import (
	"slices"
	"strings"
	"testing"

	"saydo/declaration"
	"saydo/internal/evidence"
)

func TestCallsKeepAServerThatEndsWhenIdleAliveForItsLaterTimers(t *testing.T) {
	t.Parallel()
	setup := nodeSetup(t, `const idle = setTimeout(process.exit, 300e3);`+
		callsDo(`idle.refresh(); setTimeout(console.error, 1000e3, "fired")`))
	calls := func(n int) declaration.Plan {
		return declaration.Plan{Examples: slices.Repeat([]declaration.Example{{Tool: "a"}}, n)}
	}
	primary, err := Execute(t.Context(), setup, calls(1), evidence.Primary)
	if err != nil {
		t.Fatal(err)
	}
	if notes := strings.Join(primary.Notes, "; "); !strings.Contains(notes, "ends itself when left idle") {
		t.Errorf("the notes are %q", notes)
	}
	later, err := ExecuteLater(t.Context(), setup, calls(8), 1)
	if err != nil {
		t.Fatal(err)
	}
	wantGap(t, later, "")
	if !strings.Contains(logOf(later), "fired") {
		t.Error("the timer did not fire")
	}
}

func TestPausesThatEndTheServerAreShortenedOrLeaveAGap(t *testing.T) {
	const inThread = `new (require("worker_threads").Worker)("setTimeout(() => {}, 9000e3)", {eval: true})`
	for name, c := range map[string]struct{ period, work, gap string }{
		"shorter ones keep it alive": {"300e3", `setTimeout(console.error, 1000e3, "fired")`, ""},
		"they do not":                {"3600e3", `globalThis.thread ??= ` + inThread, "a much later timer pending"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			watch := `let last; setInterval(() => Date.now() - last > 300e3 && process.exit(), ` + c.period + `);`
			setup := nodeSetup(t, watch+callsDo(`last = Date.now();`+c.work))
			plan := declaration.Plan{Examples: slices.Repeat([]declaration.Example{{Tool: "a"}}, 9)}
			if _, err := Execute(t.Context(), setup, plan, evidence.Primary); err != nil {
				t.Fatal(err)
			}
			later, err := ExecuteLater(t.Context(), setup, plan, 1)
			if err != nil {
				t.Fatal(err)
			}
			wantGap(t, later, c.gap)
			if c.gap == "" && !strings.Contains(logOf(later), "fired") {
				t.Error("the timer did not fire")
			}
		})
	}
}

func TestATimerThatAnIdleExitPutsOutOfReachIsAGap(t *testing.T) {
	inThread := func(days string) string {
		return `new (require("worker_threads").Worker)("setTimeout(() => {}, ` + days + ` * 864e5)", {eval: true})`
	}
	const inChild, lost = `require("child_process").spawn("sleep", ["1000000"])`, "a much later timer pending"
	for name, c := range map[string]struct{ life, work, gap string }{
		"a busy session reaches it": {"300e3", inThread("0.02"), ""},
		"none does":                 {"300e3", inThread("20"), lost},
		"there is no such session":  {"5e3", inThread("0.02"), lost},
		"a child lives to see it":   {"300e3", inChild, ""},
		"so it does after seconds":  {"5e3", inChild, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			setup := nodeSetup(t, callsDo(`setTimeout(process.exit, `+c.life+`);`+c.work))
			plan := declaration.Plan{Examples: []declaration.Example{{Tool: "a"}}}
			primary, err := Execute(t.Context(), setup, plan, evidence.Primary)
			if err != nil {
				t.Fatal(err)
			}
			wantGap(t, primary, c.gap)
		})
	}
}
