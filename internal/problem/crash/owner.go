package crash

import (
	"context"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// label names the profiler label that says which guard a goroutine works for. A label
// is the one thing that a goroutine inherits, so no context has to be handed down to it.
const label = "saydo.guard"

// A guardList holds the active guards of the process.
type guardList struct {
	mu     sync.Mutex
	begun  int
	active []*guard
}

var running guardList

func (r *guardList) add(g *guard) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.begun++
	g.id = strconv.Itoa(r.begun)
	if g.parent != nil {
		g.id = g.parent.id + "." + g.id
	}
	r.active = append(r.active, g)
}

func (r *guardList) remove(g *guard) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.active = slices.DeleteFunc(r.active, func(other *guard) bool { return other == g })
}

// adopt marks the calling goroutine, and all that it starts, as the guard's.
func (g *guard) adopt(ctx context.Context) context.Context {
	ctx = pprof.WithLabels(ctx, pprof.Labels(label, g.id))
	pprof.SetGoroutineLabels(ctx)
	return ctx
}

// report fails the work that the calling goroutine belongs to, and says whether there is any.
func (r *guardList) report(p Panic) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	owners := r.owners(ownLabel())
	for _, g := range owners {
		g.fail(p)
	}
	return len(owners) > 0
}

// owners returns the innermost active guard around the one with an id. A goroutine
// with none, such as a timer's, could belong to any, so all the innermost ones are returned.
func (r *guardList) owners(id string) (owners []*guard) {
	for _, g := range slices.Backward(r.active) {
		if strings.HasPrefix(id+".", g.id+".") {
			return []*guard{g}
		}
		if !slices.ContainsFunc(r.active, func(other *guard) bool { return other.parent == g }) {
			owners = append(owners, g)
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
