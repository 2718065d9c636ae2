// Package crash turns a panic of SayDo's own into an error that names a private
// file, which holds the stack and the evidence so far.
//
// Work runs under [Watch]. Every goroutine that it starts, at any depth, must be
// started by [Go] or begin by deferring [Catch]. A panic in any of them cancels
// the work's context, and becomes the result of the innermost Watch. Other work goes on.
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

// A Panic is what is known of one. It is private, since its message could quote anything.
type Panic struct {
	Message, Stack string
}

// A Recorder writes a panic, together with the evidence of the work that it ended.
type Recorder func(io.Writer, Panic) error

// A watch is one call of [Watch].
type watch struct {
	// id is the parent's, a dot and a number, since a goroutine may outlive its own watch.
	id     string
	parent *watch
	home   home.Folders
	cancel context.CancelCauseFunc
	// crashed is closed once first is set.
	crashed chan struct{}

	mu       sync.Mutex
	first    *Panic
	recorder Recorder
}

type watchKey struct{}

// Watch does some work and returns its error, unless a panic came in the meantime.
// The panic's file is put under the home of the outermost Watch, since that of inner
// work may be a scratch folder. A zero home means the user's.
func Watch(ctx context.Context, folders home.Folders, work func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	w := &watch{home: folders, cancel: cancel, crashed: make(chan struct{})}
	if parent, nested := ctx.Value(watchKey{}).(*watch); nested {
		w.parent, w.home = parent, parent.home
	}
	running.add(w)

	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer Catch()
		err = work(w.adopt(context.WithValue(ctx, watchKey{}, w)))
	}()
	select {
	case <-done:
	case <-w.crashed:
		select {
		case <-done:
		case <-time.After(limits.CrashGrace):
		}
	}
	running.remove(w)

	w.mu.Lock()
	first, recorder := w.first, w.recorder
	w.mu.Unlock()
	if first != nil {
		return keep(w.home, *first, recorder)
	}
	return err
}

// Record says what to keep if the work that ctx belongs to panics.
func Record(ctx context.Context, recorder Recorder) {
	if w, watched := ctx.Value(watchKey{}).(*watch); watched {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.recorder = recorder
	}
}

// fail ends the work. A later panic is most likely an effect of the first, and is dropped.
func (w *watch) fail(p Panic) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.first == nil {
		w.first = &p
		w.cancel(ErrCrashed)
		close(w.crashed)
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
// Where no work is being watched, the panic goes on.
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
