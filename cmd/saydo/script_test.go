package main

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"saydo/internal/home"
	"saydo/internal/registry"
	"saydo/internal/registry/web"
	"saydo/internal/sandbox"
	"saydo/internal/testenv"
	"saydo/internal/testenv/browsertest"
)

func TestMain(m *testing.M) {
	testscript.Main(withBrowser{m}, map[string]func(){"saydo": main})
}

// withBrowser stops the browser after the tests, since testscript exits without returning.
type withBrowser struct{ *testing.M }

func (m withBrowser) Run() int {
	defer browsertest.Stop()
	return m.M.Run()
}

// TestScripts runs every testdata/*.txtar, each with a SAYDO_HOME of its own and
// with $ROOT set to the repository. Beyond testscript's own, a script has:
//
//	[sandbox]                  this machine can contain a server; in CI, it must
//	exits N PROGRAM ARGS...    run a program, which must exit with status N
//	replace FILE OLD NEW       change the first OLD in a file
//	capture NAME REGEXP        set a variable to the first group of a match in the last output
//	serve HOME                 serve the registry of a SAYDO_HOME until the script ends, at $REGISTRY
func TestScripts(t *testing.T) {
	contained := sync.OnceValue(sandbox.Available)
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("SAYDO_HOME", filepath.Join(env.WorkDir, ".saydo"))
			env.Setenv("ROOT", testenv.Root())
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "sandbox" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			if os.Getenv("CI") == "true" {
				return true, contained()
			}
			return contained() == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":   scriptExits,
			"replace": scriptReplace,
			"capture": scriptCapture,
			"serve":   scriptServe,
		},
	})
}

func scriptExits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits N PROGRAM ARGS...")
	}
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func scriptReplace(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 {
		ts.Fatalf("usage: replace FILE OLD NEW")
	}
	before, after, found := strings.Cut(ts.ReadFile(args[0]), args[1])
	if !found {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(before+args[2]+after), 0o644))
}

func scriptCapture(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: capture NAME REGEXP")
	}
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if len(match) < 2 {
		ts.Fatalf("the output has no match for %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}

func scriptServe(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: serve HOME")
	}
	folders := home.Folders{Data: args[0]}
	log, err := registry.Open(context.Background(), folders)
	ts.Check(err)
	site := web.Site{Registry: log, Trusted: folders.Trusted, Now: time.Now, Failed: func(error) {}}
	server := httptest.NewServer(site.Handler())
	ts.Defer(func() {
		server.Close()
		log.Close()
	})
	ts.Setenv("REGISTRY", server.URL)
}
