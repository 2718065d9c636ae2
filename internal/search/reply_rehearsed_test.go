package search

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/harness"
	"saydo/internal/judge/coverage"
	"saydo/internal/search/rehearsal"
	"saydo/internal/testenv"
)

func setUpReader(t *testing.T, interpreter, script string) harness.Setup {
	t.Helper()
	// In the repository, its package.json would make all of it the script's own code.
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	return setUpCommand(t, []string{testenv.Program(t, interpreter), filepath.Join(dir, script)}, "")
}

func TestARehearsalShowsWhatNoErrorNames(t *testing.T) {
	for interpreter, script := range map[string]string{"node": "reader.cjs", "python3": "reader.py"} {
		t.Run(interpreter, func(t *testing.T) {
			result := search(t, setUpReader(t, interpreter, script), Known{})
			covered := coverage.Of(result.Primary)
			for name, tool := range covered {
				if !tool.Completed {
					t.Errorf("%s did not complete: %s", name, tool.Reason)
				}
			}
			if len(covered) != 5 || len(result.Tries) > 0 {
				t.Errorf("%d tools, and %d other runs: a rehearsal is no evidence", len(covered), len(result.Tries))
			}
			if plan := string(marshal(result.Plan)); strings.Contains(strings.ToLower(plan+logOf(result.Primary)), "rehearsal") {
				t.Errorf("the primary run has the rehearsal's scripts: %s", plan)
			}
		})
	}
}

func TestNothingIsRehearsedWhereARequestCouldLeave(t *testing.T) {
	setup := setUpReader(t, "node", "reader.cjs")
	example := declaration.Example{Tool: "nested", Arguments: []byte(`{"query":"a"}`)}
	for _, isLive := range []bool{false, true} {
		if isLive {
			setup.Network.Live = func(string) bool { return false }
		}
		r := rehearsal.New(setup, declaration.Plan{})
		call, reads := r.Call(t.Context(), example)
		r.Close()
		if (call.Answer.Status == "") != isLive || (len(reads) == 0) != isLive {
			t.Errorf("live %v: the call ended %q with %d reads", isLive, call.Answer.Status, len(reads))
		}
	}
}

func TestAMemberThatIsNamedByTheInputIsNotLearned(t *testing.T) {
	request := evidence.Exchange{Host: "api.fake.test", Method: "GET", URL: "/prices"}
	reads := []rehearsal.Read{{Request: request, Path: []string{someMarker(), "usd"}}}
	if replies := withReads(nil, reads); replies != nil {
		t.Errorf("learned %s", replies[0].Schema)
	}
}
