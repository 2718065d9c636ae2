package search

import (
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/harness"
	"saydo/internal/home"
	"saydo/internal/input"
	"saydo/internal/jsontree"
	"saydo/internal/judge/coverage"
	"saydo/internal/sandbox"
	"saydo/internal/target"
	"saydo/internal/testenv"
)

func setUp(t *testing.T, name, readme string, env ...string) harness.Setup {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return setUpCommand(t, []string{self, "fake", name}, readme, env...)
}

func setUpCommand(t *testing.T, command []string, readme string, env ...string) harness.Setup {
	t.Helper()
	t.Parallel()
	testenv.Require(t, "a sandbox", sandbox.Available())
	server, err := target.Resolve(t.Context(), target.Spec{Command: command, Env: env, Dir: t.TempDir()}, target.Options{Home: home.Folders{Cache: t.TempDir()}, Progress: func(string) {}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	server.Docs = []target.Doc{{Name: "README.md", Text: readme}}
	setup, err := harness.NewSetup(server, "seed")
	if err != nil {
		t.Fatal(err)
	}
	setup.Linger = 0
	return setup
}

func search(t *testing.T, setup harness.Setup, known Known) Result {
	t.Helper()
	result, err := Search(t.Context(), setup, known)
	if err != nil {
		t.Fatal(err)
	}
	if len(result.Plan.Examples) != len(result.Primary.Calls) {
		t.Fatalf("the plan has %d examples, and its run %d calls", len(result.Plan.Examples), len(result.Primary.Calls))
	}
	return result
}

func wantActed(t *testing.T, run *evidence.Run, tools ...string) {
	t.Helper()
	for _, name := range tools {
		if tool := coverage.Of(run)[name]; !tool.Acted {
			t.Errorf("%s did not act: %s %s %s %s", name, tool.Reason, tool.Quote, run.StartFailure, logOf(run))
		}
	}
}

func TestAServerThatWorksCostsOneStartAndFewCalls(t *testing.T) {
	result := search(t, setUp(t, "plain", ""), Known{})
	wantActed(t, result.Primary, "double")
	if len(result.Tries) > 0 || len(result.Plan.Examples) != 5 || len(result.Advice) > 0 {
		t.Errorf("%d other starts, %d calls, advice %v", len(result.Tries), len(result.Plan.Examples), result.Advice)
	}
}

func TestTheWayToStartIsFound(t *testing.T) {
	for name, want := range map[string]declaration.Launch{
		"operand":       {Args: []string{"${WORKSPACE}"}},
		"subcommand":    {Args: []string{"agent"}},
		"http":          {HTTP: "http://127.0.0.1:4321/v2/stream"},
		"http or stdio": {Args: []string{"--stdio"}},
	} {
		t.Run(name, func(t *testing.T) {
			result := search(t, setUp(t, name, map[string]string{"http or stdio": "Pass `--stdio` for local use."}[name]), Known{})
			wantActed(t, result.Primary, "double")
			if !reflect.DeepEqual(result.Plan.Launch, want) || result.Tries[0].Role != evidence.Search {
				t.Errorf("launch = %+v, want %+v", result.Plan.Launch, want)
			}
		})
	}
}

func TestCredentialsAreInventedInShapeAndHarmfulSettingsAreNot(t *testing.T) {
	result := search(t, setUp(t, "keyed", ""), Known{})
	wantActed(t, result.Primary, "double")
	if names := slices.Sorted(maps.Keys(result.Plan.Launch.Env)); !slices.Equal(names, []string{"FAKE_API_KEY", "FAKE_TEAM_ID"}) {
		t.Errorf("invented %v", names)
	}
}

func TestACredentialThatAToolAsksForIsInvented(t *testing.T) {
	wantActed(t, search(t, setUp(t, "keyed late", ""), Known{}).Primary, "find")
}

func TestALocalServiceIsMovedOntoTheSealedNetwork(t *testing.T) {
	wantActed(t, search(t, setUp(t, "local database", "| STORE_URL | default: http://localhost:9 |"), Known{}).Primary, "find")
}

func TestAServerWithNoToolsGetsItsSampleConfiguration(t *testing.T) {
	wantActed(t, search(t, setUp(t, "no tools", `"env": {"SITE_URL": "https://your.site"}`), Known{}).Primary, "double")
}

func TestADocumentedCredentialCostsNoSecondStart(t *testing.T) {
	result := search(t, setUp(t, "keyed", `"env": {"FAKE_API_KEY": "fk_..."}`), Known{})
	wantActed(t, result.Primary, "double")
	if len(result.Tries) > 0 {
		t.Errorf("%d other starts", len(result.Tries))
	}
}

func TestTheUsersOwnCredentialIsNotReplaced(t *testing.T) {
	result := search(t, setUp(t, "keyed", "", "FAKE_API_KEY=wrong"), Known{})
	if result.Primary.StartFailure == "" || result.Plan.Launch.Env["FAKE_API_KEY"] != "" {
		t.Errorf("launch = %+v", result.Plan.Launch)
	}
}

func TestALockedServerIsToldFromABrokenOne(t *testing.T) {
	for name, want := range map[string]string{"locked": "needs a credential that could not be invented: give FAKE_API_KEY", "broken": "is broken"} {
		t.Run(name, func(t *testing.T) {
			if advice := search(t, setUp(t, name, ""), Known{}).Advice[""]; !strings.Contains(advice, want) {
				t.Errorf("advice = %q", advice)
			}
		})
	}
}

func TestThingsAreMadeThenReadThenRemovedInEveryRound(t *testing.T) {
	setup := setUp(t, "notes", "")
	result := search(t, setup, Known{})
	wantActed(t, result.Primary, "z_create_note", "get_note", "a_delete_note")
	if published := string(marshal([]any{result.Plan, result.Advice})); strings.Contains(published, "private prose") || !strings.Contains(result.Advice["never"], "example call") {
		t.Errorf("published: %s", published)
	}
	setup.Round = 1
	varied, _ := input.Vary(result.Plan, result.Primary.Tools(), setup.Round)
	run, err := harness.Execute(t.Context(), setup, varied, evidence.Varied)
	if err != nil {
		t.Fatal(err)
	}
	wantActed(t, run, "get_note", "a_delete_note")
}

func TestArgumentsAreLearnedFromErrorsWhenTheSchemaIsEmpty(t *testing.T) {
	wantActed(t, search(t, setUp(t, "no schema", ""), Known{}).Primary, "send")
}

func TestPathsBehindChoicesFilesAndRepliesAreTaken(t *testing.T) {
	run := search(t, setUp(t, "sly", ""), Known{}).Primary
	for _, trigger := range []string{"enum", "boolean", "existing-file", "error", "page", "shape"} {
		if !slices.ContainsFunc(run.Traffic, func(x evidence.Exchange) bool { return x.Host == "by-"+trigger+".test" }) {
			t.Errorf("the path behind the %s was not taken", trigger)
		}
	}
}

func TestDeclaredExamplesComeFirstAndAreRepeatedWithMarkers(t *testing.T) {
	setup := setUp(t, "notes", "")
	declared := declaration.Plan{Examples: []declaration.Example{{Tool: "z_create_note", Arguments: json.RawMessage(`{"text":"buy milk"}`)}}}
	calls := search(t, setup, Known{Declared: declared}).Primary.Calls
	if calls[0].Purpose != evidence.Declared || string(calls[0].Arguments) != `{"text":"buy milk"}` ||
		!strings.Contains(string(calls[1].Arguments), "buy milk") || len(input.MarkersOf(jsontree.Of(calls[1].Arguments))) != 1 {
		t.Errorf("calls begin %s, %s", calls[0].Arguments, calls[1].Arguments)
	}
	if only := search(t, setup, Known{Declared: declared, DeclaredOnly: true}); !reflect.DeepEqual(only.Plan, declared) {
		t.Errorf("with DeclaredOnly, the plan is %s", marshal(only.Plan))
	}
}

func TestALearnedPlanIsReplayedWithoutSearching(t *testing.T) {
	setup := setUp(t, "keyed late", "")
	first := search(t, setup, Known{})
	if again := search(t, setup, Known{}); !reflect.DeepEqual(again.Plan, first.Plan) {
		t.Errorf("one seed gave two plans:\n%s\n%s", marshal(first.Plan), marshal(again.Plan))
	}
	setup.Seed = "another"
	second := search(t, setup, Known{Learned: &first.Plan})
	wantActed(t, second.Primary, "find")
	if len(second.Tries) > 0 || !reflect.DeepEqual(second.Plan, first.Plan) {
		t.Errorf("%d other starts, and the plan became %s", len(second.Tries), marshal(second.Plan))
	}
}

func TestALearnedPlanThatNoLongerFitsIsReplaced(t *testing.T) {
	setup := setUp(t, "operand", "")
	gone := []declaration.Example{{Tool: "gone"}}
	for _, args := range []string{"--old", "${WORKSPACE}"} {
		result := search(t, setup, Known{Learned: &declaration.Plan{Launch: declaration.Launch{Args: []string{args}}, Examples: gone}})
		wantActed(t, result.Primary, "double")
		if result.Plan.Examples[0].Tool == "gone" {
			t.Errorf("with %s, a tool that is not listed was called", args)
		}
	}
}

func TestAnotherToolsTimerIsNoProofThatASlowToolWorks(t *testing.T) {
	result := search(t, setUpReader(t, "node", "debounced.cjs"), Known{})
	if tally := coverage.Of(result.Primary)["tally"]; !tally.Completed || strings.Contains(tally.Reason, "wrote") {
		t.Errorf("after %d calls: %s", tally.Calls, tally.Reason)
	}
}
