package receipt

import (
	"slices"

	"saydo/declaration"
)

// Decide returns the outcome that c adds up to under the rule of its format, and how many
// invariants it establishes. A receipt that says anything else is invalid.
func Decide(c Content) (outcome Outcome, established int) {
	broken := slices.ContainsFunc(c.Findings, Finding.Binding)
	promiseKept := false
	for _, v := range c.Verdicts {
		broken = broken || v.Result == Fail
		if v.Establishes() {
			established++
			promiseKept = promiseKept || v.Origin == Publisher
		}
	}
	var conformant bool
	switch {
	case broken:
		return NotConformant, established
	case c.Format.Before(Format03):
		conformant = established > 0
	case c.Contract.Inferred:
		coverage := c.Coverage()
		conformant = 2*coverage.Covered > coverage.Total
	default:
		conformant = promiseKept
	}
	if conformant {
		return Conformant, established
	}
	return Inconclusive, established
}

// Establishes reports whether the verdict is a pass that says something about behaviour.
func (v Verdict) Establishes() bool {
	switch v.Type {
	case declaration.RefusalTool:
		return false
	case declaration.StableDefinitions, declaration.OutputSchema, declaration.OutputHygiene:
		return v.Result == Pass && v.Origin == Publisher
	}
	return v.Result == Pass
}

// Tally counts the verdicts by their result.
func (c Content) Tally() map[Result]int {
	counts := map[Result]int{}
	for _, v := range c.Verdicts {
		counts[v.Result]++
	}
	return counts
}

// GravestFirst returns a copy of changes, sorted by severity and otherwise as they were.
func GravestFirst(changes []Drift) []Drift {
	order := []Severity{Serious, Notable, Expected, Improvement}
	return orEmpty(slices.SortedStableFunc(slices.Values(changes), func(a, b Drift) int {
		return slices.Index(order, a.Severity) - slices.Index(order, b.Severity)
	}))
}
