package search

import (
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/limits"
)

// An agenda holds what a session has yet to exercise. It grows as the server lists more.
type agenda struct {
	waiting []*job
	// listings is how many of the run's listings have been read.
	listings int
	// schemas holds, for each surface that was taken on, the input schemas that it was taken on with.
	schemas map[surfaceKey][]string
	// taken counts those surfaces by kind.
	taken map[evidence.Surface]int
	// passedOver holds those that a sample left out.
	passedOver map[surfaceKey]bool
}

type surfaceKey struct {
	kind evidence.Surface
	name string
}

func keyOf(tool evidence.Tool) surfaceKey { return surfaceKey{tool.Kind, tool.Name} }

func newAgenda() agenda {
	return agenda{
		schemas:    map[surfaceKey][]string{},
		taken:      map[evidence.Surface]int{},
		passedOver: map[surfaceKey]bool{},
	}
}

// size counts all that was taken on, and others all that but the tools.
func (a *agenda) size() int   { return len(a.schemas) }
func (a *agenda) others() int { return a.size() - a.taken[evidence.PlainTool] }

// isNew reports whether a surface has yet to be taken on, or now takes other arguments.
func (a *agenda) isNew(tool evidence.Tool) bool {
	schemas := a.schemas[keyOf(tool)]
	return !a.passedOver[keyOf(tool)] && len(schemas) <= limits.Redefinitions &&
		!slices.Contains(schemas, string(tool.InputSchema))
}

// take notes that a surface is being exercised.
func (a *agenda) take(tool evidence.Tool) {
	key := keyOf(tool)
	if len(a.schemas[key]) == 0 {
		a.taken[tool.Kind]++
	}
	if a.isNew(tool) {
		a.schemas[key] = append(a.schemas[key], string(tool.InputSchema))
	}
}

// admit returns what is new in a listing, less what is too much of one kind.
func (a *agenda) admit(listing evidence.Listing) []evidence.Tool {
	byKind := map[evidence.Surface][]evidence.Tool{}
	for _, tool := range slices.Concat(listing.Tools, listing.Others) {
		if a.isNew(tool) {
			byKind[tool.Kind] = append(byKind[tool.Kind], tool)
		}
	}
	admitted, most := byKind[evidence.PlainTool], limits.SurfaceSample
	if a.listings > 0 {
		most += limits.LateSample
	}
	for _, kind := range kindOrder[1:] {
		admitted = append(admitted, selection(byKind[kind], most-a.taken[kind])...)
	}
	for _, tool := range admitted {
		a.take(tool)
	}
	for _, tool := range listing.Others {
		if len(a.schemas[keyOf(tool)]) == 0 {
			a.passedOver[keyOf(tool)] = true
		}
	}
	return admitted
}

// next returns a job that has not begun, up to a stage, or nil. What appeared last
// comes first, since it may be there only until the server changes its mode again.
// The job of a surface that has been withdrawn waits for it to come back.
func (d *driver) next(last stage) *job {
	a, listings := &d.agenda, d.session.Run().Listings
	if a.listings < len(listings) {
		var jobs []*job
		for _, tool := range ordered(a.admit(listings[len(listings)-1])) {
			jobs = append(jobs, &job{driver: d, tool: withDocumentedSchema(tool, d.manual)})
		}
		a.waiting, a.listings = append(jobs, a.waiting...), len(listings)
	}
	i := slices.IndexFunc(a.waiting, func(j *job) bool {
		return d.offers(j.tool) && stageOf(j.tool) <= last
	})
	if i < 0 || d.over {
		return nil
	}
	j := a.waiting[i]
	a.waiting = slices.Delete(a.waiting, i, i+1)
	return j
}

// selection returns at most n surfaces. One of each family comes first, since each
// may have code of its own, and the rest are spread evenly over the list.
func selection(surfaces []evidence.Tool, n int) []evidence.Tool {
	if len(surfaces) <= n {
		return surfaces
	}
	var firsts, rest []evidence.Tool
	seen := map[string]bool{}
	for _, surface := range surfaces {
		if family := familyOf(surface.Name); seen[family] {
			rest = append(rest, surface)
		} else {
			seen[family] = true
			firsts = append(firsts, surface)
		}
	}
	return slices.Concat(spread(firsts, n), spread(rest, n-len(firsts)))
}

// familyOf returns a name less its numbers, and less the last part of its path.
func familyOf(name string) string {
	if slash := strings.LastIndex(name, "/"); slash >= 0 {
		name = name[:slash]
	}
	return digitText.ReplaceAllString(name, "")
}

// spread returns at most n items at even distances, ending with the last.
func spread[T any](items []T, n int) []T {
	var chosen []T
	n = min(n, len(items))
	for i := range max(n, 0) {
		chosen = append(chosen, items[(i+1)*len(items)/n-1])
	}
	return chosen
}
