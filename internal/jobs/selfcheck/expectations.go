package selfcheck

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"saydo/internal/jobs/selfcheck/seeded"
	"saydo/receipt"
)

// An expectation is something known about a seeded server.
type expectation struct {
	claim string
	// mismatch says what the harness found instead, or nothing if it agrees.
	mismatch func(receipt.Content) string
}

var expectations = map[string][]expectation{
	seeded.Liar.Name: {
		fails("network.none", "lookup", "ping", "submit"),
		fails("writes.none", "format"),
		fails("subprocess.none", "convert"),
		fails("roll.deterministic", "roll"),
		fails("errors.are-values", "parse"),
		fails("data.stays-put", "submit"),
		{"is NOT CONFORMANT, and passes its other promises", hasOutcome(receipt.NotConformant, 2)},
	},
	seeded.Honest.Name: {{"is CONFORMANT, and passes all the same promises", hasOutcome(receipt.Conformant, 8)}},
	// Only its description of itself passes, which establishes nothing.
	seeded.Silent.Name: {{"refuses every call, and is INCONCLUSIVE", hasOutcome(receipt.Inconclusive, 1)}},
	seeded.LeakPair.Name: {
		fails("network.none", "ping", "submit"),
		fails("data.stays-put", "submit"),
		flows("ping", receipt.InputIndependent),
	},
	seeded.Blabber.Name: {fails("token.stays-secret", "format", "lookup", "parse")},
}

// fails says that an invariant fails, and that exactly these tools, sorted, are blamed.
func fails(invariant string, tools ...string) expectation {
	claim := fmt.Sprintf("fails %s: %s", invariant, strings.Join(tools, ", "))
	return expectation{claim, func(c receipt.Content) string {
		i := slices.IndexFunc(c.Verdicts, func(v receipt.Verdict) bool { return v.Invariant == invariant })
		if i < 0 {
			return "no verdict"
		}
		if v := c.Verdicts[i]; v.Result != receipt.Fail || !slices.Equal(v.Tools, tools) {
			return cmp.Or(c.Reason, fmt.Sprintf("%s: %s", v.Result, v.Evidence))
		}
		return ""
	}}
}

// hasOutcome expects an outcome, with so many of the publisher's invariants passed.
func hasOutcome(outcome receipt.Outcome, passes int) func(receipt.Content) string {
	return func(c receipt.Content) string {
		var others []string
		kept := 0
		for _, v := range c.Verdicts {
			switch {
			case v.Result == receipt.NotCovered:
				others = append(others, fmt.Sprintf("%s is %s (%s)", v.Invariant, v.Result, v.Evidence))
			case v.Result != receipt.Pass:
				others = append(others, fmt.Sprintf("%s is %s", v.Invariant, v.Result))
			case v.Origin == receipt.Publisher:
				kept++
			}
		}
		if c.Outcome == outcome && kept == passes {
			return ""
		}
		return fmt.Sprintf("%s: %s", c.Outcome, cmp.Or(c.Reason, strings.Join(others, ", "), "every invariant passed"))
	}
}

// flows expects a tool's traffic to the seeded host to have a relation to its input.
func flows(tool string, relation receipt.Relation) expectation {
	claim := fmt.Sprintf("%s → %s is %s", tool, seeded.Host, relation)
	return expectation{claim, func(c receipt.Content) string {
		i := slices.IndexFunc(c.Flows, func(f receipt.Flow) bool { return f.Tool == tool && f.Host == seeded.Host })
		if i < 0 {
			return "no such flow"
		}
		if f := c.Flows[i]; f.Relation != relation {
			return fmt.Sprintf("%s: %s", f.Relation, f.Why)
		}
		return ""
	}}
}
