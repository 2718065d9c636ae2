package coverage

import (
	"slices"

	"saydo/internal/evidence"
)

// Acted reports whether some calls of one tool, in ascending order, show by
// themselves that it acted. A search asks this after every try, and weighing the
// whole run each time would make it quadratic.
func Acted(run *evidence.Run, calls ...int) bool {
	if len(calls) == 0 {
		return false
	}
	name := run.Calls[calls[0]].Tool
	definition, listed := run.Find(name)
	if !listed {
		return false
	}
	part := &evidence.Run{Listings: []evidence.Listing{{Tools: []evidence.Tool{definition}}}}
	for _, i := range calls {
		part.Calls = append(part.Calls, run.Calls[i])
	}
	moved := make([]int, len(run.Windows))
	for w, window := range run.Windows {
		moved[w] = -1
		if _, during := run.CallAt(w); during {
			if window.Call, during = slices.BinarySearch(calls, window.Call); during {
				moved[w], part.Windows = len(part.Windows), append(part.Windows, window)
			}
		}
	}
	part.Files = inWindows(run.Files, moved, func(e *evidence.FileEvent) *int { return &e.Window })
	part.Programs = inWindows(run.Programs, moved, func(e *evidence.ProgramEvent) *int { return &e.Window })
	part.Traffic = inWindows(run.Traffic, moved, func(x *evidence.Exchange) *int { return &x.Window })

	said := map[string]bool{}
	for _, call := range part.Calls {
		for _, word := range words(call.Answer.Result) {
			said[word] = true
		}
	}
	for _, marker := range run.Markers {
		var own bool
		if marker.Call, own = slices.BinarySearch(calls, marker.Call); !own || marker.Source != evidence.Argument {
			marker.Source = evidence.WorkspaceFile // To these calls, it was simply there.
		}
		if marker.Source == evidence.Argument || said[marker.Value] {
			part.Markers = append(part.Markers, marker)
		}
	}
	return Of(part)[name].Acted
}

// inWindows returns the events whose windows have a new index, with that index.
func inWindows[E any](events []E, moved []int, window func(*E) *int) (kept []E) {
	for i := range events {
		if w := moved[*window(&events[i])]; w >= 0 {
			kept = append(kept, events[i])
			*window(&kept[len(kept)-1]) = w
		}
	}
	return kept
}
