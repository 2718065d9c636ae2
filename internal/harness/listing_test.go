package harness

import (
	"slices"
	"strings"
	"testing"
	"time"

	"saydo/internal/evidence"
	"saydo/internal/testenv"
	"saydo/receipt"
)

func surfaceNames(run *evidence.Run) (names []string) {
	for _, surface := range run.Surfaces() {
		names = append(names, surface.Name)
	}
	return names
}

func TestAServerWithNoToolsStartsAndIsRead(t *testing.T) {
	for name, toolsList := range map[string]string{"refuses": "unknown", "exits": "() => process.exit(1)"} {
		t.Run(name, func(t *testing.T) {
			run := replay(t, nodeSetup(t, `capabilities = {resources: {}};
				on["resources/list"] = () => ({resources: [{uri: "x://1"}]});
				on["tools/list"] = `+toolsList), "resource:x://1")
			wantAnswers(t, run, "x://1")
		})
	}
}

func TestSurfacesThatAreNotAdvertisedAreFound(t *testing.T) {
	run := replay(t, nodeSetup(t, `tools = ["prompt:p"];
		on["prompts/list"] = () => ({prompts: [{name: "p", arguments: [{name: "who"}]}]});
		on["prompts/get"] = () => ({messages: [{content: {text: "the prompt"}}]});
		on["completion/complete"] = () => ({completion: {values: []}});`), "prompt:p", "prompt:p (2)")
	if got := surfaceNames(run); !slices.Equal(got, []string{"prompt:p", "prompt:p (2)", "prompt-completion:p"}) {
		t.Errorf("the surfaces are %q", got)
	}
	wantAnswers(t, run, "prompt:p", "the prompt")
}

func TestWithNoSandboxNoCompletionIsTriedUnasked(t *testing.T) {
	const script = `on["prompts/list"] = () => ({prompts: [{name: "p", arguments: [{name: "who"}]}]});
		on["completion/complete"] = () => { tools.push("tried"); return {completion: {values: []}} };`
	setup := setUp(t, true, testenv.Program(t, "node"), "-e", serverFrame+script)
	setup.Linger = 0
	if got := surfaceNames(replay(t, setup)); !slices.Equal(got, []string{"a", "prompt:p"}) {
		t.Errorf("the surfaces are %q", got)
	}
}

func TestAListThatFailsCostsNoToolItsAnswer(t *testing.T) {
	const advertise = `capabilities.resources = {}; on["resources/list"] = `
	for name, test := range map[string]struct {
		script         string
		gap, discarded bool
	}{
		"not found":           {advertise + `unknown`, false, false},
		"an error":            {advertise + `() => { throw -32603 }`, true, false},
		"an error at first":   {`let n = 0;` + advertise + `() => { if (!n++) throw -32603; return {} }`, false, false},
		"an exit":             {advertise + `() => process.exit(1)`, true, true},
		"a hang":              {advertise + `block`, true, true},
		"a later hang":        {`let n = 0;` + advertise + `() => n++ ? block() : {}`, false, false},
		"unadvertised, mute":  {`unknown = () => {}`, false, false},
		"unadvertised, fatal": {`unknown = () => process.exit(1)`, false, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const notifying = `; on["tools/call"] = () => (notify("resources"), say("a"))`
			run := replay(t, nodeSetup(t, test.script+notifying), "a", "a")
			wantAnswers(t, run, "a", "a")
			gap := slices.ContainsFunc(run.Gaps, func(gap evidence.Gap) bool {
				return gap.Channel == evidence.Results && !strings.Contains(gap.Reason, "private words")
			})
			if gap != test.gap || (run.Discarded != nil) != test.discarded {
				t.Errorf("gaps %v, discarded: %t", run.Gaps, run.Discarded != nil)
			}
		})
	}
}

func TestToolsAreCalledOnlyWhileTheyAreListed(t *testing.T) {
	run := replay(t, nodeSetup(t, `on["tools/call"] = ({name}) => {
		if (name == "a") { tools = ["b"]; notify("tools") }
		if (name == "b") tools = ["b", "quiet"];
		return say(name) }`), "a", "b", "quiet", "a")
	wantAnswers(t, run, "a", "b", "quiet", "not-sent")
	if l := run.Listings; !l[0].First || l[1].First || !l[1].Announced || l[2].Announced {
		t.Errorf("the listings are %+v", l)
	}
	if run.CallsBefore("b") != 1 || run.CallsBefore("quiet") != 2 {
		t.Errorf("they appeared after %d and %d calls", run.CallsBefore("b"), run.CallsBefore("quiet"))
	}
}

func TestANoticeCountsWhetherItComesJustBeforeItsChangeOrJustAfter(t *testing.T) {
	for name, work := range map[string]string{
		"before": `if (n++) tools = ["a", "b"]; else notify("tools")`,
		"after":  `if (n++) notify("tools"); else { tools = ["a", "b"]; notify("prompts") }`,
	} {
		run := replay(t, nodeSetup(t, `let n = 0; on["tools/call"] = () => { `+work+`; return say("a") }`), "a", "a")
		changed := slices.IndexFunc(run.Listings, func(l evidence.Listing) bool { return len(l.Tools) == 2 })
		if changed < 0 || !run.Listings[changed].Announced {
			t.Errorf("%s: the listings are %+v", name, run.Listings)
		}
	}
}

func TestWhatAListingDoesFallsToNoCall(t *testing.T) {
	run := replay(t, nodeSetup(t, `let n = 0;
		on["tools/call"] = () => (notify("resources"), say("a"));
		on["resources/list"] = () => (require("fs").writeFileSync("/tmp/listed" + n++, ""), {});`), "a")
	listings := 0
	for _, e := range run.Files {
		if strings.HasPrefix(e.Path, "/tmp/listed") {
			listings++
			if window := run.Windows[e.Window]; window.Phase != receipt.Starting && !run.ListsAt(e.Window) {
				t.Errorf("%s was written in %+v", e.Path, window)
			}
		}
	}
	if listings != 3 {
		t.Errorf("%d listings wrote, want one at the start, one for the notice and one at the end", listings)
	}
}

func TestAToolThatATimerAddsIsWaitedFor(t *testing.T) {
	setup := nodeSetup(t, `on["tools/call"] = ({name}) => (after(400).then(() => tools = ["a", "b"]), say(name))`)
	setup.Linger = 2 * time.Second
	wantAnswers(t, replay(t, setup, "a", "b"), "a", "b")
}

func TestAReplayReadsTheResourceThatStandsForOneWithAnotherID(t *testing.T) {
	run := replay(t, nodeSetup(t, `const uris = ["x://fixed/one", "x://other/f00", "x://made/b4r", "y://z/z"];
		on["resources/list"] = () => ({resources: uris.map(uri => ({uri}))});`),
		"resource:x://made/1d", "resource:x://fixed/one", "resource:x://made/1d", "resource:w://gone/1")
	wantAnswers(t, run, "x://made/b4r", "x://fixed/one", "x://made/b4r", "not-sent")
}

func TestAToolThatTakesAPromptsNameLeavesAGap(t *testing.T) {
	run := replay(t, nodeSetup(t, `on["prompts/list"] = () => ({prompts: [{name: "p"}]});
		on["tools/call"] = () => (tools = ["a", "prompt:p"], say("a"))`), "a")
	if got := surfaceNames(run); len(run.Gaps) != 1 || !slices.Equal(got, []string{"a", "prompt:p", "prompt:p (2)"}) {
		t.Errorf("the surfaces are %q, and the gaps %v", got, run.Gaps)
	}
}
