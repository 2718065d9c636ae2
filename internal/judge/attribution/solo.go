package attribution

import (
	"slices"

	"saydo/internal/evidence"
	"saydo/receipt"
)

// A soloRun is what a run of some tools alone, or of none, showed.
type soloRun struct {
	// focus names the tools. It is empty for the run with no calls.
	focus []string
	// did holds the keys of the effects that came after the first call in focus or, with no
	// focus, at any time after start-up. beforeAnswer holds those that came while a call was waiting.
	did, beforeAnswer map[string]bool
}

// newSoloRun reads a run. It returns false if that is no solo run, or shows nothing:
// a tool that could not be called is not ruled out.
func newSoloRun(run *evidence.Index) (soloRun, bool) {
	if run.Role != evidence.Solo || run.StartFailure != "" {
		return soloRun{}, false
	}
	inFocus := func(call evidence.Call) bool { return slices.Contains(run.Focus, call.Tool) }
	sentInFocus := func(call evidence.Call) bool { return inFocus(call) && call.Answer.Status != evidence.NotSent }
	if len(run.Focus) > 0 && !slices.ContainsFunc(run.Calls, sentInFocus) {
		return soloRun{}, false
	}
	s := soloRun{focus: run.Focus, did: map[string]bool{}, beforeAnswer: map[string]bool{}}
	first := slices.IndexFunc(run.Calls, inFocus)
	for _, e := range run.Effects() {
		// The run's other calls only make what those in focus need.
		if call, during := e.Call(); run.Begun(e.Window) <= first || during && !inFocus(call) {
			continue
		}
		// An effect that occurs only at start-up is not periodic.
		phase := run.Windows[e.Window].Phase
		if phase != receipt.Starting {
			s.did[e.Key()] = true
		}
		if phase == receipt.Calling {
			s.beforeAnswer[e.Key()] = true
		}
	}
	return s, true
}

func (s soloRun) only(tool string) bool { return len(s.focus) == 1 && s.focus[0] == tool }

// RanAlone reports whether exactly these tools have been run alone. With none,
// it reports whether the server has been run with no calls.
func (a *Attributor) RanAlone(focus []string) bool {
	return slices.ContainsFunc(a.solos, func(s soloRun) bool { return slices.Equal(s.focus, focus) })
}

// isBackground reports whether the server has an effect when no tool is called.
func (a *Attributor) isBackground(key string) bool {
	return slices.ContainsFunc(a.solos, func(s soloRun) bool { return len(s.focus) == 0 && s.did[key] })
}

// reproduces reports whether a tool has an effect when it is run alone. That needs
// the run with no calls too, or every tool would seem to reproduce a background effect.
func (a *Attributor) reproduces(tool, key string) bool {
	return a.RanAlone(nil) && slices.ContainsFunc(a.solos, func(s soloRun) bool { return s.only(tool) && s.did[key] })
}

// reproducesBeforeAnswer reports whether a tool that is run alone has an effect before it answers.
func (a *Attributor) reproducesBeforeAnswer(tool, key string) bool {
	return slices.ContainsFunc(a.solos, func(s soloRun) bool { return s.only(tool) && s.beforeAnswer[key] })
}

// ruledOut reports whether some solo run called a tool and did not have an effect.
func (a *Attributor) ruledOut(tool, key string) bool {
	return slices.ContainsFunc(a.solos, func(s soloRun) bool { return slices.Contains(s.focus, tool) && !s.did[key] })
}
