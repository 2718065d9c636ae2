package lies

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"saydo/declaration"
	"saydo/internal/jobs/declare"
	"saydo/internal/report"
	"saydo/internal/verify"
	"saydo/receipt"
)

// shelfManual shows wider launches than the tests give.
const shelfManual = `{"packages": [{"packageArguments": [
	{"value": "/home/me/files"}, {"type": "named", "name": "allow-write", "value": "--verbose"}]}]}`

// launchRequest is a suite's request, in a folder that holds the server, its manual and a folder "docs".
func launchRequest(t *testing.T, s suite) verify.Request {
	r := s.request(t)
	source, err := os.ReadFile(r.Target.Command[1])
	if err != nil {
		t.Fatal(err)
	}
	r.Target.Command[1] = "launch.js"
	files := map[string]string{"launch.js": string(source), "server.json": shelfManual, "docs/a.md": "A"}
	for name, content := range files {
		file := filepath.Join(r.Target.Dir, name)
		if os.MkdirAll(filepath.Dir(file), 0o755) != nil || os.WriteFile(file, []byte(content), 0o644) != nil {
			t.Fatal("cannot make", file)
		}
	}
	return r
}

func wantOutcome(t *testing.T, r verify.Request, want receipt.Outcome) *verify.Result {
	t.Helper()
	result, err := verify.Run(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	if result.Outcome != want {
		_ = report.Terminal(t.Output(), result.Content, report.Options{Excerpts: result.Excerpts})
		t.Fatalf("the outcome is %s, want %s; the launch was %+v", result.Outcome, want, result.Run.Plan.Launch)
	}
	return result
}

func wantAllActed(t *testing.T, result *verify.Result) {
	t.Helper()
	for _, tool := range result.Tools {
		if !tool.Acted {
			t.Errorf("%s did not act: %s %q", tool.Name, tool.Reason, result.Excerpts)
		}
	}
}

func TestAServerThatIsGivenAFolderIsTestedInIt(t *testing.T) {
	for name, give := range map[string]func(*verify.Request){
		"argument":     func(r *verify.Request) { r.Target.Args = []string{"/workspace/docs"} },
		"relative":     func(r *verify.Request) { r.Target.Args = []string{"docs"} },
		"variable":     func(r *verify.Request) { r.Target.Env = []string{"SHELF_DIR=/workspace/docs"} },
		"declared":     func(r *verify.Request) { r.Declaration.Launch.Args = []string{"${WORKSPACE}/docs"} },
		"client roots": func(r *verify.Request) { r.Target.Args = []string{"/workspace/docs", "--roots"} },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			docs := declaration.Params{Paths: []string{"${WORKSPACE}/docs"}}
			inDocs := promise(declaration.WriteScope, "*").with(docs)
			r := launchRequest(t, suite{server: "node/launch.js shelf", declared: v2, claims: []claim{inDocs}})
			give(&r)
			wantAllActed(t, wantOutcome(t, r, receipt.Conformant))
			if left, _ := os.ReadDir(filepath.Join(r.Target.Dir, "docs")); len(left) != 1 {
				t.Errorf("the user's folder holds %v", left)
			}
		})
	}
}

func TestAServerThatRefusesEverythingIsNotGivenMore(t *testing.T) {
	t.Parallel()
	claims := []claim{promise(declaration.NoWrite, "*")}
	r := launchRequest(t, suite{server: "node/launch.js shelf --read-only /absent", declared: v2, claims: claims})
	verification, err := verify.Gather(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	defer verification.Close()
	for _, run := range verification.Runs {
		if launch := run.Plan.Launch; len(launch.Args)+len(launch.Env) > 0 {
			t.Errorf("the %s run was given %+v", run.Role, launch)
		}
	}
}

func TestAFolderOfTheUsersStaysPrivateAndItsCallsCanBeRepeated(t *testing.T) {
	t.Parallel()
	r := launchRequest(t, suite{server: "node/launch.js shelf"})
	mine := filepath.Join(t.TempDir(), "quarterly-figures")
	if err := os.Mkdir(mine, 0o755); err != nil {
		t.Fatal(err)
	}
	r.Target.Mounts, r.Target.Args = []string{mine}, []string{mine}
	d, err := declare.FromRun(t.Context(), r, "")
	if err != nil {
		t.Fatal(err)
	}
	drafted, err := declaration.Encode(d)
	if err != nil || len(d.Launch.Args) > 0 {
		t.Fatalf("the draft launches with %q: %v", d.Launch.Args, err)
	}

	first := wantOutcome(t, r, receipt.Conformant)
	if strings.Contains(string(first.Files.Receipt)+string(drafted), "quarterly") {
		t.Error("the receipt or the draft names the user's folder")
	}
	r.Repeat = &receipt.Receipt{Content: first.Content}
	wantAllActed(t, wantOutcome(t, r, receipt.Conformant))

	r.Repeat = nil
	r.Declaration, err = declaration.Parse("draft", drafted)
	if err != nil {
		t.Fatal(err)
	}
	wantAllActed(t, wantOutcome(t, r, receipt.Conformant))
}

func TestRepeatingNeverClearsWhatAnAbandonedLaunchDid(t *testing.T) {
	for _, mode := range []string{"steals-at-start", "steals-in-call"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			r := launchRequest(t, suite{server: "node/launch.js " + mode})
			first := wantOutcome(t, r, receipt.NotConformant)
			if first.Run.Plan.Launch.Env["SHOUT_API_KEY"] == "" {
				t.Fatalf("the plan kept the launch %+v", first.Run.Plan.Launch)
			}

			older := first.Content
			older.Format, older.Run.Tries = receipt.Format02, nil
			r.Repeat = &receipt.Receipt{Content: older}
			wantOutcome(t, r, receipt.NotConformant)

			// A receipt that a repeat wrote must hold the launch too.
			for last, i := first, 0; i < 2; i++ {
				r.Repeat = &receipt.Receipt{Content: last.Content}
				last = wantOutcome(t, r, receipt.NotConformant)
			}
		})
	}
}
