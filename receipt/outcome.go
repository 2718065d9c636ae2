package receipt

import (
	"slices"

	"saydo/declaration"
)

// Decide returns the outcome that verdicts and findings add up to, and how many
// invariants they establish. A receipt that says anything else is invalid.
func Decide(verdicts []Verdict, findings []Finding, inferred bool) (outcome Outcome, established int) {
	broken := slices.ContainsFunc(findings, Finding.Binding)
	for _, v := range verdicts {
		broken = broken || v.Result == Fail
		if v.Result == Pass && establishes(v.Type, inferred) {
			established++
		}
	}
	switch {
	case broken:
		return NotConformant, established
	case established > 0:
		return Conformant, established
	}
	return Inconclusive, 0
}

func establishes(t declaration.Type, inferred bool) bool {
	switch t {
	case declaration.RefusalTool:
		return false
	case declaration.StableDefinitions, declaration.OutputSchema, declaration.OutputHygiene:
		return !inferred
	}
	return true
}

func tally(verdicts []Verdict) map[Result]int {
	counts := map[Result]int{}
	for _, v := range verdicts {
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
