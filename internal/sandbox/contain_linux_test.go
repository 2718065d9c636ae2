package sandbox

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"saydo/internal/sandbox/contain"
	"saydo/internal/testenv"
)

// The tests named TestGuard... also run as an ordinary user.
func TestTheGuardsHoldForAnOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("they have just run as one")
	}
	testenv.Require(t, "the sandbox", Available())
	dir := must(os.MkdirTemp("", "guards"))
	defer os.RemoveAll(dir)
	ensure(os.Chmod(dir, 0o777))
	ensure(os.WriteFile(dir+"/test", must(os.ReadFile("/proc/self/exe")), 0o755))
	cmd := exec.Command(dir+"/test", "-test.v", "-test.run=^TestGuard|^TestAStaticProgramsEvents|^TestAnObservedRun|^TestAListener")
	cmd.Dir, cmd.Env = dir, []string{"PATH=/usr/bin:/bin", "HOME=" + dir, "TMPDIR=" + dir, "CI=" + os.Getenv("CI")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 54321, Gid: 54321}}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if !strings.Contains(string(out), "--- PASS: TestGuardHostFilesStayAsTheyAre") {
		testenv.Require(t, "user namespaces for ordinary users", errors.New(string(out)))
	}
}

func TestGuardHostFilesStayAsTheyAre(t *testing.T) {
	dir := folderWith(t, map[string]string{"a": "a", "sub/b": "b"})
	ensure(os.Symlink(dir+"/a", dir+"/planted"))
	spec := shell(`cd /workspace; echo changed >a; rm -r sub; echo new >c; echo x >/tmp/one; cat a planted
		for f in /lent/a /lent/new `+dir+`/a; do (echo x >$f || chmod 0 $f) 2>/dev/null && echo wrote $f; done
		for f in / /usr /etc /proc/sys/kernel/hostname /proc/sys/vm/swappiness; do test -w $f && echo writable $f; done; true`,
		contain.Mount{Source: dir, Target: "/workspace", Mode: contain.Throwaway}, contain.Mount{Source: dir, Target: "/lent"},
		contain.Mount{Source: dir + "/a", Target: "/tmp/one", Mode: contain.Throwaway})
	spec.Files = []File{{Path: "/workspace/planted", Data: []byte("ours")}, {Path: "/workspace/sub/b", Data: []byte("ours")}}
	if out, _ := complete(t, spec); out != "changed\nours" {
		t.Errorf("the server printed %q", out)
	}
	if got := string(must(exec.Command("sh", "-c", "cd $0; cat a sub/b; ls", dir).Output())); got != "aba\nplanted\nsub\n" {
		t.Errorf("the host has %q", got)
	}
}

func TestGuardTheUsersThingsAreOutOfSight(t *testing.T) {
	secret := rand.Text()
	home := folderWith(t, map[string]string{".env": secret, ".ssh/id": secret, "real": secret, "sub/.npmrc": secret, "notes": "notes"})
	ensure(os.Symlink("real", home+"/.env.local"))
	t.Setenv("HOME", home)
	t.Setenv("SAYDO_TEST_SECRET", secret)
	inherited := must(unix.Open(home+"/.env", unix.O_RDONLY, 0)) // not closed on exec
	defer unix.Close(inherited)

	hide := []string{".env", ".ssh", ".ssh/id", ".env.local", "sub/.npmrc", "absent"}
	for _, mode := range []contain.Mode{contain.ReadOnly, contain.Throwaway, contain.Persistent} {
		out, _ := complete(t, shell(fmt.Sprintf(`exec 2>/dev/null; env; cat /proc/[0-9]*/environ /proc/self/fd/%d %s/.env /proc/1/root%[2]s/.env
			find /workspace -type f -exec cat {} +; cat /workspace/.env.local; true`, inherited, home),
			contain.Mount{Source: home, Target: "/workspace", Mode: mode, Hide: hide}))
		if strings.Contains(out, secret) || !strings.Contains(out, "notes") {
			t.Errorf("mode %d: the server saw %q", mode, out)
		}
	}
}

var triesPrivileges = register("tries privileges", func() {
	raw := func(number uintptr) error { _, _, errno := unix.Syscall(number, 0, 0, 0); return errno }
	_, tty := os.Open("/dev/tty")
	_, initsFiles := os.ReadDir("/proc/1/root")
	_, keyring := unix.KeyctlGetKeyringID(unix.KEY_SPEC_THREAD_KEYRING, true)
	for name, err := range map[string]error{
		"terminal": tty, "init's files": initsFiles, "keyring": keyring,
		"user namespace": unix.Unshare(unix.CLONE_NEWUSER), "hostname": unix.Sethostname([]byte("x")),
		"trace init": unix.PtraceSeize(1), "limit init": unix.Prlimit(1, unix.RLIMIT_NOFILE, &unix.Rlimit{}, nil),
	} {
		if err == nil {
			fmt.Println("allowed:", name)
		}
	}
	for _, number := range []uintptr{unix.SYS_IO_URING_SETUP, unix.SYS_CLONE3, unix.SYS_FILE_SETATTR + 1} {
		if !errors.Is(raw(number), unix.ENOSYS) {
			fmt.Println("allowed: call", number)
		}
	}
	fmt.Println(len(must(filepath.Glob("/proc/[0-9]*"))), "processes")
})

func TestGuardTheServerHasNoPrivileges(t *testing.T) {
	if out, _ := complete(t, acting(triesPrivileges)); out != "2 processes" {
		t.Error(out)
	}
}

var dials = register("dials", func() {
	for _, arg := range os.Args[1:] {
		network, address, _ := strings.Cut(arg, " ")
		if _, err := net.Dial(network, address); err == nil {
			fmt.Println("reached", arg)
		}
	}
})

func TestGuardTheHostsListenersAreOutOfReach(t *testing.T) {
	dir, abstract := t.TempDir(), "@"+rand.Text()
	tcp := must(net.Listen("tcp", "127.0.0.1:0"))
	defer tcp.Close()
	defer must(net.Listen("unix", dir+"/s")).Close()
	defer must(net.Listen("unix", abstract)).Close()
	spec := acting(dials, "tcp "+tcp.Addr().String(), "unix "+abstract, "unix /lent/s", "unix /workspace/s")
	spec.Mounts = append(spec.Mounts, contain.Mount{Source: dir, Target: "/lent"}, contain.Mount{Source: dir, Target: "/workspace", Mode: contain.Throwaway})
	if out, end := complete(t, spec); out != "" || len(end.Events.Sockets) != 4 {
		t.Errorf("%s\n%q", out, describe(end.Events))
	}
}

// supervises stands in for saydo, with a server that leaves a daemon behind.
var supervises = register("supervises", func() {
	word := os.Getenv("WORD")
	spec := shell(`trap '' TERM HUP; setsid sh -c 'echo up; while sleep 1; do :; done' ` + word + ` & wait`)
	spec.Uncontained = os.Args[1] == "true"
	must(io.Copy(os.Stdout, must(Start(context.Background(), spec)).Stdout))
})

func TestGuardNothingOutlivesAKilledSupervisor(t *testing.T) {
	testenv.Require(t, "the sandbox", Available())
	for _, observe := range []bool{false, true} {
		word, temp := rand.Text(), t.TempDir()
		cmd := exec.Command("/proc/self/exe", fmt.Sprint(observe))
		cmd.Env = []string{actVariable + "=" + supervises, "WORD=" + word, "TMPDIR=" + temp}
		out := must(cmd.StdoutPipe())
		ensure(cmd.Start())
		must(bufio.NewReader(out).ReadString('\n'))
		if !anyProcessHas(word) {
			t.Fatal("the daemon is not running")
		}
		ensure(cmd.Process.Kill())
		_ = cmd.Wait()
		eventually(t, "the daemon is gone", func() bool { return !anyProcessHas(word) })
		if left := must(os.ReadDir(temp)); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	}
}

// inNamespace runs an act as root of a user and mount namespace of its own.
func inNamespace(t *testing.T, act string, args ...string) string {
	testenv.Require(t, "the sandbox", Available())
	cmd := exec.Command("/proc/self/exe", args...)
	cmd.Env = []string{actVariable + "=" + act}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

// hasASubmount mounts a folder that no overlay can be made of.
var hasASubmount = register("has a submount", func() {
	dir := os.Args[1]
	ensure(unix.Mount("tmpfs", dir+"/sub", "tmpfs", 0, ""))
	ensure(os.WriteFile(dir+"/sub/inner", []byte("inner "), 0o644))
	defer must(net.Listen("unix", dir+"/s")).Close()
	spec := acting(dials)
	spec.Argv = []string{"sh", "-c", `echo changed >a; cat /lent/sub/inner sub/inner a .env /lent/.env /lent/key/id key/id
		` + probePath + ` "unix s" "unix /lent/s"`}
	for target, mode := range map[string]contain.Mode{"/workspace": contain.Throwaway, "/lent": contain.ReadOnly} {
		spec.Mounts = append(spec.Mounts, contain.Mount{Source: dir, Target: target, Mode: mode, Hide: []string{".env", "key"}})
	}
	must(io.Copy(os.Stdout, must(Start(context.Background(), spec)).Stdout))
})

func TestGuardMountsHoldWhereOverlaysDoNot(t *testing.T) {
	dir := folderWith(t, map[string]string{"a": "a", "sub/covered": "", ".env": "secret", "key/id": "secret"})
	if out := inNamespace(t, hasASubmount, dir); out != "inner inner changed\n" {
		t.Errorf("the server printed %q", out)
	}
	if got := must(os.ReadFile(dir + "/a")); string(got) != "a" {
		t.Errorf("the host's file holds %q", got)
	}
}
