package sandbox

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"saydo/internal/evidence"
	"saydo/internal/problem"
	"saydo/internal/sandbox/netns"
	"saydo/internal/sandbox/trace"
)

func init() {
	if len(os.Args) == 1 && os.Args[0] == initName {
		// Initialisation holds its thread, which makes every wake-up slower.
		go runInit()
		select {}
	}
}

// A warden is init's state.
type warden struct {
	tracer *trace.Tracer
	// view is nil in a run that is only observed.
	view *view
}

// runInit answers the supervisor, and exits as soon as it is gone.
func runInit() {
	control := os.NewFile(fdControl, "control")
	decoder, encoder := gob.NewDecoder(control), gob.NewEncoder(control)
	answer := func(r reply, files []*os.File, err error) {
		if r.Parcel = err == nil && len(files) > 0; r.Parcel {
			err = sendParcel(fdParcels, files)
		}
		if err != nil {
			r = reply{Failure: failureOf(err)}
		}
		if encoder.Encode(r) != nil {
			os.Exit(1)
		}
	}
	go func() {
		// This works even while a request is stuck.
		hangUp := []unix.PollFd{{Fd: fdControl, Events: unix.POLLRDHUP}}
		for hangUp[0].Revents == 0 {
			_, _ = unix.Poll(hangUp, -1) // A signal only makes it try again.
		}
		os.Exit(1)
	}()

	var first setup
	if decoder.Decode(&first) != nil {
		os.Exit(1)
	}
	var w warden
	answer(w.start(first))
	for {
		var next request
		if decoder.Decode(&next) != nil || w.tracer == nil {
			os.Exit(1)
		}
		answer(w.serve(next))
	}
}

func (w *warden) start(s setup) (started reply, sockets []*os.File, err error) {
	if s.Build != Build() {
		mismatch := problem.Harnessf("%s is now of another build than saydo", leanInitName)
		return started, nil, mismatch.WithHint("install both from one build, and start saydo again")
	}
	if err := closeOnExec(); err != nil {
		return started, nil, err
	}
	spec, ready := s.Spec, func() error { return nil }
	if spec.Uncontained {
		err = placeAll(spec.Files)
	} else if sockets, err = w.contain(s); err == nil {
		spec.Dir, ready = cmp.Or(spec.Dir, evidence.Workspace), w.view.attachProc
	}
	if err != nil {
		return started, nil, err
	}
	if err := os.Chdir(cmp.Or(spec.Dir, ".")); err != nil {
		return started, nil, problem.Inputf("cannot enter the server's folder: %w", err)
	}
	dir, err := unix.Getwd()
	if err != nil {
		return started, nil, err
	}
	cmd := trace.Command{Argv: spec.Argv, Env: spec.Env, Code: spec.Code, Searched: spec.Searched, Contained: !spec.Uncontained}
	if cmd.Path, err = lookPath(spec.Argv[0], dir, spec.Env); err != nil {
		return started, nil, err
	}
	// On the host, a backup or an indexer might be the one to open them.
	if cmd.Contained {
		for _, f := range slices.Concat(w.view.files, spec.Files) {
			cmd.Planted = append(cmd.Planted, f.Path)
		}
	}
	for i := range cmd.Stdio {
		cmd.Stdio[i] = os.NewFile(uintptr(fdStdio+i), "stdio")
	}
	defer closeAll(cmd.Stdio[:])
	if w.tracer, err = trace.Start(cmd, ready); err != nil {
		return started, nil, explainExec(spec.Argv[0], err)
	}
	go func() {
		<-w.tracer.Exited()
		unix.Close(fdExited)
		<-w.tracer.Gone()
		unix.Close(fdGone)
	}()
	return started, sockets, nil
}

// contain prepares the namespaces that init was born in.
func (w *warden) contain(s setup) ([]*os.File, error) {
	if os.Getpid() != 1 {
		return nil, errors.New("init is not in a namespace of its own")
	}
	// If the host runs out of memory first, the tree is the one to go. Raising it cannot fail.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	unix.Umask(0o022)
	if err := errors.Join(unix.Sethostname([]byte(netns.Hostname)), unix.Setdomainname(nil)); err != nil {
		return nil, errors.New("the new namespace has no capabilities")
	}
	sockets, err := netns.Setup()
	if err != nil {
		return nil, err
	}
	w.view, err = buildView(s)
	return sockets, err
}

func placeAll(files []File) error {
	for _, f := range files {
		if err := f.place(); err != nil {
			return problem.Inputf("cannot place a file for the server: %w", err)
		}
	}
	return nil
}

// closeOnExec keeps from the program every descriptor that init was given, and
// whatever else saydo inherited from its shell.
func closeOnExec() error {
	open, err := os.ReadDir("/proc/self/fd")
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd >= fdStdio {
			unix.CloseOnExec(fd)
		}
	}
	return err
}

func explainExec(program string, err error) error {
	failed, ok := errors.AsType[trace.ExecError](err)
	if !ok {
		return err
	}
	explained := problem.Inputf("cannot run %q: %w", program, err)
	switch failed.Errno {
	case unix.ENOENT:
		return explained.WithHint("the program is there, but not its interpreter or loader; check its #! line (also for a CRLF ending), or name the interpreter first")
	case unix.ENOEXEC:
		return explained.WithHint("it is built for another machine, or is a script with no #! line; name its interpreter first")
	}
	return explained.WithHint("check the command, its arguments and its environment")
}

func (w *warden) serve(r request) (answer reply, files []*os.File, err error) {
	switch r.Verb {
	case verbMark:
		answer.Events = w.tracer.Mark(r.Window)
	case verbLook:
		answer.Snapshot = w.tracer.Snapshot()
	case verbDial:
		files, err = dialInside(r.Address)
	case verbTerminate:
		w.tracer.Terminate()
	case verbFinish:
		result := w.tracer.Finish()
		answer.Ending = Ending{Events: result.Events, Exit: result.Exit, Written: result.Written, Erased: result.Erased, Gaps: result.Gaps}
		if w.view != nil && w.view.full() {
			answer.Ending.Gaps = slices.Concat(result.Gaps, gaps("the server filled the sandbox's disk", evidence.Contents))
		}
	}
	return answer, files, err
}

func dialInside(address string) ([]*os.File, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	// No name is looked up: the question would be taken for the server's.
	hosts := []string{host}
	if host == "localhost" || host == "" {
		hosts = []string{"127.0.0.1", "::1"}
	} else if net.ParseIP(host) == nil {
		return nil, fmt.Errorf("%q is not an address", host)
	}
	for _, host := range hosts {
		var conn net.Conn
		if conn, err = net.DialTimeout("tcp", net.JoinHostPort(host, port), 2*time.Second); err == nil {
			file, err := conn.(*net.TCPConn).File()
			return []*os.File{file}, errors.Join(err, conn.Close())
		}
	}
	return nil, err
}
