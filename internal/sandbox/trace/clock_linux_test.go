package trace

import (
	"os"
	"os/exec"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"saydo/internal/sandbox/contain"
)

func TestOnlyALiveProcessThatCannotBeToldTheTimeIsAGap(t *testing.T) {
	ended := exec.Command("true")
	if err := ended.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = ended.Wait() }()
	// It stays a zombie, as a tracee does until the tracer next waits.
	if err := unix.Waitid(unix.P_PID, ended.Process.Pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil); err != nil {
		t.Fatal(err)
	}
	const unmapped = 8
	for pid, isGap := range map[int]bool{ended.Process.Pid: false, os.Getpid(): true} {
		tr := &Tracer{clock: clock{kind: contain.FastClock, ahead: time.Hour}}
		tr.tasks = map[int]*task{pid: tr.newTask(pid, &process{pid: pid, clock: processClock{room: unmapped}})}
		tr.publishClock()
		if (len(tr.log.gaps) > 0) != isGap || (tr.clock.kind == contain.RealClock) != isGap {
			t.Errorf("a gap is wanted: %v; the gaps are %v, and the clock is %v", isGap, tr.log.gaps, tr.clock.kind)
		}
	}
}
