package sandbox

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"saydo/internal/evidence"
	"saydo/internal/limits"
)

// Each of these goes only a little past its limit, so a guard that fails does the machine no harm.
var excesses = []struct {
	act, reason string
	channel     evidence.Channel
}{
	{register("processes", func() {
		for range limits.TreeProcesses + 10 {
			ensure(exec.Command("sleep", "600").Start())
		}
	}), "processes at once", evidence.Programs},
	{register("threads", func() {
		started := make(chan struct{})
		for range limits.TreeThreads {
			go func() { runtime.LockOSThread(); started <- struct{}{}; select {} }()
			<-started
		}
	}), "threads at once", evidence.Programs},
	{register("a tree of forks", func() {
		_ = exec.Command("sh", "-c", `f() { [ $1 -gt 0 ] && { f $(($1-1)) & f $(($1-1)) & wait; } || sleep 30; }; f 8`).Run()
	}), "processes at once", evidence.Programs},
	{register("memory", func() {
		// Shared pages count for each mapping, so this needs little real memory.
		const size = 64 << 20
		fd := must(unix.MemfdCreate("m", 0))
		ensure(unix.Fallocate(fd, 0, 0, size))
		for range limits.TreeMemory/size + 1 {
			must(unix.Mmap(fd, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_POPULATE))
		}
		time.Sleep(patience / 2)
	}), "MB of memory", evidence.Files},
	{register("disk", func() {
		f := must(os.Create("big"))
		ensure(unix.Fallocate(int(f.Fd()), 0, 0, limits.SandboxDisk-1<<20))
		_ = os.WriteFile("more", make([]byte, 2<<20), 0o644)
	}), "filled the sandbox's disk", evidence.Contents},
	{register("a large file", func() {
		ensure(must(os.Create("big")).Truncate(limits.WrittenFileBytes + 1))
	}), "too large to collect", evidence.Contents},
	{register("events", func() {
		long := strings.Repeat("x", 4000)
		for i := range limits.EventBytes / len(long) {
			ensure(os.Symlink(long, strconv.Itoa(i)))
		}
	}), "more events than fit", evidence.Files},
	{register("a path too long to name", func() {
		for name := strings.Repeat("d", 200); os.Mkdir(name, 0o755) == nil && os.Chdir(name) == nil; {
			if _, err := unix.Getwd(); err != nil {
				ensure(os.WriteFile("hidden", nil, 0o644))
				return
			}
		}
	}), "could not be read", evidence.Files},
}

func TestAnExcessEndsInAGap(t *testing.T) {
	for _, excess := range excesses {
		t.Run(excess.act, func(t *testing.T) {
			r := start(t, acting(excess.act))
			<-r.Exited()
			end := r.Stop(0)
			if !slices.ContainsFunc(end.Gaps, func(g evidence.Gap) bool {
				return g.Channel == excess.channel && strings.Contains(g.Reason, excess.reason)
			}) {
				t.Errorf("%s, with gaps %v\n%s", end.Exit, end.Gaps, <-r.stderr)
			}
		})
	}
}

var signalsItsTracer = register("signals its tracer", func() {
	if os.Getppid() != 1 {
		panic("not in a sandbox")
	}
	handle := must(unix.PidfdOpen(1, 0))
	for signal := unix.Signal(1); signal <= 64; signal++ {
		_ = unix.Kill(1, signal)
		_ = unix.PidfdSendSignal(handle, signal, nil, 0)
		for _, thread := range must(filepath.Glob("/proc/1/task/*")) {
			_, _, _ = unix.Syscall(unix.SYS_TKILL, uintptr(must(strconv.Atoi(filepath.Base(thread)))), uintptr(signal), 0)
		}
	}
	ensure(os.Mkdir("after", 0o755))
})

func TestGuardSignalsDoNotReachTheTracer(t *testing.T) {
	_, end := complete(t, acting(signalsItsTracer))
	expect(t, end.Events, "mkdir /workspace/after")
}

func TestALostTracerIsAGapOnEveryChannel(t *testing.T) {
	word := rand.Text()
	script := "echo up; while sleep 1; do :; done; : " + word
	for _, spec := range []Spec{shell(script), observed(t, shell(script))} {
		r := start(t, spec)
		r.line()
		ensure(r.tree.(*initClient).cmd.Process.Kill())
		<-r.Exited()
		r.Mark(1)
		if end := r.Stop(patience); len(end.Gaps) != len(evidence.Channels) {
			t.Errorf("gaps: %v", end.Gaps)
		}
		eventually(t, "the server is gone", func() bool { return !anyProcessHas(word) })
	}
}

func TestStopEndsAStubbornTree(t *testing.T) {
	for name, script := range map[string]string{
		"ignores EOF and SIGTERM":     `trap '' TERM; echo up; while :; do sleep 1; done`,
		"leaves its output held":      `trap '' TERM; setsid sh -c 'echo up; exec sleep 600' &`,
		"stops itself, over and over": `trap '' TERM; echo up; while :; do kill -STOP $$; done`,
	} {
		for _, spec := range []Spec{shell(script), observed(t, shell(script))} {
			t.Run(fmt.Sprint(name, " ", spec.Uncontained), func(t *testing.T) {
				r := start(t, spec)
				r.line()
				end := r.Stop(20 * time.Millisecond)
				if len(end.Notes) != 1 || !strings.Contains(end.Notes[0], "was killed") || len(end.Gaps) > 0 {
					t.Errorf("notes %q, gaps %v", end.Notes, end.Gaps)
				}
				must(io.ReadAll(r.stdout))
			})
		}
	}
}

func TestWhatAServerDoesOnSIGTERMIsSeen(t *testing.T) {
	r := start(t, shell(`trap ': >bye; exit 3' TERM; echo up; kill -STOP $$`))
	r.line()
	if rest := r.Settle(t.Context(), patience, nil); !rest.Quiet {
		t.Fatal("a stopped process is not at rest")
	}
	r.tree.terminate()
	end := r.Stop(patience)
	expect(t, end.Events, "truncate /workspace/bye")
	if end.Exit != "exit status 3" {
		t.Errorf("it ended with %q", end.Exit)
	}
}
