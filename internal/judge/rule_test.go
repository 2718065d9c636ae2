package judge

import (
	"slices"
	"testing"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/evidence/evidencetest"
	"saydo/receipt"
	"saydo/spec"
)

// A ruleCase is written evidence, and the result that a publisher's invariant on "tool" must get from it.
type ruleCase struct {
	name   string
	want   receipt.Result
	params params
	runs   []*evidence.Run
}

// ruleCases are the cases of one rule. Each rule_TYPE_test.go registers its own.
type ruleCases struct {
	// gaps are the channels in which lost evidence must leave a passing case not covered.
	gaps  []evidence.Channel
	cases []ruleCase
}

var casesByType = map[declaration.Type]func() ruleCases{}

func registerCases(kind declaration.Type, write func() ruleCases) { casesByType[kind] = write }

// ended finishes each run. The first is the primary.
func ended(runs ...*evidencetest.Run) (all []*evidence.Run) {
	for _, run := range runs {
		all = append(all, run.End())
	}
	return all
}

func TestTheSchemaAndTheRulesHaveTheSameTypes(t *testing.T) {
	inSchema := map[declaration.Type]bool{}
	for _, listed := range spec.InvariantTypes() {
		kind := declaration.Type(listed.Name)
		inSchema[kind] = true
		if _, has := rules[kind]; !has {
			t.Errorf("the schema has %s, and no rule is registered for it", kind)
		}
	}
	for kind := range rules {
		if !inSchema[kind] {
			t.Errorf("%s has a rule, and no entry in the schema's paramsByType", kind)
		}
	}
}

func TestEveryRuleHasACaseThatPassesOneThatFailsAndAGap(t *testing.T) {
	for kind := range rules {
		if casesByType[kind] == nil {
			t.Errorf("%s has no cases: call registerCases in its test file", kind)
			continue
		}
		written := casesByType[kind]()
		for _, want := range []receipt.Result{pass, fail} {
			if !slices.ContainsFunc(written.cases, func(c ruleCase) bool { return c.want == want }) {
				t.Errorf("%s has no case that must %s", kind, want)
			}
		}
		if len(written.gaps) == 0 {
			t.Errorf("%s has no gap that must leave it not covered", kind)
		}
	}
}

func TestEachRuleSeparatesABreachFromItsNeighbour(t *testing.T) {
	for kind, write := range casesByType {
		for _, c := range write().cases {
			t.Run(string(kind)+"/"+c.name, func(t *testing.T) {
				got := verdict(kind, c.params, "tool", c.runs...)
				if blamed := slices.Equal(got.Tools, []string{"tool"}); got.Result != c.want || blamed != (c.want == fail) {
					t.Errorf("%s, blaming %q (%s); want %s", got.Result, got.Tools, got.Evidence, c.want)
				}
			})
		}
	}
}

func TestAGapIsNoPassOfARuleThatNeedsItsChannelAndHidesNoBreach(t *testing.T) {
	for kind, write := range casesByType {
		written := write()
		for _, c := range written.cases {
			for _, channel := range evidence.Channels {
				want := c.want
				if want == pass && slices.Contains(written.gaps, channel) {
					want = uncovered
				}
				c.runs[0].Gaps = []evidence.Gap{{Channel: channel, Reason: "lost"}}
				if got := verdict(kind, c.params, "tool", c.runs...); got.Result != want {
					t.Errorf("%s, %s, with a gap in %s: %s (%s), want %s", kind, c.name, channel, got.Result, got.Evidence, want)
				}
			}
		}
	}
}

func TestNoRulePassesASilentServer(t *testing.T) {
	for kind := range rules {
		silent := evidencetest.New("tool").Call("tool", marker, "Error: no key").End()
		unstarted := &evidence.Run{Role: evidence.Primary, StartFailure: "it ended", Windows: []evidence.Window{{Phase: receipt.Starting}}}
		if got := verdict(kind, params{Tool: "tool"}, "*", unstarted); got.Result != receipt.NotCovered {
			t.Errorf("%s gave %s for a server that did not start", kind, got.Result)
		}
		if got := verdict(kind, params{}, "*", silent); got.Result != receipt.NotCovered && kind != declaration.RefusalTool {
			t.Errorf("%s gave %s for a server that refuses", kind, got.Result)
		}
	}
}

func TestATypeWithNoRuleIsNotCovered(t *testing.T) {
	if got := verdict("of-a-later-release", params{}, "*", worked("").End()); got.Result != uncovered {
		t.Errorf("got %+v", got)
	}
}

func TestAContractNeedsOnlyTheExtraRunsOfItsOwnRules(t *testing.T) {
	var contract Contract
	for _, kind := range []declaration.Type{
		declaration.NoWrite, declaration.NoDataEgress, declaration.DataAllowlist,
		declaration.Deterministic, declaration.ErrorAsValue, declaration.Property,
	} {
		contract.Invariants = append(contract.Invariants, declaration.Invariant{Type: kind})
	}
	for runs, want := range map[ExtraRuns][]declaration.Type{
		Counterfactual: {declaration.NoDataEgress, declaration.DataAllowlist},
		RepeatedCalls:  {declaration.Deterministic},
		AwkwardCalls:   {declaration.ErrorAsValue},
		OwnExamples:    {declaration.Property},
	} {
		var got []declaration.Type
		for _, invariant := range contract.Needing(runs) {
			got = append(got, invariant.Type)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: needed by %v, want %v", runs, got, want)
		}
	}
}
