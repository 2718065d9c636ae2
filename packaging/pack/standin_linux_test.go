package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"saydo/internal/testenv"
)

// packerVariable makes the test's own program the packer.
const packerVariable = "SAYDO_TEST_IS_THE_PACKER"

func TestMain(m *testing.M) {
	if os.Getenv(packerVariable) != "" {
		main()
		return
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A user has an empty folder, which is also their home.
type user struct {
	t   *testing.T
	dir string
	env []string
}

func newUser(t *testing.T, env ...string) *user {
	dir := t.TempDir()
	return &user{t, dir, append([]string{
		"HOME=" + dir, "PATH=" + os.Getenv("PATH"), "PYENV_ROOT=" + os.Getenv("PYENV_ROOT"),
		"npm_config_offline=true", "npm_config_audit=false", "npm_config_update_notifier=false",
		"PIP_NO_INDEX=1", "PIP_DISABLE_PIP_VERSION_CHECK=1", "UV_OFFLINE=1",
	}, env...)}
}

// sh runs commands that must succeed, under Ubuntu's umask, and returns all that they print.
func (u *user) sh(script string) string {
	u.t.Helper()
	cmd := exec.CommandContext(u.t.Context(), testenv.Program(u.t, "sh"), "-ec", "umask 002\n"+script)
	cmd.Dir, cmd.Env = u.dir, u.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		u.t.Fatalf("%s: %v: %s", script, err, out)
	}
	return string(out)
}

func (u *user) expect(script string, wanted ...string) {
	u.t.Helper()
	out := u.sh(script)
	for _, want := range wanted {
		if !strings.Contains(out, want) {
			u.t.Errorf("%s: no %q in %s", script, want, out)
		}
	}
}

// standInGo runs the packer, and builds for each program a script that prints its name and platform.
const standInGo = `#!/bin/sh
case "$1 $2" in
"run ./packaging/pack") shift 2; ` + packerVariable + `=1 exec "$PACKER" "$@" ;;
"run ./cmd/saydo") echo "$@" ;;
build*)
  while [ "$1" != -o ]; do shift; done
  out=$2; shift 2
  for program; do
    file=$out${program##*/}
    [ "$GOOS" = windows ] && file=$file.exe
    printf '#!/bin/sh\necho %s for %s\n' "${program##*/}" "$GOOS/$GOARCH" >"$file"
    chmod +x "$file"
  done ;;
*) exit 1 ;;
esac
`

// userWithStandIns has a clone in repo/ that holds all of the packaging, and a Go that compiles nothing.
func userWithStandIns(t *testing.T) *user {
	// The scripts are written first. A child of another test would hold one open, and it could then not be run.
	defer t.Parallel()
	tools := t.TempDir()
	must(t, os.WriteFile(filepath.Join(tools, "go"), []byte(standInGo), 0o755))
	self, err := os.Executable()
	must(t, err)
	u := newUser(t, "PACKER="+self, "PATH="+tools+":"+os.Getenv("PATH"))
	must(t, os.MkdirAll(filepath.Join(u.dir, "repo", "packaging"), 0o755))
	for _, name := range []string{".gitignore", "LICENSE", "package.json", "pyproject.toml", "packaging/backend.py", "packaging/build"} {
		content, err := os.ReadFile(filepath.Join(testenv.Root(), name))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(u.dir, "repo", name), content, 0o755))
	}
	return u
}
