//go:build !linux

package sandbox

import (
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"time"

	"saydo/internal/evidence"
	"saydo/internal/problem"
	"saydo/internal/problem/crash"
	"saydo/internal/sandbox/contain"
)

// Available reports why contained runs cannot work on this machine.
func Available() error {
	return problem.Harnessf("the sandbox needs Linux, and this is %s", runtime.GOOS).WithHint("%s", instead(runtime.GOOS))
}

func traceable(context.Context) error {
	return problem.Harnessf("files, programs and direct connections can be watched only on Linux").
		WithHint("with --no-sandbox, invariants about them are reported as not covered")
}

func containable(context.Context) error { return Available() }

// Build is "" where there is no init to match with a supervisor.
func Build() string { return "" }

func bestClock(context.Context) contain.Clock { return contain.RealClock }

func initChecks() []Check { return nil }

// LeanInit is nil where there is no init.
func LeanInit() io.Reader { return nil }

// A child is a program that is neither contained nor traced.
type child struct {
	cmd  *exec.Cmd
	done chan struct{}
}

func startTree(_ context.Context, spec Spec, stdio [3]*os.File) (tree, []*os.File, error) {
	if !spec.Uncontained {
		return nil, nil, Available()
	}
	for _, f := range spec.Files {
		if err := f.place(); err != nil {
			return nil, nil, err
		}
	}
	program, err := lookPath(spec.Argv[0], spec.Dir, spec.Env)
	if err != nil {
		return nil, nil, err
	}
	c := &child{done: make(chan struct{}), cmd: &exec.Cmd{
		Path: program, Args: spec.Argv, Env: append([]string{}, spec.Env...), Dir: spec.Dir,
		Stdin: stdio[0], Stdout: stdio[1], Stderr: stdio[2], SysProcAttr: ownGroup(),
	}}
	if err := c.cmd.Start(); err != nil {
		return nil, nil, problem.Inputf("cannot run %q: %w", spec.Argv[0], err)
	}
	go func() {
		defer crash.Catch()
		_ = c.cmd.Wait() // ProcessState says how it ended.
		close(c.done)
	}()
	return c, nil, nil
}

func (c *child) mark(int) evidence.Events { return evidence.Events{} }
func (c *child) exited() <-chan struct{}  { return c.done }
func (c *child) gone() <-chan struct{}    { return c.done }

// awaitSleep cannot see threads, so it gives them a moment.
func (c *child) awaitSleep(time.Duration) Rest {
	closedWithin(c.done, 50*time.Millisecond)
	return Rest{Quiet: true}
}

func (c *child) confirm(rest Rest) Rest                { return rest }
func (c *child) advance(Rest, time.Time) bool          { return false }
func (c *child) clock() (contain.Clock, time.Duration) { return contain.RealClock, 0 }

// Where no thread can be seen to sleep, nothing rests on output having been read.

func holdsBytes(*os.File) bool  { return false }
func (o *output) await()        {}
func (o *output) drained() bool { return true }

func (c *child) dial(ctx context.Context, address string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", address)
}

func (c *child) finish() Ending {
	c.kill()
	<-c.done
	return Ending{
		Exit: c.cmd.ProcessState.String(),
		Gaps: gaps("system calls cannot be traced on "+runtime.GOOS,
			evidence.Files, evidence.Programs, evidence.Network, evidence.Payloads, evidence.Contents),
	}
}

// CanConfine says why [Confine] cannot work on this machine.
func CanConfine() error {
	return problem.Harnessf("a permit can be enforced only on Linux, and this is %s", runtime.GOOS).
		WithHint("%s", instead(runtime.GOOS))
}
