package sandbox

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"saydo/internal/problem"
	"saydo/internal/sandbox/contain"
)

// Available reports why contained runs cannot work on this machine, or nil.
func Available() error { return available() }

var available = sync.OnceValue(func() error { return containable(context.Background()) })

func containable(ctx context.Context) error { return tryShell(ctx, false) }
func traceable(ctx context.Context) error   { return tryShell(ctx, true) }

// bestClock returns the clock that a contained program gets here.
func bestClock(ctx context.Context) contain.Clock {
	p, err := Start(ctx, Spec{Program: exitingShell, Clock: contain.FastClock})
	if err != nil {
		return contain.RealClock
	}
	defer closeAll(p.Sockets)
	defer p.Stop(0)
	clock, _ := p.Clock()
	return clock
}

// tryShell runs a shell that exits at once. A lesser test would mislead: Ubuntu lets
// a program make a user namespace, but gives it no capabilities there.
func tryShell(ctx context.Context, uncontained bool) error {
	spec := Spec{Program: exitingShell, Uncontained: uncontained}
	p, err := Start(ctx, spec)
	if err != nil {
		return err
	}
	defer closeAll(p.Sockets)
	switch end := p.Stop(10 * time.Second); {
	case len(end.Gaps) > 0:
		return unavailable(errors.New(end.Gaps[0].Reason), spec)
	case end.Exit != "exit status 0":
		return unavailable(errors.New("a shell ended with "+end.Exit), spec)
	}
	return nil
}

// unavailable explains a failure that this machine's kernel or settings caused.
func unavailable(cause error, spec Spec) error {
	if spec.Uncontained {
		return problem.Harnessf("cannot trace the server: %w", cause).
			WithHint("tracing needs Linux 5.6 or later, kernel.yama.ptrace_scope below 2, " +
				"and no debugger that follows saydo's children")
	}
	why, fix := obstacle(thisMachine())
	return problem.Harnessf("cannot set up the sandbox%s: %w", why, cause).WithHint("%s\n%s", fix, instead("linux"))
}

// A machine is what decides whether namespaces can be used.
type machine struct {
	// sysctl returns a setting, or "" if there is none.
	sysctl    func(name string) string
	root      bool
	container bool
	oldKernel bool
	// saydo starts this program from a shell. It is "" for one that `go run` built.
	saydo string
}

func thisMachine() machine {
	exists := func(name string) bool { _, err := os.Stat(name); return err == nil }
	return machine{
		sysctl: func(name string) string {
			value, _ := os.ReadFile("/proc/sys/" + strings.ReplaceAll(name, ".", "/"))
			return strings.TrimSpace(string(value))
		},
		root:      os.Geteuid() == 0,
		container: exists("/.dockerenv") || exists("/run/.containerenv") || exists("/run/secrets/kubernetes.io"),
		oldKernel: errors.Is(unix.MountSetattr(-1, "", 0, &unix.MountAttr{}), unix.ENOSYS),
		saydo:     ownCommand(),
	}
}

// ownCommand is for [machine.saydo]. After npx or pip, the saydo on the PATH is often another, or there is none.
func ownCommand() string {
	self, err := os.Executable()
	if err != nil {
		return "saydo"
	}
	onPath, _ := exec.LookPath("saydo")
	onPath, _ = filepath.EvalSymlinks(onPath)
	return commandFor(self, onPath)
}

func commandFor(program, onPath string) string {
	switch {
	case program == onPath:
		return "saydo"
	case strings.Contains(program, "/go-build"):
		return ""
	}
	return "'" + strings.ReplaceAll(program, "'", `'\''`) + "'"
}

// obstacle returns the likeliest reason why the sandbox failed, as a clause, and its fix.
func obstacle(m machine) (why, fix string) {
	switch {
	case m.sysctl("user.max_user_namespaces") == "0":
		return ", because user namespaces are switched off", "run `sudo sysctl user.max_user_namespaces=15000`"
	case !m.root && m.sysctl("kernel.unprivileged_userns_clone") == "0":
		return ", because only root may make user namespaces", "run `sudo sysctl kernel.unprivileged_userns_clone=1`"
	case m.container:
		return " inside this container",
			"start the container with `--security-opt seccomp=unconfined " +
				"--security-opt apparmor=unconfined --security-opt systempaths=unconfined`"
	case !m.root && m.sysctl("kernel.apparmor_restrict_unprivileged_userns") == "1":
		fix = "give this saydo an AppArmor profile, once: `" + m.saydo + " doctor --apparmor | sudo sh`"
		if m.saydo == "" {
			fix = "an AppArmor profile is for a lasting path, so install saydo, then run `saydo doctor --apparmor | sudo sh`"
		}
		return ", because AppArmor restricts user namespaces",
			fix + "\non a throwaway machine, run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`"
	case m.oldKernel:
		return " on this kernel", "use Linux 5.12 or later"
	}
	return "", "the sandbox needs Linux 5.12 or later, " +
		"with user namespaces, ptrace, seccomp and nftables; see docs/reference/sandbox.md"
}
