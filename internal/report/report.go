// Package report shows the content of a receipt to people and to CI systems.
//
// For one server, call [Terminal], [Markdown], [JUnit], [SARIF] or [Page]. Every format gives
// the same verdicts and hazards, an inconclusive run is green in none of them, and text
// that came from a server stays text in each. Those for people start with a lead: how much
// the outcome rests on, what is wrong, the hazards, and who receives the user's input.
// [CountsOf] words a run's counts, for these and for every page.
//
// For many servers, [Summarize] reduces each receipt to a row, and [Overview] writes
// a page of such rows, which lead to [RunPages]. [ParsePage] gives the same page frame to the registry's site.
//
// The package reads only receipts, which are public, and never a run's private evidence.
package report

import (
	"cmp"
	"slices"
	"strings"

	"saydo/internal/safetext"
	"saydo/receipt"
)

// separator stands between the facts of a headline.
const separator = "  ·  "

// Headline returns the outcome with its counts, as one safe line.
func Headline(c receipt.Content) string {
	answer := Label(outcomeOf(c)) + "  " + subjectLabel(c.Subject)
	return safetext.Line(answer + separator + strings.Join(facts(c), separator))
}

// facts returns what must be said wherever the outcome is.
func facts(c receipt.Content) []string {
	counts := CountsOf(c)
	list := []string{string(c.Enforcement), counts.Coverage, counts.Established}
	if origin := c.Artifact.Source.Origin(); origin != "" && c.Enforcement != receipt.Remote {
		list = append(list, origin)
	}
	if counts.Hazards != "" {
		list = append(list, counts.Hazards)
	}
	if c.Partial() {
		list = append(list, "partial")
	}
	if c.Contract.Inferred {
		list = append(list, "no declaration")
	}
	if c.Format.Before(receipt.Version) {
		list = append(list, "by the rules of "+string(c.Format))
	}
	return list
}

// Label spells an outcome, a result or the like as a heading does: "not-conformant" is NOT CONFORMANT.
func Label[Word ~string](word Word) string {
	return strings.ToUpper(strings.ReplaceAll(string(word), "-", " "))
}

// outcomeOf returns c's outcome. One that this release does not know counts as inconclusive.
func outcomeOf(c receipt.Content) receipt.Outcome {
	if inconclusive(c) {
		return receipt.Inconclusive
	}
	return c.Outcome
}

// resultLabel is [Label] for a result. One that this release does not know counts as not covered.
func resultLabel(r receipt.Result) string {
	if r != receipt.Pass && r != receipt.Fail {
		r = receipt.NotCovered
	}
	return Label(r)
}

// subjectLabel clips what the server calls itself, so that the counts stay in sight.
func subjectLabel(s receipt.Subject) string {
	name := cmp.Or(s.Name, s.PURL, "unnamed server")
	return strings.TrimSpace(safetext.Clip(name, 80) + " " + safetext.Clip(ShortVersion(s), 40))
}

// ShortVersion returns a subject's version, with an image's ID as short as `docker images` shows it.
func ShortVersion(s receipt.Subject) string {
	const shown = len("sha256:") + 12
	if strings.HasPrefix(s.PURL, "pkg:docker/") && strings.HasPrefix(s.Version, "sha256:") {
		return s.Version[:min(shown, len(s.Version))]
	}
	return s.Version
}

// whyInconclusive is the sentence for a run that is neither conformant nor failed.
func whyInconclusive(c receipt.Content) string {
	switch {
	case c.Reason != "":
		return c.Reason
	case c.Format.Before(receipt.Format03):
		return "no invariant was established"
	case c.Contract.Inferred:
		return "no more than half of the tools completed in full sight"
	}
	return "none of the publisher's invariants was established"
}

// mixedOrigins reports whether the verdicts can be both the publisher's and the baseline's.
func mixedOrigins(c receipt.Content) bool {
	return !c.Contract.Inferred && !c.Format.Before(receipt.Format03)
}

// trivialPassesNote explains why there are more passes than established invariants, if there are.
func trivialPassesNote(c receipt.Content) string {
	var trivial []string
	for _, v := range c.Verdicts {
		if v.Result == receipt.Pass && !v.Establishes() {
			trivial = append(trivial, safetext.Line(v.Invariant))
		}
	}
	if trivial == nil {
		return ""
	}
	return "Not counted as established, since doing nothing would pass: " + strings.Join(trivial, ", ")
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

// failuresAndRest splits verdicts where a report puts the hazards: after the failures, and above all else.
func failuresAndRest(verdicts []receipt.Verdict) (failures, rest []receipt.Verdict) {
	for _, v := range worstFirst(verdicts) {
		if v.Result == receipt.Fail {
			failures = append(failures, v)
		} else {
			rest = append(rest, v)
		}
	}
	return failures, rest
}

// ranked returns a copy of items, stably sorted by the place of their key in order.
func ranked[T any, K comparable](items []T, key func(T) K, order ...K) []T {
	return slices.SortedStableFunc(slices.Values(items), func(a, b T) int {
		return slices.Index(order, key(a)) - slices.Index(order, key(b))
	})
}

// join is [strings.Join] without the empty parts.
func join(sep string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(s string) bool { return s == "" }), sep)
}
