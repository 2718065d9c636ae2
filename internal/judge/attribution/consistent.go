package attribution

import (
	"bytes"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/receipt"
)

// A toolEffect is a tool, and the key of an effect.
type toolEffect struct{ tool, key string }

// fewestCalls is how many calls must agree before chance is ruled out.
const fewestCalls = 6

// consistentEffects returns the effects that a tool had before answering in nearly all
// its calls, and that never came between calls. A timer would not coincide with one
// tool's calls so often, so these need no solo run, even if work is always pending.
func consistentEffects(runs []*evidence.Index) map[toolEffect]bool {
	calls, times := map[string]int{}, map[toolEffect]int{}
	betweenCalls := map[string]bool{}
	for _, run := range runs {
		routine := run.Role.Counts().Routine
		type moment struct {
			window int
			key    string
		}
		seen := map[moment]bool{}
		for _, e := range run.Effects() {
			call, _ := e.Call()
			at := moment{e.Window, e.Key()}
			switch run.Windows[e.Window].Phase {
			case receipt.Starting, receipt.Installing:
			case receipt.Calling:
				if routine && !seen[at] {
					seen[at] = true
					times[toolEffect{call.Tool, at.key}]++
				}
			default:
				betweenCalls[at.key] = true
			}
		}
		for _, call := range run.Calls {
			if routine {
				calls[call.Tool]++
			}
		}
	}
	found := map[toolEffect]bool{}
	for effect, n := range times {
		nearlyAlways := 5*n >= 4*calls[effect.tool]
		found[effect] = n >= fewestCalls && nearlyAlways && !betweenCalls[effect.key]
	}
	return found
}

// A callEffect is one of the plan's calls, and the key of an effect.
type callEffect struct {
	call int
	key  string
}

// fewestRuns is how many runs must have an effect at the very same call before chance is ruled out.
const fewestRuns = 3

// recurring counts the runs in which an effect came before the answer to a call, and held that call's input.
func recurring(runs []*evidence.Index) map[callEffect]int {
	counts := map[callEffect]int{}
	for _, run := range runs {
		if !run.Role.Counts().Routine || run.Role == evidence.Solo {
			continue
		}
		seen := map[callEffect]bool{}
		for _, e := range run.Effects() {
			if at, ok := withOwnInput(e); ok && !seen[at] {
				seen[at] = true
				counts[at]++
			}
		}
	}
	return counts
}

// withOwnInput reports whether an effect is a request that came before a call's answer, with a marker of that call.
func withOwnInput(e evidence.Effect) (callEffect, bool) {
	window := e.Run.Windows[e.Window]
	if e.Exchange == nil || window.Phase != receipt.Calling || window.Call >= len(e.Run.Calls) {
		return callEffect{}, false
	}
	holds := func(marker string) bool {
		return strings.Contains(e.Exchange.URL, marker) || bytes.Contains(e.Exchange.Body, []byte(marker))
	}
	if !slices.ContainsFunc(e.Run.MarkersOf(window.Call), holds) {
		return callEffect{}, false
	}
	return callEffect{window.Call, e.Key()}, true
}
