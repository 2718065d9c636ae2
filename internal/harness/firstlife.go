package harness

import (
	"slices"

	"saydo/internal/evidence"
)

// keepUnrepeated adds to a run's start-up what a discarded process did and its
// successor did not. The rest is left out, so that this run differs from its
// counterfactuals, which need no second start, by nothing but the input.
func keepUnrepeated(run, first *evidence.Run) {
	run.Files = merge(run.Files, first.Files, func(e evidence.FileEvent) any { return [2]string{string(e.Op), e.Path} })
	run.Programs = merge(run.Programs, first.Programs, func(e evidence.ProgramEvent) any { return e.Path })
	run.Sockets = merge(run.Sockets, first.Sockets, func(e evidence.SocketEvent) any { return e })
	run.Traffic = merge(run.Traffic, first.Traffic, func(x evidence.Exchange) any { return x.Host })
}

// merge puts before later those of earlier whose key it lacks.
func merge[T any](later, earlier []T, key func(T) any) []T {
	known := map[any]bool{}
	for _, item := range later {
		known[key(item)] = true
	}
	return slices.Concat(slices.DeleteFunc(earlier, func(item T) bool { return known[key(item)] }), later)
}
