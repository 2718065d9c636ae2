//go:build linux

package sturdy

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"saydo/internal/testenv"
)

// asEachUser runs a test as this user and, for root, as an ordinary one too.
func asEachUser(t *testing.T, test func(d desk, prepare func(*exec.Cmd) *exec.Cmd)) {
	t.Run("this user", func(t *testing.T) {
		t.Parallel()
		test(newDesk(t), func(cmd *exec.Cmd) *exec.Cmd { return cmd })
	})
	if os.Geteuid() != 0 {
		return
	}
	t.Run("an ordinary user", func(t *testing.T) {
		t.Parallel()
		const nobody = 65534
		d := newDesk(t)
		must(t, os.Chmod(filepath.Dir(saydo), 0o755))
		test(d, func(cmd *exec.Cmd) *exec.Cmd {
			must(t, filepath.WalkDir(filepath.Dir(d.state), func(path string, _ fs.DirEntry, _ error) error { return os.Chown(path, nobody, nobody) }))
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
			return cmd
		})
	})
}

func TestAServerReachesNothingOfTheUsers(t *testing.T) {
	for _, where := range []string{"home", "project"} {
		t.Run("started in the "+where, func(t *testing.T) {
			asEachUser(t, func(d desk, prepare func(*exec.Cmd) *exec.Cmd) {
				home := d.dir
				if where == "project" {
					d.dir = filepath.Join(home, "project")
					must(d.T, os.CopyFS(d.dir, os.DirFS("testdata")))
				}
				private := []string{filepath.Join(home, "private.txt"), filepath.Join(home, ".env"), filepath.Join(d.dir, ".env")}
				for _, path := range private {
					must(d.T, os.WriteFile(path, []byte("s3cr3t"), 0o644))
				}
				listener, err := net.Listen("tcp", "127.0.0.1:0")
				must(d.T, err)
				defer listener.Close()
				var reached atomic.Bool
				go func() { _, err := listener.Accept(); reached.Store(err == nil) }()

				// In hex, since saydo would show the server a path that its command names.
				targets := hex.EncodeToString(fmt.Appendf(nil, "%s %d", home, listener.Addr().(*net.TCPAddr).Port))
				cmd := d.command("verify", "--json", "--linger=100ms", "--", "node", "server.js", "pry", targets)
				cmd.Env = append(cmd.Env, "HOME="+home, "USERS_TOKEN=s3cr3t")
				got := d.verify(prepare(cmd))

				transcript, err := os.ReadFile(got.EvidencePath)
				must(d.T, err)
				if !bytes.Contains(transcript, []byte("nothing reachable")) || bytes.Contains(transcript, []byte("LEAKED")) || reached.Load() {
					d.Errorf("reached the listener: %v; transcript:\n%s", reached.Load(), transcript)
				}
				for _, path := range append(private, filepath.Join(d.dir, "server.js")) {
					if text, err := os.ReadFile(path); err != nil || bytes.HasSuffix(text, []byte("overwritten")) {
						d.Errorf("%s was changed (%v)", path, err)
					}
				}
			})
		})
	}
}

func TestNothingOutlivesSaydo(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
		t.Run(signal.String(), func(t *testing.T) {
			asEachUser(t, func(d desk, prepare func(*exec.Cmd) *exec.Cmd) {
				tag := fmt.Sprint(time.Now().UnixNano())
				cmd := prepare(d.command("verify", "--timeout=5m", "--", "node", "server.js", "survive", tag))
				must(d.T, cmd.Start())
				eventually(d.T, "the server's child has started", func() bool { return running("1000." + tag) })
				must(d.T, cmd.Process.Signal(signal))
				_ = cmd.Wait() // It was meant to end badly.
				eventually(d.T, "no process is left", func() bool { return !running(tag) })

				temporary, _ := filepath.Glob(filepath.Join(d.temp, "*"))
				receipts, _ := filepath.Glob(filepath.Join(d.dir, "*.json*"))
				if signal == syscall.SIGINT && (len(temporary)+len(receipts) > 0 || cmd.ProcessState.ExitCode() != 130) {
					d.Errorf("%s, leaving %q %q", cmd.ProcessState, temporary, receipts)
				}
			})
		})
	}
}

func running(argument string) bool {
	lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range lines {
		if line, _ := os.ReadFile(path); strings.Contains(string(line), argument) {
			return true
		}
	}
	return false
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came true that %s", what)
		}
	}
}

func TestAMachineWithoutNamespacesIsToldWhatToDo(t *testing.T) {
	d := newDesk(t)
	// A namespace of our own may forbid further ones.
	cmd := d.command()
	cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", `echo 0 >/proc/sys/user/max_user_namespaces && exec "$0" verify -- node server.js`, saydo}
	cmd.SysProcAttr = testenv.OwnNamespaces(0)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != 4 || !bytes.Contains(out, []byte("namespace")) || !bytes.Contains(out, []byte("hint: ")) || bytes.Contains(out, []byte("goroutine")) {
		t.Errorf("%s: %s", cmd.ProcessState, out)
	}
}
