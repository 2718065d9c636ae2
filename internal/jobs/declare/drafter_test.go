package declare

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/evidence/evidencetest"
	"saydo/internal/judge"
)

type script = *evidencetest.Run

const marker = evidencetest.MarkerA

// completes adds a call that completes, by reading a file.
func completes(r script, tool, input string) script {
	return r.Call(tool, input, "done").File(evidence.Read, "/workspace/in.txt")
}

// afterQuiet is a run in which "quiet" and then "busy" have completed. Further effects are busy's.
func afterQuiet(input string) script {
	return completes(completes(evidencetest.New("quiet", "busy"), "quiet", ""), "busy", input)
}

// start returns a drafter for a server that does what the script says, given each of the counterfactual's inputs.
func start(write func(input string) script) (*drafter, *judge.Evaluation, []*evidence.Run) {
	runs := []*evidence.Run{
		write(marker).End(),
		write(evidencetest.MarkerB).As(evidence.Varied).End(),
		write(marker).As(evidence.Repeat).End(),
	}
	ev := judge.NewEvaluation(judge.Contract{}, runs)
	content, _ := ev.Summary()
	return newDrafter(runs[0].Served(), ev, content.Surface()), ev, runs
}

func described(invariants []declaration.Invariant) (lines []string) {
	for _, i := range invariants {
		lines = append(lines, i.ID+" "+Describe(i))
	}
	return lines
}

func questions(dr *drafter) (ids []string) {
	for _, decision := range dr.decisions {
		ids = append(ids, decision.Invariant)
	}
	return ids
}

func TestAServerThatOnlyReadsPromisesNoneOfTheRest(t *testing.T) {
	dr, ev, runs := start(afterQuiet)
	want := []string{
		"network.none no-network",
		"data.none no-data-egress",
		"writes.none no-write",
		"subprocess.none no-subprocess",
		"reads.scope read-scope: ${WORKSPACE}/in.txt",
		"answers.deterministic deterministic (for quiet, busy)",
		"errors.are-values error-as-value",
	}
	if diff := cmp.Diff(want, described(dr.propose(ev, runs))); diff != "" || len(dr.decisions) > 0 {
		t.Errorf("to decide: %v\n%s", dr.decisions, diff)
	}
}

func TestEachBehaviourIsBoundedAndTheOtherToolsPromiseNone(t *testing.T) {
	const key = "Tn5gR8yJd3WxF6zPq1Au"
	for name, test := range map[string]struct {
		write func(input string) script
		// topic is the start of the ids that are compared.
		topic string
		want  []string
	}{
		"a host": {
			func(input string) script { return afterQuiet(input).Request("a.test", "ping") },
			"network", []string{"network.scope network-allowlist: a.test", "network.none no-network (for quiet)"},
		},
		"a host that gets no input": {
			func(input string) script { return afterQuiet(input).Request("a.test", "ping") },
			"data", []string{"data.none no-data-egress"},
		},
		"a host that gets input": {
			func(input string) script { return afterQuiet(input).Request("a.test", input) },
			"data", []string{"data.scope data-allowlist: a.test", "data.none no-data-egress (for quiet)"},
		},
		"the caller's host": {
			func(string) script { return afterQuiet("https://b.test/").Request("b.test", "") },
			"network.scope", []string{"network.scope network-allowlist: hosts that the caller names"},
		},
		"a file of its own": {
			func(input string) script {
				return afterQuiet(input).File(evidence.Truncate, evidence.Home+"/.app/state")
			},
			"writes", []string{"writes.scope write-scope: ${HOME}/.app/state", "writes.none no-write (for quiet)"},
		},
		"the caller's path": {
			func(string) script { return afterQuiet("out/a.txt").File(evidence.Truncate, "/workspace/out/a.txt") },
			"writes.scope", []string{`writes.scope write-scope: the "text" argument`},
		},
		"a program": {
			func(input string) script { return afterQuiet(input).Program("/usr/bin/git") },
			"subprocess", []string{"subprocess.scope subprocess-scope: git", "subprocess.none no-subprocess (for quiet)"},
		},
		"a backend's answer is not promised": {
			func(input string) script { return afterQuiet(input).Request("a.test", "ping") },
			"answers", []string{"answers.deterministic deterministic (for quiet)"},
		},
		"nor any, if there is a store": {
			func(input string) script { return afterQuiet(input).File(evidence.Append, "/tmp/store") },
			"answers", nil,
		},
		"a key, but not where it leaked to, and no decoy": {
			func(input string) script {
				r := afterQuiet(input).Request("api.vendor.test", key).Request("other.test", key)
				r.Secrets = []evidence.Secret{
					{Kind: evidence.Invented, Name: "VENDOR_API_KEY", Values: []string{key}},
					{Kind: evidence.Decoy, Name: "MODELS_API_KEY", Values: []string{"Hq7bN2cXw9LpD4sVm8Ke"}},
				}
				return r
			},
			"secret", []string{"secret.vendor-api-key secret-scope: api.vendor.test"},
		},
	} {
		dr, ev, runs := start(test.write)
		var got []string
		for _, line := range described(dr.propose(ev, runs)) {
			if strings.HasPrefix(line, test.topic) {
				got = append(got, line)
			}
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAHostThatMayGetInputIsLeftToThePublisher(t *testing.T) {
	dr, ev, runs := start(func(input string) script {
		r := afterQuiet(input).Request("a.test", "ping").Request("a.test", "")
		r.Traffic[1].Opaque = "it refused our certificate"
		return r
	})
	proposed := described(dr.propose(ev, runs))
	if !slices.Contains(proposed, "data.scope data-allowlist: a.test") || !slices.Contains(questions(dr), "data.scope") {
		t.Errorf("proposed %q, with %v to decide", proposed, dr.decisions)
	}
}

func TestNothingIsPromisedOfAToolThatDidNotComplete(t *testing.T) {
	dr, ev, runs := start(func(input string) script {
		return completes(evidencetest.New("works", "refuses"), "works", input).Call("refuses", "", "Error: no key")
	})
	for _, i := range dr.propose(ev, runs) {
		if !slices.Equal(i.AppliesTo, []string{"works"}) {
			t.Errorf("%s applies to %q", i.ID, i.AppliesTo)
		}
	}
	if len(dr.decisions) != 1 || !strings.HasPrefix(dr.decisions[0].Why, "refuses did not act") {
		t.Errorf("to decide: %v", dr.decisions)
	}
}

func TestSiftingKeepsNoPromiseThatTheRunRefutes(t *testing.T) {
	writes := func(r script) script { return r.File(evidence.Truncate, "/tmp/a") }
	server := func() script { return evidencetest.New("quiet", "busy") }
	for name, test := range map[string]struct {
		write           func(input string) script
		kept, questions []string
	}{
		"it holds": {afterQuiet, []string{"it no-write"}, nil},
		"one tool breaks it": {
			func(string) script { return writes(afterQuiet("")) },
			[]string{"it no-write (for quiet)"}, []string{"it"},
		},
		"every tool breaks it": {
			func(string) script { return writes(completes(writes(completes(server(), "quiet", "")), "busy", "")) },
			nil, []string{"it"},
		},
		"start-up breaks it": {
			func(string) script { return completes(completes(writes(server()), "quiet", ""), "busy", "") },
			nil, []string{"it"},
		},
		"it is not covered": {
			func(string) script {
				r := afterQuiet("")
				r.Gaps = []evidence.Gap{{Channel: evidence.Files, Reason: "lost"}}
				return r
			},
			[]string{"it no-write"}, []string{"it"},
		},
		"the baseline fails": {
			func(string) script { return afterQuiet("").Hint("busy", true).Send("DELETE", "a.test", "/notes/1") },
			[]string{"it no-write"}, []string{"read-only.busy"},
		},
	} {
		dr, ev, _ := start(test.write)
		kept := described(dr.sift(ev, []declaration.Invariant{invariant("it", declaration.NoWrite, dr.scope)}))
		if !slices.Equal(kept, test.kept) || !slices.Equal(questions(dr), test.questions) {
			t.Errorf("%s: kept %q, with %v to decide", name, kept, dr.decisions)
		}
	}
}

func TestAnswersThatDifferAreDroppedWithNoQuestion(t *testing.T) {
	dr, ev, runs := start(afterQuiet)
	probe := evidencetest.New("quiet", "busy").Call("busy", "", "10:00").Call("busy", "", "10:01").As(evidence.Probe)
	probe.Calls[1].Purpose = evidence.Replayed
	ev = ev.Again(judge.Contract{}, append(runs, probe.End()))
	kept := dr.sift(ev, []declaration.Invariant{invariant("it", declaration.Deterministic, []string{"busy"})})
	if len(kept) > 0 || len(dr.decisions) > 0 {
		t.Errorf("kept %v, with %v to decide", kept, dr.decisions)
	}
}

func TestTheDraftedPlanHasOnlyAFewCallsThatWorked(t *testing.T) {
	r := evidencetest.New("tool").Call("tool", "", "Error: no such note")
	plan := declaration.Plan{Examples: []declaration.Example{{Tool: "tool", Arguments: []byte("0")}}}
	for i := range examplesPerTool + 1 {
		completes(r, "tool", "")
		plan.Examples = append(plan.Examples, declaration.Example{Tool: "tool", Arguments: fmt.Append(nil, i+1)})
	}
	run := r.End()
	var got []string
	ev := judge.NewEvaluation(judge.Contract{}, []*evidence.Run{run})
	for _, example := range workingPlan(plan, run.Served(), ev).Examples {
		got = append(got, string(example.Arguments))
	}
	if want := []string{"1", "2", "3"}; !slices.Equal(got, want) {
		t.Errorf("kept the calls %q, want %q", got, want)
	}
}
