package report

import (
	"fmt"
	"html"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"saydo/internal/report/reporttest"
	"saydo/receipt"
)

func TestTheLeadNamesHazardsAndGroupsHostsByOrganisation(t *testing.T) {
	want := `CONFORMANT  notes 1.4.0  ·  contained  ·  2 of 2 tools completed  ·  1 of 1 invariant established  ·  4 hazards (1 disclosed)
Rests on     2 of 2 tools completed
Wrong        nothing was found
Hazards      third-party: sends input to another organisation than its backend's (tool_0, tool_1)
             open-listener: listens beyond loopback, or uses another program's socket (start-up)
             runs-input (disclosed): runs commands or code that it is given (tool_1)
Input goes   stats.test (not the backend's) at eu.stats.test, us.stats.test gets arguments "text", "line"
             notes.test (backend) at api.notes.test gets "text" argument; credential NOTES_TOKEN
             contacted with no input: updates.test (perhaps not the backend's)

HAZARD       third-party    tool_0, tool_1: sent its input to eu.stats.test
HAZARD       open-listener  start-up: listened on 0.0.0.0:8080
HAZARD       runs-input     disclosed: its publisher says that this is its job
                            tool_1: ran its "line" argument as a command
PASS         submit.writes  no file was written

completed    tool_0  → api.notes.test: sent "text" argument (in a JSON body); sent credential NOTES_TOKEN
                     → eu.stats.test (not the backend's): sent "text" argument (in a JSON body)
completed    tool_1  → us.stats.test (not the backend's): sent "line" argument (in a JSON body)

start-up     → get.updates.test: none of its input
`
	if diff := cmp.Diff(want, render(t, terminal(Options{}), reporttest.Hazardous())); diff != "" {
		t.Error(diff)
	}
}

// overloaded has more to say under every topic than there is room for.
func overloaded() receipt.Content {
	c := reporttest.Probed()
	long := strings.Repeat("word ", 200)
	for i := range 30 {
		name := fmt.Sprint("a", i)
		c.Verdicts = append(c.Verdicts, receipt.Verdict{Invariant: name, Result: receipt.Fail, Evidence: long})
		c.Drift = append(c.Drift, receipt.Drift{Subject: name, Severity: receipt.Serious, Detail: long})
		flow := c.Flows[len(c.Flows)-4]
		flow.Host, flow.Organisation = name+".test", name+".test"
		c.Flows = slices.Insert(c.Flows, 0, flow)
	}
	c.Run.Gaps = []string{long}
	return c
}

func TestTheDecisionIsInTheFirstTenLinesHoweverMuchThereIsToSay(t *testing.T) {
	reports := map[string]string{"Markdown": render(t, Markdown, overloaded())}
	for _, width := range []int{0, 45, 60, 80, 120} {
		reports[fmt.Sprint("width ", width)] = render(t, terminal(Options{Width: width}), overloaded())
	}
	for name, got := range reports {
		top := strings.Join(strings.Split(got, "\n")[:leadLines], "\n")
		for _, want := range []string{
			"NOT CONFORMANT", "4 hazards", "Rests on", "network.none", "third-party", "stats.test (not the backend's)", "Changed",
		} {
			if !strings.Contains(top, want) {
				t.Errorf("%s lacks %q:\n%s", name, want, top)
			}
		}
	}
}

func TestWhatTheLeadHasNoRoomForIsCounted(t *testing.T) {
	c := overloaded()
	for _, kind := range receipt.HazardKinds {
		c.Hazards = append(c.Hazards, receipt.Hazard{Kind: kind, Tool: "tool_0"})
	}
	counted := regexp.MustCompile(` and \d+ more\n`)
	for _, width := range []int{70, 80, 120} {
		top, _, _ := strings.Cut(render(t, terminal(Options{Width: width}), c), "\n\n")
		_, rest, _ := strings.Cut(top+"\n", "\nWrong")
		wrong, rest, _ := strings.Cut(rest, "Hazards")
		hazards, rest, _ := strings.Cut(rest, "Input goes")
		input, changed, _ := strings.Cut(rest, "Changed")
		for _, part := range []string{wrong, input, changed} {
			if !counted.MatchString(part) {
				t.Errorf("width %d: no count in %q", width, part)
			}
		}
		for _, kind := range receipt.HazardKinds {
			if !strings.Contains(hazards, string(kind)) && !counted.MatchString(hazards) {
				t.Errorf("width %d: %s is neither named nor counted in %q", width, kind, hazards)
			}
		}
	}
}

func TestAReasonThatTheLeadCutsIsGivenInFull(t *testing.T) {
	c := reporttest.Silent()
	c.Reason = strings.Repeat("it did not start ", 60) + "so give it --arg"
	if got := render(t, terminal(Options{Width: 80}), c); !strings.Contains(got, "--arg") {
		t.Error(got)
	}
}

func TestTheLeadTakesNoSilenceForAnAnswer(t *testing.T) {
	got := render(t, terminal(Options{}), reporttest.Silent())
	for _, want := range []string{"too little was tested", "Hazards      unknown", "Input goes   unknown"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestEveryKindOfHazardHasAMeaning(t *testing.T) {
	for _, kind := range receipt.HazardKinds {
		if hazardMeanings[kind] == "" {
			t.Error(kind)
		}
	}
}

func TestEveryFormatShowsEachHazardAboveThePasses(t *testing.T) {
	c := reporttest.Hazardous()
	for name, format := range map[string]struct {
		write func(io.Writer, Run) error
		below string
	}{
		"text": {terminal(Options{}), "PASS"}, "Markdown": {Markdown, "PASS"}, "JUnit": {JUnit, "PASS"},
		"SARIF": {SARIF, `"headline"`},
	} {
		got := render(t, format.write, c)
		above, _, _ := strings.Cut(html.UnescapeString(strings.ReplaceAll(got, `\"`, `"`)), format.below)
		for _, h := range c.Hazards {
			if !strings.Contains(above, h.Detail) || !strings.Contains(above, "disclosed") {
				t.Errorf("%s does not show %v first:\n%s", name, h, got)
			}
		}
	}
	var levels []string
	for _, result := range readSARIF(t, c).Results {
		levels = append(levels, *result.RuleID+" "+result.Level)
	}
	want := []string{
		"saydo/hazard/runs-input note", "saydo/hazard/third-party warning", "saydo/hazard/third-party warning",
		"saydo/hazard/open-listener warning",
	}
	if diff := cmp.Diff(want, levels); diff != "" {
		t.Error(diff)
	}
}

func TestTheCallThatShowsAFailureCanBeCopied(t *testing.T) {
	c := reporttest.Probed()
	failure := *readSARIF(t, c).Results[0].Message.Text
	for name, got := range map[string]string{
		"text":     render(t, terminal(Options{Width: 80}), c),
		"Markdown": html.UnescapeString(markdownAsHTML(t, c)),
		"JUnit":    html.UnescapeString(render(t, JUnit, c)),
		"SARIF":    strings.NewReplacer("{{", "{", "}}", "}").Replace(failure),
		"summary":  strings.Join(Summarize(c, "").NextSteps, ""),
	} {
		if !strings.Contains(got, reporttest.Call) {
			t.Errorf("%s does not hold the call as it is:\n%s", name, got)
		}
	}
}
