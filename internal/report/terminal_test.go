package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"saydo/internal/report/reporttest"
	"saydo/receipt"
)

func render(t testing.TB, write func(io.Writer, Run) error, c receipt.Content) string {
	t.Helper()
	var b strings.Builder
	if err := write(&b, Run{Content: c}); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func terminal(o Options) func(io.Writer, Run) error {
	return func(w io.Writer, r Run) error { return Terminal(w, r.Content, o) }
}

func TestTheReportLeadsWithTheAnswer(t *testing.T) {
	got := render(
		t,
		terminal(Options{Width: 114, Excerpts: []string{"POST /v1 {\"t\":\"aGk=\"}"}}),
		reporttest.Failing(),
	)
	want := `NOT CONFORMANT  notes 1.4.0  ·  contained  ·  1 of 3 tools completed  ·  ` +
		`1 of 4 invariants established  ·  partial
Rests on     1 of 3 tools completed; 1 invariant not covered
Wrong        network.none: ping → api.notes.test; submit → api.notes.test
             data.stays-put: submit sent its "text" argument to api.notes.test (base64 in a JSON body)
             undeclared-surface: ping: served but not declared
Hazards      none seen
Input goes   api.notes.test gets "text" argument; credential NOTES_TOKEN
             stats.notes.test may get input, in traffic that could not be examined
Changed      submit: its description changed under the same version

FAIL         network.none        ping → api.notes.test; submit → api.notes.test
FAIL         data.stays-put      submit sent its "text" argument to api.notes.test (base64 in a JSON body)
FINDING      undeclared-surface  ping: served but not declared
NOT COVERED  subprocess.none     held for ping and submit; "export" refused every call
                                 add an example call for "export" to the declaration
PASS         submit.writes       no file was written

completed    ping    → api.notes.test: none of its input
                     └ reads: GET /health
incomplete   submit  sent its input to its backend
                     → api.notes.test: sent "text" argument (base64 in a JSON body); sent credential NOTES_TOKEN
                     └ deletes: DELETE /drafts/{id}
                     └ writes: POST /notes {text, title}
                     └ reads: GET /me
                     read /workspace/{a.txt, b.txt} and 3 more
did not act  export  refused every call: "unknown notebook"
                     add an example call for "export" to the declaration

install      ran node-gyp
start-up     → stats.notes.test: unexamined, the server pinned its certificate
shutdown     wrote /tmp/notes.log

DRIFT        serious      definition-drift submit: its description changed under the same version
DRIFT        notable      surface-drift ping: added

note         the server printed a banner on standard output

Excerpts (not in the receipt)
│ POST /v1 {"t":"aGk="}
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheHeadlineCarriesItsQualifiers(t *testing.T) {
	for want, c := range map[string]receipt.Content{
		"CONFORMANT  notes 1.4.0  ·  contained  ·  1 of 1 tool completed  ·  " +
			"1 of 1 invariant established": reporttest.Passing(1),
		"INCONCLUSIVE  notes 1.4.0  ·  contained  ·  0 of 1 tool completed  ·  " +
			"0 of 2 invariants established  ·  partial  ·  no declaration": reporttest.Silent(),
	} {
		if got := Headline(c); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAPartialPassNamesTheRestWithReasons(t *testing.T) {
	want := `CONFORMANT  notes 1.4.0  ·  contained  ·  2 of 4 tools completed  ·  ` +
		`2 of 2 invariants established  ·  partial
Rests on     2 of 4 tools completed. This does not cover tool_1, export, submit
Wrong        nothing was found
Hazards      none seen
Input goes   none seen

PASS         submit.writes         no file was written
PASS         credentials.stay-put  (baseline) no credential left

completed    tool_0                answered and sent a request
completed    resource:notes://all  read the notes
completed    prompt:recap          gave a message
                                   connected to /run/a.sock
partly seen  tool_1                answered and sent a request; lost from sight: one of its requests could not be read
incomplete   submit                sent its input to its backend
did not act  export                refused every call: "unknown notebook"
                                   add an example call for "export" to the declaration
`
	if diff := cmp.Diff(want, render(t, terminal(Options{}), reporttest.Partial())); diff != "" {
		t.Error(diff)
	}
	for name, c := range map[string]struct {
		write func(io.Writer, Run) error
		want  []string
	}{
		"Markdown": {Markdown, []string{"partial", "not cover tool_1, export, submit`", "<br>baseline", "<br>publisher", "**incomplete**"}},
		"JUnit":    {JUnit, []string{`skipped="3"`, `classname="saydo.baseline"`, "incomplete: sent its input"}},
		"SARIF":    {SARIF, []string{`"credentials.stay-put": "baseline"`, "NOT COVERED: tool_1: partly seen"}},
	} {
		got := render(t, c.write, reporttest.Partial())
		for _, want := range c.want {
			if !strings.Contains(got, want) {
				t.Errorf("%s lacks %s:\n%s", name, want, got)
			}
		}
	}
}

func TestADeleteStandsOutAmongManyReads(t *testing.T) {
	c := reporttest.Passing(100)
	for i := range c.Flows {
		c.Flows[i].Operations = []receipt.Operation{{Verb: "GET", Target: fmt.Sprint("/", i), Effect: receipt.Reads}}
	}
	c.Flows[70].Operations = append(
		c.Flows[70].Operations,
		receipt.Operation{Verb: "DROP", Target: "a", Effect: receipt.Deletes},
	)
	got := render(t, terminal(Options{Width: 120}), c)
	alone := regexp.MustCompile(`tool_70 +→ api.notes.test.*\s+└ deletes: DROP a\s+└ reads: GET /70`)
	if !alone.MatchString(got) || !strings.Contains(got, "GET /3 and 95 more") || strings.Count(got, "\n") > 24+leadLines {
		t.Error(got)
	}
}

func TestAnEarlierReceiptIsShownAsWhatItWas(t *testing.T) {
	r, err := receipt.Load("../../spec/vectors/v0.2-conformant.receipt.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	got := render(t, terminal(Options{}), r.Content)
	if !strings.Contains(got, "1 of 1 tool acted  ·  1 of 1 invariant established  ·  by the rules of 0.2.0\n") ||
		!strings.Contains(got, "Hazards      not looked for") ||
		strings.Contains(got, "complete") {
		t.Error(got)
	}
}

func TestToolsThatDidTheSameShareARow(t *testing.T) {
	c := reporttest.Passing(100)
	for i := range 50 {
		tool := &c.Tools[i]
		tool.Acted, tool.Reason, tool.Advice = false, "refused", fmt.Sprintf("add an example call for %q", tool.Name)
	}
	got := render(t, terminal(Options{Width: 100}), c)
	if lines := strings.Count(got, "\n"); lines > 24+leadLines {
		t.Errorf("%d lines for two rows:\n%s", lines, got)
	}
	for _, tool := range c.Tools {
		if !regexp.MustCompile(tool.Name + `\b`).MatchString(got) {
			t.Errorf("%s is not named", tool.Name)
		}
	}
}

func TestManyToolsAreSummedUpWithoutHidingTheOddOne(t *testing.T) {
	c := reporttest.Passing(100)
	for i := range 50 {
		c.Flows[i].Relation = receipt.InputDependent
		c.Flows[i].Inputs = []receipt.Carried{receipt.NewCarried(receipt.FromArgument, fmt.Sprint("f", i), "in the URL")}
		c.Effects = append(
			c.Effects,
			receipt.Effect{
				Tool:    c.Tools[i].Name,
				Kind:    receipt.Read,
				Targets: []string{fmt.Sprint("/workspace/", i)},
				Count:   1,
			},
		)
		c.Tools[50+i].Acted, c.Tools[50+i].Basis, c.Tools[50+i].Reason = false, "", fmt.Sprint("refused with code ", i)
	}
	c.Flows = c.Flows[:50]
	c.Flows[47].Host, c.Effects[49].Targets[0] = "odd.test", "/home/user/.ssh/id_rsa"
	c.Flows[48].Inputs[0] = receipt.NewCarried(receipt.FromFile, "notes.txt", "in the URL")
	for _, tool := range c.Tools {
		c.Effects = append(
			c.Effects,
			receipt.Effect{Tool: tool.Name, Kind: receipt.Wrote, Targets: []string{"/tmp/log"}, Count: 1},
		)
	}
	got := render(t, terminal(Options{Width: 120}), c)
	for _, want := range []string{
		`between them:\s+→ api.notes.test: sent arguments "f0", "f1", "f2", "f3", "f4" and 42 more \(in the URL\)`,
		`tool_47 +→ odd.test`, `tool_48 +→ api.notes.test: sent file notes.txt`, `tool_49 .*\s+read /home/user/.ssh/id_rsa`,
		`tool_57 +refused with code 7`, `tool_99\s+each one's reason`, `every tool +wrote /tmp/log`,
	} {
		if !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("no match for %s", want)
		}
	}
	if t.Failed() || strings.Count(got, "\n") > 36+leadLines {
		t.Error(got)
	}
}

func TestAnInferredContractsLikeVerdictsShareARow(t *testing.T) {
	c := reporttest.Passing(7)
	c.Outcome, c.Established, c.Contract.Inferred, c.Verdicts = receipt.NotConformant, 2, true, reporttest.Silent().Verdicts[:1]
	for i, result := range []receipt.Result{
		receipt.Pass, receipt.Pass, receipt.Fail, receipt.Fail, receipt.NotCovered, receipt.NotCovered, receipt.NotCovered,
	} {
		name := c.Tools[i].Name
		c.Tools[i].Acted = i < 5
		c.Verdicts = append(c.Verdicts, receipt.Verdict{
			Invariant: "read-only." + name, Type: "read-only", Origin: receipt.Baseline,
			AppliesTo: []string{name}, Result: result, Evidence: "evidence",
		})
	}
	want := `FAIL         read-only.tool_2    evidence
FAIL         read-only.tool_3    evidence
NOT COVERED  read-only.tool_4    evidence
NOT COVERED  read-only ×2        tool_5, tool_6: did not act
                                 each tool's row below says how to cover it
PASS         definitions.stable  no definition changed
PASS         read-only ×2        tool_0, tool_1: evidence
             Not counted as established, since doing nothing would pass: definitions.stable`
	if diff := cmp.Diff(want, strings.Split(render(t, terminal(Options{}), c), "\n\n")[1]); diff != "" {
		t.Error(diff)
	}
}

func TestOneGapIsExplainedOnce(t *testing.T) {
	c := reporttest.Silent()
	c.Verdicts = append(c.Verdicts, c.Verdicts[1], c.Verdicts[1])
	if got := render(
		t,
		terminal(Options{}),
		c,
	); strings.Count(got, "held for") != 1 ||
		strings.Count(got, "as above") != 2 {
		t.Error(got)
	}
}

func TestNoLineIsWiderThanTheTerminal(t *testing.T) {
	for _, c := range []receipt.Content{reporttest.Failing(), reporttest.Silent(), reporttest.Saying(strings.Repeat("漢字e\u0301", 60))} {
		for width := 20; width <= 130; width++ {
			for line := range strings.Lines(render(t, terminal(Options{Width: width}), c)) {
				if n := cells(strings.TrimSuffix(line, "\n")); n > width {
					t.Fatalf("%d cells in a width of %d: %s", n, width, line)
				}
			}
		}
	}
}

func TestColourChangesNothingElse(t *testing.T) {
	bare := render(t, terminal(Options{Width: 80}), reporttest.Failing())
	coloured := render(t, terminal(Options{Width: 80, Color: true}), reporttest.Failing())
	if coloured == bare {
		t.Error("no colour")
	}
	if diff := cmp.Diff(bare, regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured, "")); diff != "" {
		t.Error(diff)
	}
}

func TestALegacyReceiptAccusesNoToolOfNotActing(t *testing.T) {
	r, err := receipt.Load("../../spec/vectors/legacy.receipt.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	got := render(t, terminal(Options{}), r.Content)
	if strings.Contains(got, "did not act") || !strings.Contains(got, "·  1 tool  ·") {
		t.Error(got)
	}
}
