// Package report shows the content of a receipt to people and to CI systems.
// Every format gives the same verdicts, an inconclusive run is green in none of
// them, and text that came from a server stays text in each.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"saydo/internal/plain"
	"saydo/receipt"
)

// separator stands between the facts of a headline.
const separator = "  ·  "

// Headline returns the outcome with its counts, as one safe line.
func Headline(c receipt.Content) string {
	return plain.Line(outcomeLabel(c.Outcome) + "  " + subjectLabel(c.Subject) + separator + strings.Join(facts(c), separator))
}

// facts returns what must be said wherever the outcome is.
func facts(c receipt.Content) []string {
	acted := 0
	for _, tool := range c.Tools {
		if tool.Acted {
			acted++
		}
	}
	tools := count(len(c.Tools), "tool")
	if !c.Legacy {
		tools = fmt.Sprintf("%d of %s acted", acted, tools)
	}
	list := []string{
		string(c.Enforcement),
		tools,
		fmt.Sprintf("%d of %s established", c.Established, count(len(c.Verdicts), "invariant")),
	}
	if slices.ContainsFunc(c.Verdicts, func(v receipt.Verdict) bool { return v.Result == receipt.NotCovered }) {
		list = append(list, "partial")
	}
	if c.Contract.Inferred {
		list = append(list, "inferred contract")
	}
	return list
}

func outcomeLabel(o receipt.Outcome) string {
	switch o {
	case receipt.Conformant:
		return "CONFORMANT"
	case receipt.NotConformant:
		return "NOT CONFORMANT"
	}
	return "INCONCLUSIVE"
}

func resultLabel(r receipt.Result) string {
	switch r {
	case receipt.Pass:
		return "PASS"
	case receipt.Fail:
		return "FAIL"
	}
	return "NOT COVERED"
}

// subjectLabel clips what the server calls itself, so that the counts stay in sight.
func subjectLabel(s receipt.Subject) string {
	return strings.TrimSpace(plain.Clip(cmp.Or(s.Name, s.PURL, "unnamed server"), 80) + " " + plain.Clip(s.Version, 40))
}

// whyInconclusive is the sentence for a run that is neither conformant nor failed.
func whyInconclusive(c receipt.Content) string {
	return cmp.Or(c.Reason, "no invariant was established")
}

// idlePasses explains why there are more passes than established invariants, if there are.
func idlePasses(c receipt.Content) string {
	idle := -c.Established
	for _, v := range c.Verdicts {
		if v.Result == receipt.Pass {
			idle++
		}
	}
	if idle <= 0 {
		return ""
	}
	return fmt.Sprintf("Not counted as established: %s that a server could pass by doing nothing", count(idle, "check"))
}

func inconclusive(c receipt.Content) bool {
	return c.Outcome != receipt.Conformant && c.Outcome != receipt.NotConformant
}

func findingText(f receipt.Finding) string {
	if f.Tool == "" || strings.Contains(f.Detail, f.Tool) {
		return f.Detail
	}
	return join(": ", f.Tool, f.Detail)
}

func driftText(d receipt.Drift) string { return join(": ", d.Subject, d.Detail) }

// worstFirst orders verdicts as a reader needs them, and otherwise as declared.
func worstFirst(verdicts []receipt.Verdict) []receipt.Verdict {
	return ranked(verdicts, func(v receipt.Verdict) receipt.Result { return v.Result },
		receipt.Fail, receipt.NotCovered, receipt.Pass)
}

// ranked returns a copy of items, stably sorted by the place of their key in order.
func ranked[T any, K comparable](items []T, key func(T) K, order ...K) []T {
	return slices.SortedStableFunc(slices.Values(items), func(a, b T) int {
		return slices.Index(order, key(a)) - slices.Index(order, key(b))
	})
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// join is [strings.Join] without the empty parts.
func join(sep string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(s string) bool { return s == "" }), sep)
}
