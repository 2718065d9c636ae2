package receipt

import (
	"reflect"
	"testing"

	"saydo/declaration"
)

func TestATallyCountsEachVerdictByItsResultAndOrigin(t *testing.T) {
	failure := Verdict{Type: declaration.NoSubprocess, Origin: Baseline, Result: Fail}
	binding := Finding{Kind: MissingTool}
	c := Content{
		Verdicts: []Verdict{
			{Type: declaration.NoNetwork, Origin: Publisher, Result: Pass},
			{Type: declaration.ReadOnly, Origin: Baseline, Result: Pass},
			// A server can pass these two by doing nothing.
			{Type: declaration.RefusalTool, Origin: Publisher, Result: Pass},
			{Type: declaration.OutputSchema, Origin: Baseline, Result: Pass},
			failure,
			{Type: declaration.NoWrite, Origin: Publisher, Result: NotCovered},
			{Type: declaration.ReadOnly, Origin: Baseline, Result: NotCovered},
			{Type: declaration.NonDestructive, Origin: Baseline, Result: NotCovered},
		},
		Findings: []Finding{{Kind: ServerDied}, binding},
	}
	want := Tally{
		Invariants: 8, Passed: 4, Failed: 1, NotCovered: 3,
		Established: 2, EstablishedPromises: 1,
		UncoveredBaseline: 2, UncoveredPromises: 1,
		Failures: []Verdict{failure}, BindingFindings: []Finding{binding},
	}
	if got := c.Tally(); !reflect.DeepEqual(got, want) {
		t.Errorf("with a declaration: got %+v", got)
	}

	c.Contract.Inferred = true
	want.UncoveredBaseline, want.UncoveredPromises = 0, 3
	if got := c.Tally(); !reflect.DeepEqual(got, want) {
		t.Errorf("with no declaration: got %+v", got)
	}
}

func TestAHostIsListedOnceUnderItsGravestFlow(t *testing.T) {
	c := Content{Flows: []Flow{
		{Host: "b.test", Relation: InputIndependent},
		{Host: "b.test", Relation: InputDependent},
		{Host: "c.test", Relation: InputIndependent},
		{Host: "c.test", Relation: Unexamined},
		{Host: "a.test", Relation: Unexamined},
		{Host: "a.test", Relation: InputDependent},
	}}
	want := Hosts{
		InputDependent:   []string{"a.test", "b.test"},
		Unexamined:       []string{"c.test"},
		InputIndependent: []string{},
	}
	if got := c.Hosts(); !reflect.DeepEqual(got, want) || got.Count() != 3 {
		t.Errorf("got %+v, which counts %d", got, got.Count())
	}
}
