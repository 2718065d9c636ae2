package verify

import (
	"slices"
	"testing"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/limits"
	"saydo/receipt"
)

// makeAndUse returns a run of two calls, and the round in which the second uses the answer of the first.
func makeAndUse(after ...evidence.Window) (*evidence.Run, declaration.Plan) {
	run := &evidence.Run{
		Calls: []evidence.Call{{Tool: "make"}, {Tool: "use"}},
		Windows: append([]evidence.Window{
			{Phase: receipt.Starting}, {Phase: receipt.Settling}, {Phase: receipt.Settling, Call: 1},
		}, after...),
	}
	uses := declaration.Example{Tool: "use", Reuse: []declaration.Reuse{{Example: 0}}}
	return run, declaration.Plan{Examples: []declaration.Example{{Tool: "make"}, uses}}
}

func TestAServerThatEndsWhenIdleGetsAWholeSessionAfterTheYear(t *testing.T) {
	run, round := makeAndUse()
	examples := laterPlan(run, []int{0, 1}, round, true).Examples
	if want := 2 + limits.SessionCalls + 2; len(examples) != want {
		t.Errorf("%d calls, want %d", len(examples), want)
	}
	for i, e := range examples[2:] {
		if e.Tool == "use" && (e.Reuse[0].Example < 2 || examples[e.Reuse[0].Example].Tool != "make") {
			t.Errorf("call %d reuses call %d, which made nothing in its process", i+2, e.Reuse[0].Example)
		}
	}
}

func TestAToolThatEndsTheServerDoesNotFillTheSession(t *testing.T) {
	run, round := makeAndUse(evidence.Window{Phase: receipt.Starting})
	examples := laterPlan(run, []int{0, 1}, round, false).Examples
	session := slices.IndexFunc(examples[2:], func(e declaration.Example) bool { return e.Tool == "use" })
	if session <= limits.SessionCalls {
		t.Errorf("the server is ended after %d calls", session)
	}
}
