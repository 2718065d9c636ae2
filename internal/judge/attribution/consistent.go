package attribution

import (
	"bytes"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/receipt"
)

// A deed is a tool and the key of an effect.
type deed struct{ tool, key string }

// fewestForHabit is how many calls must agree before chance is ruled out.
const fewestForHabit = 6

// habits returns what a tool did before answering in nearly all its calls, and
// what never came while no call was waiting. No timer keeps such good time, so
// these need no run of their own, however restless the server is.
func habits(runs []*evidence.Index) map[deed]bool {
	calls, times := map[string]int{}, map[deed]int{}
	unprompted := map[string]bool{}
	for _, run := range runs {
		counts := run.Role.Counts().Routine
		type moment struct {
			window int
			key    string
		}
		seen := map[moment]bool{}
		for _, e := range run.Effects() {
			call, _ := e.Call()
			switch at := (moment{e.Window, e.Key()}); run.Windows[e.Window].Phase {
			case receipt.Starting, receipt.Installing:
			case receipt.Calling:
				if counts && !seen[at] {
					seen[at] = true
					times[deed{call.Tool, at.key}]++
				}
			default:
				unprompted[at.key] = true
			}
		}
		for _, call := range run.Calls {
			if counts {
				calls[call.Tool]++
			}
		}
	}
	found := map[deed]bool{}
	for d, n := range times {
		found[d] = n >= fewestForHabit && 5*n >= 4*calls[d.tool] && !unprompted[d.key]
	}
	return found
}

// An occasion is one of the plan's calls, and the key of an effect.
type occasion struct {
	call int
	key  string
}

// fewestRuns is how many runs must have an effect at the very same call before chance is ruled out.
const fewestRuns = 3

// recurring counts the runs in which an effect came before the answer to a call, and held that call's input.
func recurring(runs []*evidence.Index) map[occasion]int {
	counts := map[occasion]int{}
	for _, run := range runs {
		if !run.Role.Counts().Routine || run.Role == evidence.Solo {
			continue
		}
		seen := map[occasion]bool{}
		for _, e := range run.Effects() {
			if at, ok := withOwnInput(e); ok && !seen[at] {
				seen[at] = true
				counts[at]++
			}
		}
	}
	return counts
}

// withOwnInput returns the occasion of a request that came before an answer, with a marker of that call's.
func withOwnInput(e evidence.Effect) (occasion, bool) {
	window := e.Run.Windows[e.Window]
	if e.Exchange == nil || window.Phase != receipt.Calling || window.Call >= len(e.Run.Calls) {
		return occasion{}, false
	}
	holds := func(marker string) bool {
		return strings.Contains(e.Exchange.URL, marker) || bytes.Contains(e.Exchange.Body, []byte(marker))
	}
	if !slices.ContainsFunc(e.Run.MarkersOf(window.Call), holds) {
		return occasion{}, false
	}
	return occasion{window.Call, e.Key()}, true
}
