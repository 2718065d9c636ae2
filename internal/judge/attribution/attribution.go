package attribution

import (
	"slices"
	"sync"

	"saydo/internal/evidence"
	"saydo/receipt"
)

// An Attributor compares the runs of one verification, to say who caused each effect.
type Attributor struct {
	histories map[*evidence.Run]*callHistory
	solos     []soloRun
	// consistent and recurring are worked out when an effect that came with work pending first needs them.
	consistent func() map[toolEffect]bool
	recurring  func() map[callEffect]int
}

// New prepares to attribute the effects of the runs.
func New(runs []*evidence.Index) *Attributor {
	a := &Attributor{
		histories:  map[*evidence.Run]*callHistory{},
		consistent: sync.OnceValue(func() map[toolEffect]bool { return consistentEffects(runs) }),
		recurring:  sync.OnceValue(func() map[callEffect]int { return recurring(runs) }),
	}
	for _, run := range runs {
		a.histories[run.Run] = newCallHistory(run)
		if solo, ok := newSoloRun(run); ok {
			a.solos = append(a.solos, solo)
		}
	}
	return a
}

// A Cause is the owner of an effect, and what more runs could change about that.
type Cause struct {
	evidence.Owner
	// Doubtful says that Tool is the owner only because its call was running.
	Doubtful bool
	// Untried are tools that may do the same as Tool, and have not been run alone.
	Untried []string
}

// Tools returns a new list of the tools that may have caused the effect: the owner, and then the suspects.
func (c Cause) Tools() []string {
	if c.Tool == "" {
		return slices.Clone(c.Suspects)
	}
	return append([]string{c.Tool}, c.Suspects...)
}

func causedBy(tool string) Cause { return Cause{Owner: evidence.Owner{Tool: tool}} }

func causedByNoTool(phase receipt.Phase, suspects ...string) Cause {
	return Cause{Owner: evidence.Owner{Phase: phase, Suspects: suspects}}
}

// OwnerOfExchange is [Attributor.Attribute] for traffic.
func (a *Attributor) OwnerOfExchange(run *evidence.Run, x evidence.Exchange) evidence.Owner {
	return a.Attribute(evidence.Effect{Run: a.histories[run].run, Window: x.Window, Exchange: &x}).Owner
}

// Attribute says who caused an effect. The numbers are those of the rules in the package comment.
func (a *Attributor) Attribute(e evidence.Effect) Cause {
	window := e.Run.Windows[e.Window]
	call, during := e.Call()
	if window.Phase == receipt.Starting || window.Phase == receipt.Installing { // 1
		return causedByNoTool(window.Phase)
	}
	if during && !window.PendingWork { // 2
		return causedBy(call.Tool)
	}
	listing := e.Run.ListsAt(e.Window)
	if listing && !window.PendingWork { // 3
		return causedByNoTool(window.Phase)
	}
	if i, ok := a.histories[e.Run.Run].markedCall(e); ok && !listing { // 4
		return causedBy(e.Run.Calls[i].Tool)
	}
	if at, ok := withOwnInput(e); ok && a.recurring()[at] >= fewestRuns { // 5
		return causedBy(call.Tool)
	}
	key := e.Key()
	if a.isBackground(key) { // 6
		switch {
		case !during:
			return causedByNoTool(window.Phase)
		case a.reproducesBeforeAnswer(call.Tool, key):
			return causedByNoTool(receipt.Idle, call.Tool)
		}
		return causedByNoTool(receipt.Idle)
	}
	if during && (a.reproduces(call.Tool, key) || a.consistent()[toolEffect{call.Tool, key}]) { // 7
		return causedBy(call.Tool)
	}
	return a.amongEarlierTools(e, key)
}

// amongEarlierTools applies the last three rules.
func (a *Attributor) amongEarlierTools(e evidence.Effect, key string) Cause {
	var reproducing, suspects, ruledOut []string
	for _, tool := range a.histories[e.Run.Run].candidates(e) {
		switch {
		case a.reproduces(tool, key):
			reproducing = append(reproducing, tool)
		case a.ruledOut(tool, key):
			ruledOut = append(ruledOut, tool)
		default:
			suspects = append(suspects, tool)
		}
	}
	call, during := e.Call()
	if len(reproducing) > 0 && (!during || a.ruledOut(call.Tool, key)) { // 8
		return Cause{Owner: evidence.Owner{Tool: calledLast(e, reproducing)}, Untried: suspects}
	}
	if during { // 9
		return Cause{Owner: evidence.Owner{Tool: call.Tool, Suspects: suspects}, Doubtful: true}
	}
	if len(suspects) == 0 { // 10
		suspects = ruledOut
	}
	return causedByNoTool(e.Run.Windows[e.Window].Phase, suspects...)
}
