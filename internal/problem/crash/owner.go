package crash

import (
	"context"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// label names the profiler label that says which watch a goroutine works for. A label
// is the one thing that a goroutine inherits, so no context has to be handed down to it.
const label = "saydo.watch"

// A register knows the watches of the process.
type register struct {
	mu     sync.Mutex
	begun  int
	active []*watch
}

var running register

func (r *register) add(w *watch) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.begun++
	w.id = strconv.Itoa(r.begun)
	if w.parent != nil {
		w.id = w.parent.id + "." + w.id
	}
	r.active = append(r.active, w)
}

func (r *register) remove(w *watch) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.active = slices.DeleteFunc(r.active, func(other *watch) bool { return other == w })
}

// adopt marks the calling goroutine, and all that it starts, as the watch's.
func (w *watch) adopt(ctx context.Context) context.Context {
	ctx = pprof.WithLabels(ctx, pprof.Labels(label, w.id))
	pprof.SetGoroutineLabels(ctx)
	return ctx
}

// report fails the work that the calling goroutine belongs to, and says whether there is any.
func (r *register) report(p Panic) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	owners := r.owners(ownLabel())
	for _, w := range owners {
		w.fail(p)
	}
	return len(owners) > 0
}

// owners returns the innermost active watch around the one with an id. A goroutine
// with none, such as a timer's, could belong to any, so all the innermost ones answer for it.
func (r *register) owners(id string) (owners []*watch) {
	for _, w := range slices.Backward(r.active) {
		if strings.HasPrefix(id+".", w.id+".") {
			return []*watch{w}
		}
		if !slices.ContainsFunc(r.active, func(other *watch) bool { return other.parent == w }) {
			owners = append(owners, w)
		}
	}
	return owners
}

// ownLabel returns the calling goroutine's label, or "". Only a profile shows labels,
// and the caller is the goroutine in it that is writing one.
func ownLabel() string {
	var profile strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&profile, 1) // A builder takes every write.
	for record := range strings.SplitSeq(profile.String(), "\n\n") {
		if strings.Contains(record, "runtime/pprof.(*Profile).WriteTo") {
			_, rest, _ := strings.Cut(record, strconv.Quote(label)+`:"`)
			id, _, _ := strings.Cut(rest, `"`)
			return id
		}
	}
	return ""
}
