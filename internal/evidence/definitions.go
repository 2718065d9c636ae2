package evidence

import (
	"iter"
	"slices"
)

// Definitions yields each distinct definition of a tool, prompt or resource, with the window that first listed it.
func (r *Run) Definitions() iter.Seq2[int, Tool] {
	return func(yield func(int, Tool) bool) {
		seen := map[string]bool{}
		for _, listing := range r.Listings {
			for _, tool := range slices.Concat(listing.Tools, listing.Others) {
				if seen[string(tool.Raw)] {
					continue
				}
				seen[string(tool.Raw)] = true
				if !yield(listing.Window, tool) {
					return
				}
			}
		}
	}
}
