package registry

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"saydo/identity"
	"saydo/internal/limits"
	"saydo/internal/registry/status"
	"saydo/receipt"
)

// A Source is a log at one checkpoint, on this machine or on another.
type Source interface {
	// Find returns, for each subject that q could mean, its revocations and its claims. Of claims
	// with the same code, name, issuer and [RunSummary], it returns only the latest.
	Find(ctx context.Context, q Query) ([]Entry, error)
	// Prove checks that an entry is in the log.
	Prove(ctx context.Context, e Entry) error
	// Files returns the receipt that is kept for an event, unverified.
	Files(ctx context.Context, index int64) (receipt.Files, error)
}

// A Reader is whoever asks. The same log gives different readers different verdicts.
type Reader struct {
	Trusted []identity.DID
	Now     time.Time
	// Own is the reader's registry, if the source is someone else's. Its revocations
	// hold there too, and the other log cannot make a claim outlast the default.
	Own *Registry
}

// Trusts reports whether a key is among the reader's.
func (r Reader) Trusts(key identity.DID) bool { return slices.Contains(r.Trusted, key) }

// Status answers a query from this registry, for a reader who trusts the given keys.
func (r *Registry) Status(ctx context.Context, q Query, trusted []identity.DID) (s status.Status, err error) {
	err = r.Read(ctx, func(v *View) error {
		s, err = Reader{Trusted: trusted, Now: r.now()}.Status(ctx, v, q)
		return err
	})
	return s, err
}

// Status answers a query. It verifies the receipt that it answers from, and
// the place in the log of that receipt and of any revocation.
func (r Reader) Status(ctx context.Context, source Source, q Query) (status.Status, error) {
	found, err := source.Find(ctx, q)
	if err != nil {
		return status.Status{}, err
	}
	subjects := r.resolve(found, q)
	if len(subjects) == 1 {
		return r.eventsOn(found, subjects[0]).status(ctx, source, q.Version)
	}
	subject := status.Subject{Name: q.Name, Version: q.Version}
	s := status.None(subject, "The registry shows no receipt under this name.")
	if len(subjects) > 1 {
		s.Advice = "The name is ambiguous. Ask again with the purl of the one that you mean."
		s.Candidates = subjects
	}
	return s, nil
}

// status answers for one version of the subject, or for the newest if asked is "".
func (events *subjectEvents) status(ctx context.Context, source Source, asked string) (status.Status, error) {
	fromSource := len(events.revocations)
	if err := events.addOwnRevocations(ctx); err != nil {
		return status.Status{}, err
	}
	// Configs say "@latest" for the newest. Only an image can have that for its very version.
	if strings.EqualFold(asked, "latest") && !events.has(asked) {
		asked = ""
	}
	about := Claim{Subject: events.subject, Version: cmp.Or(asked, events.newest())}
	claim := events.claimOn(about.Version)
	if claim != nil {
		about = claim.Claim
	}
	revocation := events.revocationOf(about)

	var verified *receipt.Receipt
	var err error
	if claim != nil {
		verified, err = claim.provedReceipt(ctx, source)
	}
	// The reader's own revocations are not in the source's log.
	if err == nil && revocation != nil && slices.Contains(events.revocations[:fromSource], *revocation) {
		err = source.Prove(ctx, *revocation)
	}
	if err != nil {
		return status.Status{}, err
	}

	var s status.Status
	details := &status.Registry{CheckedAgainst: events.reader.Now.UTC().Truncate(time.Second)}
	if claim == nil {
		s = events.withoutReceipt(revocation.covering(about))
	} else {
		standing := events.reader.standing(*claim, revocation)
		s = status.InRegistry(verified, events.reader.Trusted, standing)
		s.Notes = append(s.Notes, events.notes(*claim, asked)...)
		details.Event, details.ExpiresAt = &claim.Index, standing.ExpiresAt
	}
	name := cmp.Or(about.Name, nameOf(events.subject))
	s.Subject = status.Subject{Name: name, Version: about.Version, PURL: about.PURL()}

	if revocation != nil {
		details.Revocation = *revocation.covering(about)
		if revocation.Version == "" {
			s.Notes = []string{"The revocation covers every version."}
		}
	} else if len(events.revocations) > 0 && claim != nil {
		s.Notes = append(s.Notes, "Another version of it is revoked.")
	}
	if s.Verdict != status.Unknown {
		details.State = s.Verdict
		s.Registry = details
	}
	return s, nil
}

// withoutReceipt returns the status of a version that nobody ran. The revocation may be nil.
func (events *subjectEvents) withoutReceipt(revocation *status.Revocation) status.Status {
	why := "The registry shows no receipt for it."
	if len(events.claims) > 0 {
		why = "The registry shows receipts for other versions only, and they say nothing of this one."
	}
	if events.hasUnpublished {
		why += " It holds runs of unpublished code that took this name, which say nothing of the package."
	}
	s := status.None(status.Subject{}, why)
	if revocation != nil {
		s.Revoke(*revocation)
	}
	return s
}

func (events *subjectEvents) addOwnRevocations(ctx context.Context) error {
	if events.reader.Own == nil {
		return nil
	}
	return events.reader.Own.Read(ctx, func(v *View) error {
		found, err := v.Find(ctx, Query{Subject: events.subject})
		events.revocations = append(events.revocations, events.reader.eventsOn(found, events.subject).revocations...)
		return err
	})
}

// provedReceipt checks that e is in the log, and returns its verified receipt.
func (e Entry) provedReceipt(ctx context.Context, source Source) (*receipt.Receipt, error) {
	if err := source.Prove(ctx, e); err != nil {
		return nil, err
	}
	return e.Receipt(ctx, source)
}

// standing says how a claim stands by the reader's clock. The revocation may be nil.
func (r Reader) standing(claim Entry, revocation *Entry) status.Standing {
	expires := r.expiry(claim)
	return status.Standing{
		Revocation: revocation.covering(claim.Claim),
		Expired:    !r.Now.Before(expires),
		ExpiresAt:  expires,
		Postdated:  claim.RanAt.After(r.Now.Add(limits.ClockSkew)),
	}
}

// covering describes a revocation as it bears on a claim that it covers. It is nil if e is.
func (e *Entry) covering(c Claim) *status.Revocation {
	if e == nil {
		return nil
	}
	revocation := &status.Revocation{RevokedAt: e.At, RevocationReason: e.Reason}
	if !e.names(c.Version) {
		revocation.SameCodeAs = e.Version
	}
	return revocation
}

func (r Reader) expiry(e Entry) time.Time {
	lifetime := e.ExpiresAt.Sub(e.RanAt)
	if r.Own != nil {
		lifetime = min(lifetime, limits.ClaimLifetime)
	}
	return e.RanAt.Add(lifetime)
}

// notes tells the reader of the receipts that were passed over for the chosen one.
func (events *subjectEvents) notes(chosen Entry, asked string) (notes []string) {
	if asked == "" {
		notes = append(notes, events.whyThisVersion(chosen.Version))
	}
	reader := events.reader
	laterButLighter := func(e Entry) bool {
		lighter := reader.weight(e.Claim) < reader.weight(chosen.Claim) && !reader.sameWeight(chosen.Claim, e.Claim)
		relevant := asked == "" || sameVersion(events.subject, e.Version, asked)
		return lighter && relevant && e.RanAt.After(chosen.RanAt)
	}
	if slices.ContainsFunc(events.claims, laterButLighter) {
		notes = append(notes, "A later receipt was passed over: its issuer is not trusted, or it only claims the name.")
	}
	runs := events.runsOf(chosen.Version)
	if runs[0].Index != chosen.Index {
		notes = append(notes, "A later run was passed over: it was a weaker test of the same code.")
	}
	failed := func(e Entry) bool { return e.Run.Outcome == receipt.NotConformant }
	if !failed(chosen) && slices.ContainsFunc(runs, failed) {
		notes = append(notes, "An earlier run of this version broke a promise.")
	}
	return notes
}

// whyThisVersion explains the choice of a version to a reader who named none.
func (events *subjectEvents) whyThisVersion(version string) string {
	if slices.ContainsFunc(events.claims, func(e Entry) bool { return compareVersions(e.Version, version) > 0 }) {
		return "A newer version is on record, with a receipt that counts for less. This says nothing of that version."
	}
	return "No version was asked for, so this is the newest on record. It says nothing of any other."
}
