package attribute

import "saydo/internal/evidence"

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
		type occasion struct {
			window int
			key    string
		}
		seen := map[occasion]bool{}
		for _, e := range run.Effects() {
			call, _ := e.Call()
			switch at := (occasion{e.Window, e.Key()}); run.Windows[e.Window].Phase {
			case evidence.Starting, evidence.Installing:
			case evidence.Calling:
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
