package web

import (
	"slices"
	"strings"

	"saydo/internal/registry"
	"saydo/internal/registry/status"
	"saydo/internal/report"
	"saydo/receipt"
)

// A historyRow is an event in a subject's history.
type historyRow struct {
	registry.Step
	// Current marks the run that the page's verdict rests on.
	Current, Trusted bool
	// Faults say why the run failed, or was inconclusive.
	Faults      []string
	Comparisons []comparison
}

// A comparison is what changed since an earlier run.
type comparison struct {
	Earlier registry.Entry
	Trusted bool
	// Facts are about the run as a whole, and Drift about what the server did in it.
	Facts []string
	Drift folded[receipt.Drift]
}

func (r request) historyRow(step registry.Step, shown status.Status) historyRow {
	row := historyRow{
		Step:    step,
		Current: shown.Run != nil && *shown.Registry.Event == step.Index,
		Trusted: r.reader.Trusts(step.Issuer),
	}
	if step.Content == nil {
		return row
	}
	row.Faults = report.Summarize(*step.Content, "").Failures
	if cause := report.Cause(*step.Content); cause != "" {
		row.Faults = append(row.Faults, cause)
	}
	for _, since := range step.Since {
		// The serious changes come first, and none of them is folded away.
		lesser := func(d receipt.Drift) bool { return d.Severity != receipt.Serious }
		serious := len(slices.DeleteFunc(slices.Clone(since.Drift), lesser))
		row.Comparisons = append(row.Comparisons, comparison{
			Earlier: since.Earlier,
			Trusted: r.reader.Trusts(since.Earlier.Issuer),
			Facts:   factsOf(since, step.Entry),
			Drift:   fold(since.Drift, max(serious, shownItems)),
		})
	}
	return row
}

// Stands reports whether a pass in this run is one that a reader may still take comfort from.
func (row historyRow) Stands() bool {
	return row.Trusted && row.Standing.Revocation == nil && !row.Standing.Expired && row.Naming != status.Unpublished
}

func factsOf(since registry.Comparison, now registry.Entry) (facts []string) {
	was := since.Earlier
	add := func(holds bool, fact string) {
		if holds {
			facts = append(facts, fact)
		}
	}
	words := func(o receipt.Outcome) string { return strings.ToLower(report.Label(o)) }
	add(was.Run.Outcome != now.Run.Outcome,
		"The outcome was "+words(was.Run.Outcome)+", and is now "+words(now.Run.Outcome)+".")
	add(since.OtherCode && !since.SameVersion, "The code changed with the version.")
	add(since.OtherCode && since.SameVersion, "The code changed under the same version.")
	if !since.OtherCode && !since.SameVersion {
		measured := was.Artifact != "" && now.Artifact != ""
		add(measured, "The version changed, and the code did not.")
		add(!measured, "The version changed.")
	}
	add(since.OtherProgram, "It started another of the package's programs.")
	add(since.OtherDependencies, "Its dependencies changed.")
	add(since.OtherContract, "It was held to another contract.")
	add(was.Run.Contained && !now.Run.Contained, "That run was contained, and this one was not.")
	add(!was.Run.Contained && now.Run.Contained, "This run was contained, and that one was not.")
	return facts
}
