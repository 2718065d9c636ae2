// Package crash turns a panic of SayDo's own into an error that names a private
// file, which holds the stack and the evidence so far.
//
// Work runs under [Guard]. Every goroutine that it starts, at any depth, must be
// started by [Go] or begin by deferring [Catch]. A panic in any of them cancels
// the work's context, and becomes the result of the innermost Guard. Other work goes on.
package crash

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"
	"time"

	"saydo/internal/home"
	"saydo/internal/limits"
)

// ErrCrashed is in the chain of every error that stands for a panic.
var ErrCrashed = errors.New("SayDo crashed")

// A Panic is the message and the stack of a panic. It must not be published, since its message could quote anything.
type Panic struct {
	Message, Stack string
}

// A Recorder writes a panic, together with the evidence of the work that it ended.
type Recorder func(io.Writer, Panic) error

// A guard is one call of [Guard].
type guard struct {
	// id is the parent's, a dot and a number, so that a goroutine that
	// outlives its own guard can be matched with an outer one.
	id     string
	parent *guard
	home   home.Folders
	cancel context.CancelCauseFunc
	// crashed is closed once first is set.
	crashed chan struct{}

	mu       sync.Mutex
	first    *Panic
	recorder Recorder
}

type guardKey struct{}

// Guard does some work and returns its error, unless a panic came in the meantime.
// The panic's file is put under the home of the outermost Guard, since that of inner
// work may be a scratch folder. A zero home means the user's.
func Guard(ctx context.Context, folders home.Folders, work func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	g := &guard{home: folders, cancel: cancel, crashed: make(chan struct{})}
	if parent, nested := ctx.Value(guardKey{}).(*guard); nested {
		g.parent, g.home = parent, parent.home
	}
	running.add(g)

	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer Catch()
		err = work(g.adopt(context.WithValue(ctx, guardKey{}, g)))
	}()
	select {
	case <-done:
	case <-g.crashed:
		select {
		case <-done:
		case <-time.After(limits.CrashGrace):
		}
	}
	running.remove(g)

	g.mu.Lock()
	first, recorder := g.first, g.recorder
	g.mu.Unlock()
	if first != nil {
		return keep(g.home, *first, recorder)
	}
	return err
}

// Record says what to keep if the work that ctx belongs to panics.
func Record(ctx context.Context, recorder Recorder) {
	if g, guarded := ctx.Value(guardKey{}).(*guard); guarded {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.recorder = recorder
	}
}

// fail ends the work. A later panic is most likely an effect of the first, and is dropped.
func (g *guard) fail(p Panic) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.first == nil {
		g.first = &p
		g.cancel(ErrCrashed)
		close(g.crashed)
	}
}

// Go runs a function in a new goroutine, and catches its panic.
func Go(f func()) {
	go func() {
		defer Catch()
		f()
	}()
}

// Catch hands a panic to the work that started the goroutine. It must be deferred.
// Outside any Guard, the panic goes on.
func Catch() {
	if value := recover(); value != nil {
		caught(value)
	}
}

// CatchInto is [Catch] for a function whose caller must learn that it failed.
func CatchInto(err *error) {
	if value := recover(); value != nil {
		caught(value)
		*err = ErrCrashed
	}
}

func caught(value any) {
	if !running.report(Panic{Message: fmt.Sprint(value), Stack: string(debug.Stack())}) {
		panic(value)
	}
}
