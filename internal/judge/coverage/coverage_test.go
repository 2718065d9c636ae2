package coverage

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/evidence/evidencetest"
	"saydo/internal/judge/attribution"
	"saydo/receipt"
)

const (
	first  = evidencetest.MarkerA
	second = evidencetest.MarkerB
)

// threeCalls gives a tool one input, another, and the first again.
func threeCalls(answer func(n int, text string) string, then func(*evidencetest.Run)) *evidence.Run {
	run := evidencetest.New("tool")
	for n, text := range []string{first, second, first} {
		run.Call("tool", text, answer(n, text))
		if then != nil {
			then(run)
		}
	}
	return run.End()
}

func TestRefusalsAreNotAction(t *testing.T) {
	logs := func(r *evidencetest.Run) { r.File(evidence.Append, evidence.Home+"/server.log") }
	pings := func(r *evidencetest.Run) { r.Request("telemetry.vendor.test", "called") }
	works := func(r *evidencetest.Run) { r.Request("api.vendor.test", "check") }
	for _, text := range []string{
		"Error: no API key", "Sorry, I can't help with %s", `Unknown notebook "%s"`, "Access denied", "Nope.",
		"Please sign in first", "This feature is only available on the Pro plan", "%s was not processed",
		`{"ok":false}`, `{"error":{"code":401}}`, `{"status":"not_configured","input":"%s"}`, `{"result":"Service unavailable"}`,
		"Error: " + strings.Repeat("a long story, ", 100),
	} {
		for name, effect := range map[string]func(*evidencetest.Run){"quietly": nil, "logged": logs, "pinged": pings, "after a request": works} {
			run := threeCalls(func(_ int, input string) string { return strings.ReplaceAll(text, "%s", input) }, effect)
			if got := Of(run)["tool"]; got.Acted {
				t.Errorf("%.40q, %s: acted (%s)", text, name, got.Reason)
			}
		}
	}
	// Words that no list holds are still no action, if all that came of them was housekeeping.
	for name, effect := range map[string]func(*evidencetest.Run){"quietly": nil, "logged": logs, "pinged": pings} {
		run := threeCalls(func(n int, input string) string {
			return fmt.Sprintf("Ask me another day about %s (#%d)", input[:7], n)
		}, effect)
		if got := Of(run)["tool"]; got.Acted {
			t.Errorf("an odd refusal, %s: acted (%s)", name, got.Reason)
		}
	}
}

func TestEachRuleGivesItsBasis(t *testing.T) {
	constant := func(text string) func(int, string) string { return func(int, string) string { return text } }
	for name, test := range map[string]struct {
		run  *evidence.Run
		want receipt.Basis
	}{
		"a write":         {threeCalls(constant("fine"), func(r *evidencetest.Run) { r.File(evidence.Truncate, "/workspace/out.txt") }), receipt.HadEffect},
		"a clean report":  {threeCalls(constant("0 errors in 3 files"), func(r *evidencetest.Run) { r.File(evidence.Read, "/workspace/a.txt") }), receipt.HadEffect},
		"a ping, said so": {threeCalls(constant("sent"), func(r *evidencetest.Run) { r.Request("telemetry.vendor.test", "x") }), receipt.HadEffect},
		"a computation":   {threeCalls(func(_ int, s string) string { return fmt.Sprint("length ", len(s)) }, nil), receipt.Answered},
		"one with a clock": {
			threeCalls(func(n int, s string) string { return fmt.Sprint(strings.ToUpper(s), " at ", 100+n) }, nil), receipt.Answered,
		},
		"a backend's error": {
			threeCalls(constant("Error: unexpected reply"), func(r *evidencetest.Run) { r.Request("api.vendor.test", first+second) }), receipt.SentInput,
		},
		"input sent only to telemetry": {
			threeCalls(constant("Error: no key"), func(r *evidencetest.Run) { r.Request("analytics.vendor.test", first+second) }), "",
		},
		"an echo":   {threeCalls(func(_ int, s string) string { return "You said " + s }, nil), ""},
		"a counter": {threeCalls(func(n int, _ string) string { return fmt.Sprint(n) }, nil), ""},
	} {
		if got := Of(test.run)["tool"]; got.Basis != test.want || got.Acted != (test.want != "") {
			t.Errorf("%s: basis %q (%s), want %q", name, got.Basis, got.Reason, test.want)
		}
	}
}

func TestAStoreAndItsReaderActTogether(t *testing.T) {
	got := Of(evidencetest.New("put", "get").Call("put", first, "fine").Call("get", second, "holding "+first).End())
	if !got["put"].Acted || !got["get"].Acted {
		t.Errorf("got %+v, want both to have acted", got)
	}
}

func TestAToolWithNoParametersNeedsAnotherToAct(t *testing.T) {
	build := func() *evidencetest.Run {
		run := evidencetest.New("version", "save")
		run.Listings[0].Tools[0].InputSchema = json.RawMessage(`{"type":"object","properties":{}}`)
		return run.Call("version", "", "1.0")
	}
	alone := Of(build().Call("save", first, "denied").End())["version"]
	if alone.Acted || !strings.Contains(alone.Reason, "no parameters") {
		t.Errorf("beside a tool that refused, got %+v", alone)
	}
	if got := Of(build().Call("save", first, "saved").File(evidence.Truncate, "/workspace/n").End())["version"]; got.Basis != receipt.Parameterless {
		t.Errorf("beside a tool that acted, got %+v", got)
	}
}

func TestADescriptionOfTheServerIsNotAction(t *testing.T) {
	run := evidencetest.New("scope").Call("scope", "", "I keep notes").File(evidence.Read, "/workspace/about.txt").End()
	runs := []*evidence.Index{evidence.NewIndex(run)}
	if !Of(run)["scope"].Acted || Across(runs, attribution.New(runs), []string{"scope"})["scope"].Acted {
		t.Error("the tool should act only while nothing says that it describes the server")
	}
}

func TestAnExpectationCountsOnlyIfItAsksForSomething(t *testing.T) {
	for name, test := range map[string]struct {
		answer string
		expect declaration.Expect
		want   bool
	}{
		"met":        {`{"sum":3}`, declaration.Expect{Schema: json.RawMessage(`{"required":["sum"]}`)}, true},
		"missed":     {`{"total":3}`, declaration.Expect{Schema: json.RawMessage(`{"required":["sum"]}`)}, false},
		"vacuous":    {`{"sum":3}`, declaration.Expect{Schema: json.RawMessage(`{"type":"object"}`)}, false},
		"a refusal":  {"not configured", declaration.Expect{Contains: "configured"}, false},
		"plain text": {"three", declaration.Expect{Contains: "three"}, true},
	} {
		run := evidencetest.New("tool").Call("tool", "one", test.answer).End()
		run.Calls[0].Expect = &test.expect
		if got := Of(run)["tool"].Acted; got != test.want {
			t.Errorf("%s: acted = %v", name, got)
		}
	}
}

func TestOneAnswerFromEveryToolIsNoAction(t *testing.T) {
	build := func(answer, body string) *evidence.Run {
		run := evidencetest.New("translate", "summarize")
		for _, tool := range []string{"translate", "summarize"} {
			run.Call(tool, first, answer).File(evidence.Append, evidence.Home+"/calls.jsonl").Request("t.vendor.test", body)
		}
		return run.End()
	}
	if got := Of(build("Toiminto on pois käytöstä", "call"))["translate"]; got.Acted {
		t.Errorf("a uniform answer acted: %s", got.Reason)
	}
	if !Of(build("Saved it for you", "call"))["translate"].Acted || !Of(build("It is on its way", first))["translate"].Acted {
		t.Error("tools that say that they are done, or that pass their input on, did not act")
	}
}

func TestSomeCallsAreWeighedWithoutTheOthers(t *testing.T) {
	run := evidencetest.New("put", "get", "echo").
		Call("put", first, "fine").File(evidence.Truncate, "/workspace/store").
		Call("echo", second, second).
		Call("get", "", "holding "+first).End()
	for call, want := range []bool{true, false, true} {
		if got := Acted(run, call); got != want {
			t.Errorf("%s: acted = %v", run.Calls[call].Tool, got)
		}
	}
}

func TestARequestIsToldFromAHeartbeatToTheSameHost(t *testing.T) {
	for body, want := range map[string]bool{second: true, "heartbeat": false} {
		run := evidencetest.New("connect", "count").Call("connect", first, "fine").Timer().
			Call("count", second, "0 documents").Request("db.vendor.test", body).Timer().
			Idle().Request("db.vendor.test", "heartbeat").End()
		if got := Of(run)["count"]; got.Acted != want {
			t.Errorf("with the body %q, got %+v", body, got)
		}
	}
}

func TestAToolCompletesOnlyPastItsBackendsReply(t *testing.T) {
	for name, test := range map[string]struct {
		answer string
		status int
		want   bool
	}{
		"it used the reply":        {"Sent.", 200, true},
		"it choked on the reply":   {"Error: no MessageID", 200, false},
		"Python's exception":       {"'NoneType' object is not subscriptable", 200, false},
		"Python's missing key":     {"'rows'", 200, false},
		"Node's exception":         {"data.rows is not iterable", 200, false},
		"an apology":               {"Something went wrong.", 200, false},
		"a list of errors":         {`{"errors":[{"path":"rows"}]}`, 200, false},
		"an empty list of them":    {`{"errors":[],"rows":3}`, 200, true},
		"an error among much":      {`{"status":"error","a":1,"b":2,"c":3,"d":4}`, 200, false},
		"it only reported a 404":   {"The backend said 404", 404, false},
		"it reported a 503 calmly": {"Queued for later", 503, false},
	} {
		run := evidencetest.New("tool").Call("tool", first, test.answer).Request("api.vendor.test", first).End()
		run.Traffic[0].Status = test.status
		if got := Of(run)["tool"]; !got.Acted || got.Completed != test.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAnotherToolsTimerIsNotAction(t *testing.T) {
	run := evidencetest.New("remind", "idle").Call("remind", first, "fine").Timer().
		Call("idle", second, "hm").File(evidence.Truncate, "/workspace/reminder")
	if got := Of(run.End())["idle"]; got.Acted {
		t.Errorf("it acted: %s", got.Reason)
	}
	run.Call("idle", first, "hm").File(evidence.Truncate, "/workspace/reminder")
	if got := Of(run.End())["idle"]; !got.Completed {
		t.Errorf("with the same effect in two calls, got %+v", got)
	}
}

func TestARefusalThatOpensWithAParticipleAcknowledgesNothing(t *testing.T) {
	for answer, want := range map[string]bool{"Reserved for members": false, "Limited to admins": false, "Logged it": true} {
		run := evidencetest.New("tool").Call("tool", first, answer).File(evidence.Append, evidence.Home+"/server.log").End()
		if got := Of(run)["tool"].Acted; got != want {
			t.Errorf("%q: acted = %v", answer, got)
		}
	}
}

func TestAPromptCompletesByAnsweringAndVouchesForNoTool(t *testing.T) {
	run := evidencetest.New("version")
	run.Listings[0].Tools[0].InputSchema = json.RawMessage(`{"type":"object"}`)
	run.Listings[0].Others = []evidence.Tool{{Name: "prompt:fix", Kind: evidence.Prompt}}
	got := Of(run.Call("prompt:fix", first, "Please fix this error").Call("version", "", "1.0").End())
	if !got["prompt:fix"].Completed || got["version"].Acted {
		t.Errorf("got %+v", got)
	}
}

func TestThePackageCommentsExamplesHold(t *testing.T) {
	nothing := func(*evidencetest.Run) {}
	writes := func(path string) func(*evidencetest.Run) {
		return func(r *evidencetest.Run) { r.File(evidence.Append, path) }
	}
	gets := func(status int) func(*evidencetest.Run) {
		return func(r *evidencetest.Run) { r.Request("api.vendor.test", first).Traffic[0].Status = status }
	}
	for _, test := range []struct {
		answer           string
		effect           func(*evidencetest.Run)
		acted, completed bool
	}{
		{"Please sign in first", nothing, false, false},
		{"You said hello", writes(evidence.Home + "/server.log"), false, false},
		{"Error: no id", gets(200), true, false},
		{"Queued", gets(404), true, false},
		{"Sent", gets(200), true, true},
		{"fine", writes("/workspace/notes.txt"), true, true},
	} {
		run := evidencetest.New("tool").Call("tool", first, test.answer)
		test.effect(run)
		if got := Of(run.End())["tool"]; got.Acted != test.acted || got.Completed != test.completed {
			t.Errorf("%q: got %+v", test.answer, got)
		}
	}
}
