// Package attribution answers "who did it?" for every rule, for coverage and for flows.
//
// Usually that is the call in whose window an effect came. But a timer set by
// one call can fire during another, or after them all. Such an effect belongs
// to the call whose marker it carries; failing that, to the tool that has it
// too when it is called alone. Until then it has suspects, and no owner.
package attribution

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"saydo/internal/evidence"
	"saydo/receipt"
)

// An Attributor weighs the runs of one verification against each other.
type Attributor struct {
	// alone holds the solo runs. The one with no focus made no call.
	alone []solo
	runs  map[*evidence.Run]*history
	// habits and recurring are worked out when a restless window first needs them.
	habits    func() map[deed]bool
	recurring func() map[occasion]int
}

type solo struct {
	focus []string
	// did holds the keys of what came after the first call in focus, or, with no
	// focus, at any time. prompt holds those that came before an answer.
	did, prompt map[string]bool
}

// A history says what had been set going by each point of a run.
type history struct {
	// given lists, for each marker, the calls that were given it.
	given map[string][]int
	// called lists the tools by first call, and unsettled those that left work pending.
	called, unsettled []since
	index             *evidence.Index
}

type since struct {
	tool string
	call int
}

// New prepares to attribute the effects of the runs.
func New(runs []*evidence.Index) *Attributor {
	a := &Attributor{runs: map[*evidence.Run]*history{}}
	a.habits = sync.OnceValue(func() map[deed]bool { return habits(runs) })
	a.recurring = sync.OnceValue(func() map[occasion]int { return recurring(runs) })
	for _, run := range runs {
		a.runs[run.Run] = newHistory(run)
		if run.Role != evidence.Solo || run.StartFailure != "" {
			continue
		}
		inFocus := func(c since) bool { return slices.Contains(run.Focus, c.tool) }
		if len(run.Focus) > 0 && !slices.ContainsFunc(a.runs[run.Run].called, inFocus) {
			continue // A tool that could not be called is not cleared.
		}
		s := solo{focus: run.Focus, did: map[string]bool{}, prompt: map[string]bool{}}
		first := slices.IndexFunc(run.Calls, func(call evidence.Call) bool { return slices.Contains(run.Focus, call.Tool) })
		for _, e := range run.Effects() {
			call, during := e.Call()
			if e.Run.Begun(e.Window) <= first || during && !slices.Contains(run.Focus, call.Tool) {
				continue
			}
			// An effect that occurs only at start-up is not periodic.
			if run.Windows[e.Window].Phase != receipt.Starting {
				s.did[e.Key()] = true
			}
			if run.Windows[e.Window].Phase == receipt.Calling {
				s.prompt[e.Key()] = true
			}
		}
		a.alone = append(a.alone, s)
	}
	return a
}

func newHistory(run *evidence.Index) *history {
	h := &history{given: map[string][]int{}, index: run}
	for _, marker := range run.Markers {
		if marker.Source == evidence.Argument {
			h.given[marker.Value] = append(h.given[marker.Value], marker.Call)
		}
	}
	called, unsettled := map[string]bool{}, map[string]bool{}
	for i, call := range run.Calls {
		if !called[call.Tool] && call.Answer.Status != evidence.NotSent {
			called[call.Tool], h.called = true, append(h.called, since{call.Tool, i})
		}
		if !unsettled[call.Tool] && call.Unsettled {
			unsettled[call.Tool], h.unsettled = true, append(h.unsettled, since{call.Tool, i})
		}
	}
	return h
}

// A Ruling is an owner, and whether more runs could change it.
type Ruling struct {
	evidence.Owner
	// Doubtful says that Tool is the owner only because its call was running.
	Doubtful bool
	// Untried are tools that may do the same as Tool, and have not been run alone.
	Untried []string
}

// OwnerOfExchange is [Attributor.Rule] for traffic.
func (a *Attributor) OwnerOfExchange(run *evidence.Run, x evidence.Exchange) evidence.Owner {
	return a.Rule(evidence.Effect{Run: a.runs[run].index, Window: x.Window, Exchange: &x}).Owner
}

// Rule says who caused an effect.
func (a *Attributor) Rule(e evidence.Effect) Ruling {
	window, h := e.Run.Windows[e.Window], a.runs[e.Run.Run]
	call, during := e.Call()
	nobody := Ruling{Owner: evidence.Owner{Phase: window.Phase}}
	switch {
	case window.Phase == receipt.Starting || window.Phase == receipt.Installing:
		return nobody
	case during && !window.PendingWork:
		return owned(call.Tool)
	}
	// While we list or read a link, a call's marker may come back in the server's answer to that.
	asking := e.Run.ListsAt(e.Window)
	if asking && !window.PendingWork {
		return nobody
	}
	if i, ok := h.marked(e); ok && !asking {
		return owned(e.Run.Calls[i].Tool)
	}
	// A marker that several tools were given points at none, unless it comes back with the same call in run after run.
	if at, ok := withOwnInput(e); ok && a.recurring()[at] >= fewestRuns {
		return owned(call.Tool)
	}

	// Pending work explains an effect during the run. One at shutdown needs none.
	candidates := h.unsettled
	if !during && (window.Phase == receipt.Stopping || !window.PendingWork) {
		candidates = h.called
	}
	key := e.Key()
	if a.pulse(key) {
		if during {
			nobody.Phase = receipt.Idle
			if a.promptAlone(call.Tool, key) {
				nobody.Suspects = []string{call.Tool}
			}
		}
		return nobody
	}
	if during && (a.convicted(call.Tool, key) || a.habits()[deed{call.Tool, key}]) {
		return owned(call.Tool)
	}
	var culprits, suspects, cleared []string
	for _, earlier := range candidates {
		switch {
		case earlier.call >= e.Run.Begun(e.Window) || during && earlier.tool == call.Tool:
		case a.convicted(earlier.tool, key):
			culprits = append(culprits, earlier.tool)
		case a.cleared(earlier.tool, key):
			cleared = append(cleared, earlier.tool)
		default:
			suspects = append(suspects, earlier.tool)
		}
	}
	switch {
	case len(culprits) > 0 && (!during || a.cleared(call.Tool, key)):
		// Each of several is blamed for its own run, and here the latest is likeliest.
		return Ruling{Owner: evidence.Owner{Tool: h.latest(e, culprits)}, Untried: suspects}
	case during:
		return Ruling{Owner: evidence.Owner{Tool: call.Tool, Suspects: suspects}, Doubtful: true}
	case len(suspects) == 0:
		// Nobody does it alone, so it takes several tools: none is cleared after all.
		suspects = cleared
	}
	nobody.Suspects = suspects
	return nobody
}

func owned(tool string) Ruling { return Ruling{Owner: evidence.Owner{Tool: tool}} }

// latest returns the one of some tools that was called last before an effect.
func (h *history) latest(e evidence.Effect, tools []string) string {
	for _, call := range slices.Backward(e.Run.Calls[:e.Run.Begun(e.Window)]) {
		if slices.Contains(tools, call.Tool) {
			return call.Tool
		}
	}
	return tools[0]
}

// marked returns the latest call so far that was given a marker which the effect names.
func (h *history) marked(e evidence.Effect) (call int, ok bool) {
	text := e.Target()
	switch {
	case e.Program != nil:
		text = strings.Join(e.Program.Args, " ")
	case e.Exchange != nil:
		text += " " + e.Exchange.URL + " " + string(e.Exchange.Body[:min(len(e.Exchange.Body), 1<<16)])
	}
	running, during := e.Run.CallAt(e.Window)
	call = -1
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		given := slices.DeleteFunc(slices.Clone(h.given[word]), func(i int) bool { return i >= e.Run.Begun(e.Window) })
		// What several tools were given, such as a file's name, points at none of them.
		if len(given) > 0 && !slices.ContainsFunc(given, func(i int) bool { return e.Run.Calls[i].Tool != e.Run.Calls[given[0]].Tool }) {
			call = max(call, slices.Max(given))
		}
	}
	// A call may well use what an earlier one made, such as a file with a marked name.
	if during && call != running && e.Run.Windows[e.Window].Phase == receipt.Calling {
		return 0, false
	}
	return call, call >= 0
}

// pulse reports whether the server does this when nobody calls.
func (a *Attributor) pulse(key string) bool {
	return slices.ContainsFunc(a.alone, func(s solo) bool { return len(s.focus) == 0 && s.did[key] })
}

// convicted needs the run with no calls, or the server's pulse would convict everyone.
func (a *Attributor) convicted(tool, key string) bool {
	return a.Tried(nil) && slices.ContainsFunc(a.alone, func(s solo) bool { return s.only(tool) && s.did[key] })
}

func (a *Attributor) promptAlone(tool, key string) bool {
	return slices.ContainsFunc(a.alone, func(s solo) bool { return s.only(tool) && s.prompt[key] })
}

func (a *Attributor) cleared(tool, key string) bool {
	return slices.ContainsFunc(a.alone, func(s solo) bool { return slices.Contains(s.focus, tool) && !s.did[key] })
}

// Tried reports whether exactly these tools have been run alone.
func (a *Attributor) Tried(focus []string) bool {
	return slices.ContainsFunc(a.alone, func(s solo) bool { return slices.Equal(s.focus, focus) })
}

func (s solo) only(tool string) bool { return len(s.focus) == 1 && s.focus[0] == tool }
