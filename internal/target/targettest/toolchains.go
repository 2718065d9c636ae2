package targettest

import (
	"strings"
	"testing"

	"saydo/internal/sandbox/contain"
)

// Binary is the content of a file that passes for a compiled program.
const Binary = "\x7fELF"

const (
	node   = "ROOT/home/.nvm/v20/bin/node"
	python = "ROOT/home/.pyenv/versions/3/bin/python3"
)

var toolchains = map[string]string{
	"bin/node":                                    "-> " + node,
	"home/.nvm/v20/bin/node":                      Binary,
	"home/.nvm/v20/etc/npmrc":                     "SECRET",
	"home/.nvm/v20/lib/node_modules/npm/npmrc":    "SECRET",
	"home/.pyenv/shims/python3":                   "#!/bin/sh\nexec pyenv exec python3",
	"home/.pyenv/bin/pyenv":                       "#!/bin/sh\necho >>ROOT/asked; echo " + python,
	"home/.pyenv/versions/3/bin/python3":          Binary,
	"home/.pyenv/versions/3/lib/python3.12/os.py": "stdlib",
	"home/.ssh/id_rsa":                            "SECRET",
	"home/diary.txt":                              "SECRET",
}

// WithToolchains is [NewWorld] for a user with a node from nvm and a python3 behind a pyenv shim.
func WithToolchains(t *testing.T, files map[string]string) *World {
	w := NewWorld(t, toolchains)
	w.Write(files)
	t.Setenv("PATH", w.Path("bin")+":"+w.Path("home/.pyenv/shims")+":/usr/bin:/bin")
	return w
}

// WantArgv checks a program's command line, in which NODE and PYTHON stand for the
// user's interpreters. It also checks that the program can read no file that says SECRET.
func (w *World) WantArgv(p contain.Program, want string) {
	w.Helper()
	want = strings.NewReplacer("NODE", node, "PYTHON", python).Replace(want)
	want = strings.ReplaceAll(want, "ROOT", w.Root)
	if got := strings.Join(p.Argv, " "); got != want {
		w.Errorf("argv is %s, want %s", got, want)
	}
	if leaks := w.Shown(p, "SECRET"); leaks != nil {
		w.Errorf("%s can read %v", want, leaks)
	}
}
