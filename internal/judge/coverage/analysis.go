package coverage

import (
	"saydo/internal/evidence"
	"saydo/internal/judge/attribution"
	"saydo/internal/judge/dataflow"
	"saydo/receipt"
)

// A scene is a run, arranged by call.
type scene struct {
	run     *evidence.Index
	refused []bool
	// effects holds what each call caused, during it and just after it.
	effects [][]evidence.Effect
	// answers says, for each call whose answer shows work, how it does. It is
	// filled on demand: most calls are settled by their effects.
	answers map[int]string
}

func newScene(run *evidence.Index, who *attribution.Attributor) *scene {
	s := &scene{run: run, refused: make([]bool, len(run.Calls)), effects: make([][]evidence.Effect, len(run.Calls))}
	for i, call := range run.Calls {
		s.refused[i] = Refused(call)
	}
	idle, beforeAnswer := map[string]bool{}, map[toolEffect]map[int]bool{}
	for _, e := range run.Effects() {
		switch window := run.Windows[e.Window]; {
		case window.Phase == receipt.Idle:
			idle[e.Key()] = true
		case window.Phase == receipt.Calling && window.PendingWork:
			key := toolEffect{run.ToolAt(e.Window), e.Key()}
			if beforeAnswer[key] == nil {
				beforeAnswer[key] = map[int]bool{}
			}
			beforeAnswer[key][window.Call] = true
		}
	}
	// While other work is pending, an effect is the running call's if it carries that
	// call's input. Failing that, no timer may explain it, or it must come again in
	// another call of the same tool.
	causedIt := func(i int, e evidence.Effect) bool {
		if !run.Windows[e.Window].PendingWork || s.carriesInput(i, e) {
			return true
		}
		tool, owner := run.Calls[i].Tool, who.Rule(e)
		repeated := len(beforeAnswer[toolEffect{tool, e.Key()}]) > 1
		return owner.Tool == tool && !idle[e.Key()] && (len(owner.Suspects) == 0 || repeated)
	}
	for _, e := range run.Effects() {
		if i, during := run.CallAt(e.Window); during && i < len(run.Calls) && causedIt(i, e) {
			s.effects[i] = append(s.effects[i], e)
		}
	}
	s.discountStockAnswer()
	return s
}

// A toolEffect is a tool and the key of an effect.
type toolEffect struct{ tool, key string }

// carriesInput tells a call's own work from a timer's, such as its request from a heartbeat to the same host.
func (s *scene) carriesInput(call int, e evidence.Effect) bool {
	if e.File != nil {
		return s.run.NamedBy(e.Window, e.File.Path).Exact
	}
	markers := s.run.MarkersOf(call)
	return e.Exchange != nil && len(markers) > 0 && len(dataflow.NewScanner(markers).ScanExchange(*e.Exchange)) > 0
}

// isTool reports whether a call is of a tool, and not of a resource, prompt or completion.
func (s *scene) isTool(call int) bool {
	definition, _ := s.run.Definition(s.run.Calls[call].Tool)
	return definition.Kind == evidence.PlainTool
}
