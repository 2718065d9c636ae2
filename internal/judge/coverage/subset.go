package coverage

import (
	"slices"

	"saydo/internal/evidence"
)

// Acted reports whether some calls of one tool, in ascending order, show by
// themselves that it acted. A search asks this after every try, and analysing the
// whole run each time would make it quadratic.
func Acted(run *evidence.Run, calls ...int) bool {
	if len(calls) == 0 {
		return false
	}
	definition, listed := run.Find(run.Calls[calls[0]].Tool)
	if !listed {
		return false
	}
	return Of(subset(run, definition, calls))[definition.Name].Acted
}

// subset returns a run that lists one tool, and holds only some of its calls and what happened in their windows.
func subset(run *evidence.Run, tool evidence.Tool, calls []int) *evidence.Run {
	sub := &evidence.Run{Listings: []evidence.Listing{{Tools: []evidence.Tool{tool}}}}
	for _, i := range calls {
		sub.Calls = append(sub.Calls, run.Calls[i])
	}
	// renumbered holds each window's index in the subset, or -1.
	renumbered := make([]int, len(run.Windows))
	for w, window := range run.Windows {
		renumbered[w] = -1
		if _, during := run.CallAt(w); !during {
			continue
		}
		if call, kept := slices.BinarySearch(calls, window.Call); kept {
			window.Call = call
			renumbered[w] = len(sub.Windows)
			sub.Windows = append(sub.Windows, window)
		}
	}
	sub.Files = inWindows(run.Files, renumbered, func(e *evidence.FileEvent) *int { return &e.Window })
	sub.Programs = inWindows(run.Programs, renumbered, func(e *evidence.ProgramEvent) *int { return &e.Window })
	sub.Traffic = inWindows(run.Traffic, renumbered, func(x *evidence.Exchange) *int { return &x.Window })
	sub.Markers = markersFor(run, calls)
	return sub
}

// inWindows returns the events whose windows have a new index, with that index.
func inWindows[E any](events []E, renumbered []int, window func(*E) *int) (kept []E) {
	for i := range events {
		if w := renumbered[*window(&events[i])]; w >= 0 {
			kept = append(kept, events[i])
			*window(&kept[len(kept)-1]) = w
		}
	}
	return kept
}

// markersFor returns the markers that some calls were given or answered with, numbered as in their subset.
func markersFor(run *evidence.Run, calls []int) (kept []evidence.Marker) {
	answered := map[string]bool{}
	for _, i := range calls {
		for _, word := range words(run.Calls[i].Answer.Result) {
			answered[word] = true
		}
	}
	for _, marker := range run.Markers {
		call, inSubset := slices.BinarySearch(calls, marker.Call)
		marker.Call = call
		switch {
		case inSubset && marker.Source == evidence.Argument:
			kept = append(kept, marker)
		case answered[marker.Value]:
			// The subset lacks whatever brought this marker, so it stands as data that was already there.
			marker.Source = evidence.WorkspaceFile
			kept = append(kept, marker)
		}
	}
	return kept
}
