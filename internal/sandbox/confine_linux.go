package sandbox

import (
	"cmp"
	"errors"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"saydo/internal/evidence"
	"saydo/internal/problem"
	"saydo/internal/sandbox/enforce"
	"saydo/internal/sandbox/trace"
)

// landlockVersion is a variable so that tests can stand in for an older kernel.
var landlockVersion = enforce.Version

// CanConfine says, at no cost, why [Confine] cannot work on this kernel. Only a start tries the namespaces.
func CanConfine() error {
	if _, err := landlockVersion(); err != nil {
		return cmp.Or(Available(), err) // A container may forbid both, and then Landlock is the lesser lack.
	}
	return nil
}

func landlockFor(spec Spec) (int, error) {
	if spec.Confinement == nil {
		return 0, nil
	}
	return landlockVersion()
}

// A heldTree is init's side of a confined program.
type heldTree struct {
	view *heldView
	// gone is closed when every process has ended. Exit then says how the first did.
	gone chan struct{}
	exit string
}

// confine runs a confined program. It returns the pipe of its denials, and then the sockets of its network.
func (state *initState) confine(s setup) ([]*os.File, error) {
	sockets, err := state.contain(s)
	if err != nil {
		return nil, err
	}
	spec, view := s.Spec, state.view.held
	dir := cmp.Or(spec.Dir, "/")
	if kindAt(unix.AT_FDCWD, dir+"/") != unix.S_IFDIR {
		dir = evidence.Workspace // It is a folder of the host's system that a sandbox lacks.
	}
	program, err := lookPath(spec.Argv[0], dir, spec.Env)
	if err != nil {
		return nil, err
	}
	rules, err := view.rules(s.Landlock, program, spec)
	if err != nil {
		return nil, err
	}
	defer unix.Close(int(rules))
	// Every path that the program chose has been followed, so /proc can no longer mislead.
	if err := state.view.attachProc(); err != nil {
		return nil, err
	}
	if err := os.Chdir(dir); err != nil {
		return nil, problem.Inputf("cannot enter the server's folder: %w", err)
	}
	w, denials, err := newWatcher(view)
	if err != nil {
		return nil, err
	}
	go view.host.follow(&view.mu)

	cmd := trace.Command{Path: program, Argv: spec.Argv, Env: spec.Env, Contained: true, Stdio: programStreams()}
	defer closeAll(cmd.Stdio[:])
	hold := trace.Hold{Ruleset: int(rules), Connects: s.Landlock < enforce.GuardsSockets, Listen: w.listen}
	first, err := trace.StartHeld(cmd, hold)
	if err != nil {
		return nil, explainExec(spec.Argv[0], err)
	}
	state.held = &heldTree{view: view, gone: make(chan struct{})}
	go state.held.reap(first)
	return slices.Insert(sockets, 0, denials), nil
}

// reap waits for every process. Orphans become init's children.
func (t *heldTree) reap(first int) {
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, unix.WALL, nil)
		if errors.Is(err, unix.ECHILD) {
			break
		}
		if pid == first && t.exit == "" {
			t.exit = trace.DescribeExit(status)
			unix.Close(fdExited)
		}
	}
	close(t.gone)
	unix.Close(fdGone)
}

func (t *heldTree) serve(r request) (answer reply, files []*os.File, err error) {
	// From init, -1 is every other process of the sandbox. It fails if there is none.
	switch r.Verb {
	case verbDial:
		files, err = dialInside(r.Address)
	case verbTerminate:
		_ = unix.Kill(-1, unix.SIGTERM)
	case verbFinish:
		_ = unix.Kill(-1, unix.SIGKILL)
		<-t.gone
		t.view.mu.Lock() // The last call may have gone on before it was reported.
		defer t.view.mu.Unlock()
		answer.Ending.Exit = t.exit
	default:
		err = errors.New("a confined program is not traced")
	}
	return answer, files, err
}
