package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"saydo/internal/evidence"
	"saydo/internal/problem"
)

// A Process is a running program with all its descendants. Its methods may be
// called at the same time.
type Process struct {
	Stdin io.WriteCloser
	// Stdout and Stderr end when no process holds them, and at the latest with Stop.
	Stdout, Stderr io.Reader
	// Sockets are those of netns.Setup, for a contained run. The caller closes them.
	Sockets []*os.File

	tree tree
	stop sync.Once
	end  Ending
}

// A tree is a running program and its descendants, as one platform controls them.
type tree interface {
	mark(window int) evidence.Events
	// snapshot returns the present state. Quiet says only that every thread sleeps.
	snapshot() Rest
	dial(ctx context.Context, address string) (net.Conn, error)
	terminate()
	// finish kills what is left.
	finish() Ending
	// exited is closed when the first process has ended, and gone when all have.
	exited() <-chan struct{}
	gone() <-chan struct{}
}

// Start runs a program. The context bounds only the start: the program runs
// until Stop, or until the caller's process ends.
func Start(ctx context.Context, spec Spec) (*Process, error) {
	if len(spec.Argv) == 0 {
		return nil, problem.Inputf("there is no program to run")
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var ours, theirs [3]*os.File
	defer func() { closeAll(theirs[:]) }()
	var errs [3]error
	theirs[0], ours[0], errs[0] = os.Pipe()
	ours[1], theirs[1], errs[1] = os.Pipe()
	ours[2], theirs[2], errs[2] = os.Pipe()

	p := &Process{Stdin: ours[0], Stdout: &output{file: ours[1]}, Stderr: &output{file: ours[2]}}
	err := errors.Join(errs[:]...)
	if err == nil {
		p.tree, p.Sockets, err = startTree(ctx, spec, theirs)
	}
	if err != nil {
		closeAll(ours[:])
		return nil, err
	}
	return p, nil
}

func closeAll(files []*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}

// An output is a pipe that closes itself at its end.
type output struct{ file *os.File }

func (o *output) Read(p []byte) (int, error) {
	n, err := o.file.Read(p)
	if errors.Is(err, io.EOF) || errors.Is(err, os.ErrClosed) {
		_ = o.file.Close()
		err = io.EOF
	}
	return n, err
}

// Mark returns the events since the last Mark. Later ones carry the given
// window; before the first Mark it is 0. A child that never calls exec is reported
// only when it ends, and then carries the window in which it began.
func (p *Process) Mark(window int) evidence.Events { return p.tree.mark(window) }

// Settle waits, for no longer than most, until every thread sleeps and no timer
// is due within horizon.
func (p *Process) Settle(ctx context.Context, horizon, most time.Duration) Rest {
	const shortest, longest = 500 * time.Microsecond, 10 * time.Millisecond
	start := time.Now()
	for {
		rest := p.tree.snapshot()
		if len(rest.Timers) > 0 && time.Until(rest.Timers[0]) < horizon {
			rest.Quiet = false
		}
		waited := time.Since(start)
		if rest.Quiet || waited >= most {
			return rest
		}
		pause := min(max(waited/4, shortest), longest)
		select {
		case <-ctx.Done():
			return rest
		case <-time.After(min(pause, most-waited)):
		}
	}
}

// Exited is closed when the first process has ended. Its children may live on.
func (p *Process) Exited() <-chan struct{} { return p.tree.exited() }

// Dial connects to a TCP listener of the program's, at "ip:port" or "localhost:port".
func (p *Process) Dial(ctx context.Context, address string) (net.Conn, error) {
	conn, err := p.tree.dial(ctx, address)
	if err != nil {
		return nil, fmt.Errorf("connect to the server: %w", err)
	}
	return conn, nil
}

// Stop closes standard input, then sends SIGTERM, then kills the whole tree. It
// gives the tree grace to end after each of the first two. Later calls return
// the same ending.
func (p *Process) Stop(grace time.Duration) Ending {
	p.stop.Do(func() {
		var notes []string
		_ = p.Stdin.Close() // The caller may have done it.
		if grace > 0 && !closedWithin(p.tree.gone(), grace) {
			who := "the server"
			if closedWithin(p.tree.exited(), 0) {
				who = "a process that the server left behind"
			}
			p.tree.terminate()
			if !closedWithin(p.tree.gone(), grace) {
				notes = append(notes, who+" ignored the end of its input and SIGTERM, and was killed")
			}
		}
		p.end = p.tree.finish()
		p.end.Notes = append(p.end.Notes, notes...)
	})
	return p.end
}

func closedWithin(c <-chan struct{}, most time.Duration) bool {
	select {
	case <-c:
		return true
	default:
	}
	select {
	case <-c:
		return true
	case <-time.After(most):
		return false
	}
}

func gaps(reason string, channels ...evidence.Channel) []evidence.Gap {
	var all []evidence.Gap
	for _, channel := range channels {
		all = append(all, evidence.Gap{Channel: channel, Reason: reason})
	}
	return all
}
