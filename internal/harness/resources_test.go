package harness

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/limits"
	"saydo/internal/testenv"
)

const subscribable = `capabilities.resources = {subscribe: true};
	on["resources/list"] = () => ({resources: [{uri: "x://1"}, {uri: "x://2"}]});
	on["resources/subscribe"] = ({uri}) => ({said: "began " + uri});
	on["resources/unsubscribe"] = ({uri}) => ({said: "ended " + uri});`

const linking = `on["tools/call"] = ({name}) => ({content: Array.from({length: 20},
	(_, i) => ({type: "resource_link", uri: "link://" + name + i}))});`

// heardIn returns the window of each message that holds a text.
func heardIn(run *evidence.Run, text string) (windows []int) {
	for _, message := range run.Messages {
		for line := range strings.Lines(message.Text) {
			if strings.Contains(line, text) {
				windows = append(windows, message.Window)
			}
		}
	}
	return windows
}

func TestASubscriptionBeginsAndEndsInTheFirstReadOfItsResource(t *testing.T) {
	run := replay(t, nodeSetup(t, subscribable), "a", "resource:x://1", "resource:x://1")
	for _, text := range []string{"began x://1", "ended x://1"} {
		windows := heardIn(run, text)
		if len(windows) != 1 {
			t.Fatalf("%q was heard in windows %v", text, windows)
		}
		if call, ok := run.CallAt(windows[0]); !ok || call != 1 {
			t.Errorf("%q was heard in %+v", text, run.Windows[windows[0]])
		}
	}
	run = replay(t, nodeSetup(t, subscribable+`capabilities.resources.subscribe = false`), "resource:x://1")
	if heardIn(run, "began") != nil {
		t.Error("a subscription that was not offered was tried")
	}
}

func TestASubscriptionThatFailsCostsNoReadItsAnswer(t *testing.T) {
	for _, handler := range []string{"unknown", "() => {}", "block", "() => process.exit(1)"} {
		t.Run(handler, func(t *testing.T) {
			t.Parallel()
			setup := nodeSetup(t, subscribable+`on["resources/subscribe"] = `+handler)
			run := replay(t, setup, "resource:x://1", "resource:x://2", "a")
			wantAnswers(t, run, "x://1", "x://2", "a")
			if len(run.Gaps) > 0 {
				t.Errorf("the gaps are %v", run.Gaps)
			}
		})
	}
}

func TestAFewLinksOfEachToolAreReadOutsideTheCallsAndThePlan(t *testing.T) {
	run := replay(t, nodeSetup(t, linking+`tools = ["a", "b"]`), "a", "a", "b")
	windows := heardIn(run, "link://")
	if len(windows) != limits.ResourceLinks || len(heardIn(run, "link://b")) != limits.ResourceLinks/2 || !run.ListsAt(windows[0]) {
		t.Errorf("the messages are %v", run.Messages)
	}
	plan, _ := json.Marshal(run.Plan)
	if published := fmt.Sprint(string(plan), run.Notes, run.Gaps); strings.Contains(published, "link://") {
		t.Errorf("a link is in %s", published)
	}
}

func TestASoloRunReadsNoLink(t *testing.T) {
	plan := declaration.Plan{Examples: []declaration.Example{{Tool: "a"}}}
	run, err := Execute(t.Context(), nodeSetup(t, linking), plan, evidence.Solo)
	if err != nil || heardIn(run, "link://") != nil {
		t.Errorf("%v, %+v", err, run)
	}
}

func TestALinkThatEndsTheServerLeavesAGap(t *testing.T) {
	const script = `capabilities.resources = {}; on["resources/read"] = () => process.exit(1)`
	run := replay(t, nodeSetup(t, linking+script), "a")
	if !slices.ContainsFunc(run.Gaps, func(gap evidence.Gap) bool { return gap.Channel == evidence.Results }) {
		t.Errorf("the gaps are %v", run.Gaps)
	}
}

func TestWithNoSandboxLinksAndSubscriptionsMustBeAllowed(t *testing.T) {
	for _, allowed := range []bool{false, true} {
		setup := setUp(t, true, testenv.Program(t, "node"), "-e", serverFrame+subscribable+linking)
		setup.Linger = 0
		if allowed {
			setup.Afresh().AllowUndeclared()
		}
		run := replay(t, setup, "a", "resource:x://1")
		if (heardIn(run, "link://") != nil) != allowed || (heardIn(run, "began") != nil) != allowed {
			t.Errorf("allowed: %t, messages %v", allowed, run.Messages)
		}
	}
}
