package evidence

import (
	"slices"
	"sync"
)

// An Index is a finished run, arranged to answer the questions that every rule
// asks: what happened, what became of each file, what each call was given, and
// what the caller named. Each is answered here and nowhere else.
type Index struct {
	*Run
	// begun counts, for each window, the calls that had begun.
	begun       []int
	markers     [][]string
	definitions map[string]Tool

	effects   func() []Effect
	snapshots func() map[string][]snapshot
	arguments func() *arguments
}

// NewIndex indexes a run, which must not change afterwards.
func NewIndex(run *Run) *Index {
	x := &Index{
		Run: run, begun: make([]int, len(run.Windows)),
		markers: make([][]string, len(run.Calls)), definitions: map[string]Tool{},
	}
	begun := 0
	for w := range run.Windows {
		if call, during := run.CallAt(w); during {
			begun = min(call+1, len(run.Calls))
		}
		x.begun[w] = begun
	}
	for _, marker := range run.Markers {
		if marker.Source == Argument && marker.Call < len(run.Calls) {
			x.markers[marker.Call] = append(x.markers[marker.Call], marker.Value)
		}
	}
	for _, tool := range run.Surfaces() {
		x.definitions[tool.Name] = tool
	}
	x.effects = sync.OnceValue(x.listEffects)
	x.snapshots = sync.OnceValue(x.listSnapshots)
	x.arguments = sync.OnceValue(x.readArguments)
	return x
}

// Effects returns all that the run did: first to files, in order, and then the rest.
func (x *Index) Effects() []Effect { return x.effects() }

// Begun returns how many calls had begun by a window.
func (x *Index) Begun(window int) int { return x.begun[window] }

// WindowOf returns the window in which a call was made.
func (x *Index) WindowOf(call int) int {
	window, _ := slices.BinarySearch(x.begun, call+1)
	return min(window, len(x.begun)-1)
}

// MarkersOf returns the markers in a call's arguments.
func (x *Index) MarkersOf(call int) []string { return x.markers[call] }

// Definition returns a tool or another surface, as the run first listed it.
func (x *Index) Definition(name string) (Tool, bool) {
	tool, listed := x.definitions[name]
	return tool, listed
}

// ToolAt returns the tool whose call a window belongs to, or "".
func (r *Run) ToolAt(window int) string {
	if call, during := r.CallAt(window); during && call < len(r.Calls) {
		return r.Calls[call].Tool
	}
	return ""
}

// Find is [Index.Definition] for a run that is still going on.
func (r *Run) Find(name string) (Tool, bool) {
	for _, listing := range r.Listings {
		for _, tools := range [][]Tool{listing.Tools, listing.Others} {
			if i := slices.IndexFunc(tools, func(tool Tool) bool { return tool.Name == name }); i >= 0 {
				return tools[i], true
			}
		}
	}
	return Tool{}, false
}
