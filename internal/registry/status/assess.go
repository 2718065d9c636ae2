package status

import (
	"fmt"
	"slices"
	"time"

	"saydo/identity"
	"saydo/internal/report"
	"saydo/internal/safetext"
	"saydo/receipt"
)

const caveat = "One run, on the calls that were made. " +
	"It says whether promises were kept, not whether the server is safe or good."

// A Standing is what a registry knows of a receipt, and the receipt cannot say of itself.
type Standing struct {
	// Revocation is nil if none covers the receipt.
	Revocation *Revocation
	Expired    bool
	ExpiresAt  time.Time
	// Postdated means that the run is dated in the reader's future.
	Postdated bool
}

// None returns the status of a subject that has no receipt. why is a sentence.
func None(subject Subject, why string) Status {
	return Status{Format: Format, Subject: subject, Verdict: Unknown, Advice: why + " " + Unknown.Advice()}
}

// Of returns what a receipt is worth to a reader who trusts the given keys.
func Of(r *receipt.Receipt, trusted []identity.DID) Status {
	return InRegistry(r, trusted, Standing{})
}

// InRegistry is [Of] for a receipt that a registry holds. The verdict stays Unknown
// until every condition has been checked, so nothing is granted and then taken back.
func InRegistry(r *receipt.Receipt, trusted []identity.DID, standing Standing) Status {
	tally := r.Tally()
	s := Status{
		Format:  Format,
		Subject: Subject{Name: r.Subject.Name, Version: r.Subject.Version, PURL: r.Subject.PURL},
		Verdict: Unknown,
		Notes:   notesOn(r.Content, tally),
		Run:     runOf(r, tally, trusted),
	}
	s.Summary = fmt.Sprintf("%s In all: %s.", summaryOf(r.Content, tally, s.Vouched()), report.CountsOf(r.Content))
	if r.Outcome == receipt.Conformant {
		s.Reasons = shortfalls(r, trusted)
		if len(s.Reasons) == 0 && standing.Postdated && !standing.Expired {
			s.Reasons = []string{"the run is dated in the future"}
		}
	}
	switch {
	case standing.Revocation != nil:
		s.Revoke(*standing.Revocation)
	case standing.Expired:
		s.Summary = fmt.Sprintf("The claim expired on %s; until then it was %s. %s",
			day(standing.ExpiresAt), verdictOf(r.Outcome, s.Reasons), s.Summary)
		s.setVerdict(Expired)
	default:
		s.setVerdict(verdictOf(r.Outcome, s.Reasons))
	}
	return s
}

// verdictOf gives the verdict on a run, from its outcome and the reasons that it falls short of a warrant.
func verdictOf(outcome receipt.Outcome, reasons []string) Verdict {
	switch {
	case outcome == receipt.NotConformant:
		return Failing
	case outcome != receipt.Conformant:
		return Inconclusive
	case len(reasons) > 0:
		return Draft
	}
	return Warranted
}

// Revoke marks a subject that a revocation covers.
func (s *Status) Revoke(revocation Revocation) {
	s.Summary = revocation.Sentence()
	s.Reasons = nil
	s.setVerdict(Revoked)
}

func (s *Status) setVerdict(v Verdict) { s.Verdict, s.Advice = v, v.Advice() }

func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

func runOf(r *receipt.Receipt, tally receipt.Tally, trusted []identity.DID) *Run {
	run := &Run{
		Conformant:  r.Outcome == receipt.Conformant,
		Enforcement: r.Enforcement,
		Checks:      checksOf(tally, r.Established),
		Cause:       report.Cause(r.Content),
		Hazards:     r.Hazards,
		Held:        keptPromises(r.Content),
		Caveat:      caveat,
		Receipt:     Receipt{Head: r.Head, RanAt: r.GeneratedAt, Artifact: r.Artifact.Digest},
		Content:     &r.Content,
	}
	if r.Signer != "" {
		run.Signature = &Signature{
			Algorithm:   "Ed25519",
			KeyID:       r.Signer,
			Signer:      r.Signer,
			CheckedHere: true,
			Trusted:     slices.Contains(trusted, r.Signer),
		}
	}
	switch {
	case run.Vouched():
		run.Trust = "The receipt is intact, and signed by a trusted key."
	case run.Signature != nil:
		run.Trust = "The receipt is intact and signed, by a key that is not trusted."
	default:
		run.Trust = "The receipt is intact but unsigned: anyone could have written it."
	}
	return run
}

func checksOf(tally receipt.Tally, established int) Checks {
	checks := Checks{
		Passed:      tally.Passed,
		Established: established,
		Failed:      tally.Failed,
		NotCovered:  tally.NotCovered,
		Findings:    tally.BindingFindings,
	}
	for _, v := range tally.Failures {
		checks.FailedDetail = append(checks.FailedDetail, Failure{v.Invariant, string(v.Type), v.Evidence, v.Advice})
	}
	return checks
}

func summaryOf(c receipt.Content, tally receipt.Tally, vouched bool) string {
	run := "A run that no trusted key vouches for"
	if vouched {
		run = "The run"
	}
	switch {
	case c.Outcome == receipt.NotConformant:
		summary := fmt.Sprintf("%s broke %s.", run, safetext.Count(tally.Failed, "invariant"))
		if len(tally.BindingFindings) > 0 {
			summary += " The tools served were not the tools declared."
		}
		return summary
	case c.Outcome == receipt.Conformant:
		summary := run + " broke no invariant."
		if c.Partial() {
			summary += " It is partial."
		}
		return summary
	case c.Established > 0:
		return run + " showed too little of what the server does."
	}
	return run + " established nothing about what the server does."
}

func notesOn(c receipt.Content, tally receipt.Tally) (notes []string) {
	naming := NamingOf(c)
	if origin := c.Artifact.Source.Origin(); naming == Unpublished {
		notes = append(notes, "What ran is the "+origin+" of this name. It says nothing of the published package.")
	} else if origin != "" {
		notes = append(notes, "What ran is the "+origin+" of this name.")
	}
	if naming == Claimed {
		notes = append(notes, "Nothing shows that the code that ran is what its name says.")
	}
	if c.Outcome != receipt.Conformant {
		return notes
	}
	if c.Format.Before(receipt.Format03) {
		notes = append(notes, "The receipt is in an earlier format, whose rules were weaker. A new run may fail.")
	}
	if tally.UncoveredBaseline > 0 {
		rules := safetext.Count(tally.UncoveredBaseline, "rule")
		notes = append(notes, rules+" of the baseline could be neither passed nor failed.")
	}
	return notes
}
