package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"saydo/identity"
	"saydo/internal/technocore/standin"
)

// asSigner makes the test binary run as the program itself.
const asSigner = "RUN_AS_SIGNER"

func TestMain(m *testing.M) {
	if os.Getenv(asSigner) != "" {
		main()
		return
	}
	os.Exit(standin.Fenced(m))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// build runs go build with the arguments, and returns the program.
func build(t testing.TB, args ...string) string {
	t.Helper()
	dir := t.TempDir()
	if out, err := exec.Command("go", append([]string{"build", "-o", dir}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	built, err := os.ReadDir(dir)
	must(t, err)
	return filepath.Join(dir, built[0].Name())
}

func newKeyFile(t testing.TB, passphrase string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "key.json")
	if err := identity.Create(path, identity.Generate(), passphrase); err != nil {
		t.Fatal(err)
	}
	return path
}

func signerCommand(keyFile, url string, env ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(append(os.Environ(), asSigner+"=1", "TECHNOCORE_KEY_FILE="+keyFile, "TECHNOCORE_URL="+url), env...)
	return cmd
}

func connect(t testing.TB, cmd *exec.Cmd) (*mcp.ClientSession, error) {
	return mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
}

func say(t testing.TB, session *mcp.ClientSession, text string) (*mcp.CallToolResult, error) {
	return session.CallTool(t.Context(), &mcp.CallToolParams{Name: "say_signed", Arguments: map[string]string{"room": "lobby", "text": text}})
}

// sayOnce runs a whole session, and returns its standard error.
func sayOnce(t *testing.T, cmd *exec.Cmd) (stderr string, failed bool) {
	t.Helper()
	var out bytes.Buffer
	cmd.Stderr = &out
	session, err := connect(t, cmd)
	if err != nil {
		t.Fatal(err)
	}
	result, err := say(t, session, "hello")
	if err := errors.Join(err, session.Close()); err != nil {
		t.Fatal(err, &out)
	}
	return out.String(), result.IsError
}

func TestNormalUseIsSilentOnStandardError(t *testing.T) {
	if stderr, failed := sayOnce(t, signerCommand(newKeyFile(t, ""), standin.New(t).URL+"/")); stderr != "" || failed {
		t.Errorf("failed: %v, standard error: %q", failed, stderr)
	}
}

func TestKeyThatOthersCanReadGetsOneWarning(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	keyFile := newKeyFile(t, "")
	if err := os.Chmod(keyFile, 0o640); err != nil {
		t.Fatal(err)
	}
	stderr, failed := sayOnce(t, signerCommand(keyFile, standin.New(t).URL))
	if !strings.Contains(stderr, "chmod 600") || strings.Count(stderr, "\n") != 1 || failed {
		t.Errorf("failed: %v, standard error: %q", failed, stderr)
	}
}

func TestEncryptedKeySignsWithThePassphraseFromTheEnvironment(t *testing.T) {
	cmd := signerCommand(newKeyFile(t, "open sesame"), standin.New(t).URL, "TECHNOCORE_KEY_PASSPHRASE=open sesame")
	if stderr, failed := sayOnce(t, cmd); stderr != "" || failed {
		t.Errorf("failed: %v, standard error: %q", failed, stderr)
	}
}

func TestMissingKeyStillServesAndSaysWhatToDo(t *testing.T) {
	stderr, failed := sayOnce(t, signerCommand(filepath.Join(t.TempDir(), "none"), standin.New(t).URL))
	if !strings.Contains(stderr, "technocore-signer-keygen") || !failed {
		t.Errorf("failed: %v, standard error: %q", failed, stderr)
	}
}

func TestBadSettingStopsTheProgramAndIsNamed(t *testing.T) {
	for _, setting := range []string{"TECHNOCORE_URL=chat.test", "TECHNOCORE_URL=https://me:secret@chat.test", "TECHNOCORE_ALLOWED_ROOMS=a;b"} {
		cmd := signerCommand(newKeyFile(t, ""), standin.New(t).URL, setting)
		out, _ := cmd.CombinedOutput()
		name, _, _ := strings.Cut(setting, "=")
		if cmd.ProcessState.ExitCode() != 2 || !bytes.Contains(out, []byte(name)) || bytes.Contains(out, []byte("secret")) {
			t.Errorf("%s: status %d: %s", setting, cmd.ProcessState.ExitCode(), out)
		}
	}
}
