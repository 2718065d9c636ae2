package action

import (
	"cmp"
	"strings"

	"saydo/internal/registry/revocation"
	"saydo/internal/report"
	"saydo/internal/verify/drift"
	"saydo/receipt"
)

// A Status is the step's exit status, with the meaning that it has for `saydo verify`.
type Status int

const (
	passed       Status = 0
	failed       Status = 1
	badInput     Status = 2
	inconclusive Status = 3
	couldNotRun  Status = 4
)

// conclude says whether a run fails the job, and why.
func (r runner) conclude(in *inputs, c receipt.Content) Status {
	status := passed
	switch {
	case c.Outcome == receipt.NotConformant:
		status = r.fail(failed, report.Headline(c))
	case c.Outcome != receipt.Conformant && in.requireCoverage:
		status = r.fail(inconclusive, report.Headline(c))
	case c.Outcome != receipt.Conformant:
		r.annotate("warning", report.Headline(c))
	}
	for _, g := range report.GroupHazards(c.Hazards) {
		level := "warning"
		if g.Disclosed {
			level = "notice"
		}
		r.annotate(level, "hazard "+g.String())
	}
	switch {
	case in.failOnDrift && drift.Serious(c.Drift):
		var changes []string
		for _, d := range c.Drift {
			if d.Severity == receipt.Serious {
				changes = append(changes, d.Kind+" "+d.Subject)
			}
		}
		status = r.fail(failed, "serious drift since the previous receipt: "+strings.Join(changes, ", "))
	case in.failOnDrift && c.Prior == "":
		missing := r.fail(badInput, "fail-on-drift has no earlier receipt to compare with; "+
			"give previous-receipt, for which this run's receipt will do")
		if status != failed {
			status = missing
		}
	}
	if decision := in.policy.Decide(c); decision.Refuses() {
		for _, reason := range decision.Reasons {
			status = r.fail(failed, "the policy refuses it: "+reason)
		}
	}
	return status
}

// heed fails the job for a server that is revoked or may be, whatever status its run earned.
func (r runner) heed(answer revocation.Answer, status Status) Status {
	switch doubt := answer.Doubt(); {
	case answer.Revoked != nil:
		return r.fail(failed, answer.Revoked.String())
	case doubt != nil:
		return cmp.Or(status, r.fail(couldNotRun, doubt.Error()))
	case answer.Note() != "":
		r.annotate("notice", answer.Note())
	}
	return status
}

// fail puts a reason for failing the job where people look: the log, the run's page and the summary.
func (r runner) fail(status Status, reason string) Status {
	r.annotate("error", reason)
	if err := r.summarize("\n❌ **This fails the job:** " + report.Code(reason) + "\n"); err != nil {
		r.progress("cannot write the job summary: " + err.Error())
	}
	return status
}
