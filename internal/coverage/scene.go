package coverage

import (
	"saydo/internal/attribute"
	"saydo/internal/dataflow"
	"saydo/internal/evidence"
)

// A scene is a run, arranged by call.
type scene struct {
	run     *evidence.Run
	tools   map[string]evidence.Tool
	refused []bool
	// effects holds what happened during and just after each call, less what the
	// server also does when nobody calls.
	effects [][]attribute.Effect
	markers [][]string
	// answers says, for each call whose answer shows work, how it does. It is
	// filled on demand: most calls are settled by their effects.
	answers map[int]string
}

func newScene(run *evidence.Run) *scene {
	s := &scene{
		run:     run,
		tools:   map[string]evidence.Tool{},
		refused: make([]bool, len(run.Calls)),
		effects: make([][]attribute.Effect, len(run.Calls)),
		markers: make([][]string, len(run.Calls)),
	}
	for _, listing := range run.Listings {
		for _, tool := range listing.Tools {
			s.tools[tool.Name] = tool
		}
	}
	for i, call := range run.Calls {
		s.refused[i] = Refused(call)
	}
	for _, marker := range run.Markers {
		if marker.Source == evidence.Argument && marker.Call < len(run.Calls) {
			s.markers[marker.Call] = append(s.markers[marker.Call], marker.Value)
		}
	}

	effects := attribute.Effects(run)
	idle := map[string]int{}
	for _, e := range effects {
		if run.Windows[e.Window].Phase == evidence.Idle {
			idle[e.Key()]++
		}
	}
	for _, e := range effects {
		i, during := run.CallAt(e.Window)
		pulse := run.Windows[e.Window].Restless && len(idle) > 0 && idle[e.Key()] > 0
		if during && i < len(run.Calls) && (!pulse || s.carriesInput(i, e)) {
			s.effects[i] = append(s.effects[i], e)
		}
	}
	s.discountStockAnswer()
	return s
}

// carriesInput tells a call's own request from a heartbeat to the same host.
func (s *scene) carriesInput(call int, e attribute.Effect) bool {
	return e.Exchange != nil && len(s.markers[call]) > 0 && len(dataflow.NewScanner(s.markers[call]).ScanExchange(*e.Exchange)) > 0
}
