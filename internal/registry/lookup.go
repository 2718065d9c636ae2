package registry

import (
	"cmp"
	"context"
	"slices"
	"time"

	"saydo/identity"
	"saydo/internal/limits"
	"saydo/internal/registry/status"
	"saydo/receipt"
)

// A Source is a log at one checkpoint, on this machine or on another.
type Source interface {
	// Find returns, for each subject that q could mean, its revocations and every
	// claim that is not simply an older run of another: the same code, name, issuer and showing.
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
		return r.dossier(found, subjects[0]).status(ctx, source, q.Version)
	}
	s := status.None(status.Subject{Name: q.Name, Version: q.Version}, "The registry shows no receipt under this name.")
	if len(subjects) > 1 {
		s.Advice, s.Candidates = "The name is ambiguous. Ask again with the purl of the one that you mean.", subjects
	}
	return s, nil
}

// List returns the status of up to most subjects, chosen as by [View.Subjects],
// and the subject after which the next page starts, or "".
func (r Reader) List(ctx context.Context, v *View, search, after string, most int) (page []status.Status, next string, err error) {
	subjects, err := v.Subjects(ctx, search, after, most+1)
	if err != nil {
		return nil, "", err
	}
	if len(subjects) > most {
		subjects, next = subjects[:most], subjects[most-1]
	}
	page = make([]status.Status, len(subjects))
	for i, subject := range subjects {
		if page[i], err = r.Status(ctx, v, Query{Subject: subject}); err != nil {
			return nil, "", err
		}
	}
	return page, next, nil
}

func (d *dossier) status(ctx context.Context, source Source, asked string) (s status.Status, err error) {
	shown := len(d.revocations)
	if err := d.addOwnRevocations(ctx); err != nil {
		return s, err
	}
	about := Claim{Subject: d.subject, Version: cmp.Or(asked, d.newest())}
	s = status.None(status.Subject{}, "The registry shows no receipt for it.")
	standing := &status.Registry{CheckedAgainst: d.reader.Now.UTC().Truncate(time.Second)}
	if claim := d.claimOn(about.Version); claim != nil {
		about, standing.Event = claim.Claim, &claim.Index
		if s, standing.ExpiresAt, err = d.reader.weigh(ctx, source, *claim); err != nil {
			return s, err
		}
		s.Notes = append(s.Notes, d.notes(*claim, asked)...)
	} else if len(d.claims) > 0 {
		s = status.None(s.Subject, "The registry shows receipts for other versions only, and they say nothing of this one.")
	}
	s.Subject = status.Subject{Name: cmp.Or(about.Name, nameOf(d.subject)), Version: about.Version, PURL: about.PURL()}

	if revocation := d.revocationOf(about); revocation != nil {
		if slices.Contains(d.revocations[:shown], *revocation) {
			if err := source.Prove(ctx, *revocation); err != nil {
				return status.Status{}, err
			}
		}
		if s.Revoke(revocation.At); revocation.Version == "" {
			s.Notes = []string{"The revocation covers every version."}
		}
		standing.RevokedAt, standing.RevocationReason = revocation.At, revocation.Reason
	} else if len(d.revocations) > 0 && s.Run != nil {
		s.Notes = append(s.Notes, "Another version of it is revoked.")
	}
	if s.Verdict != status.Unknown {
		standing.State, s.Registry = s.Verdict, standing
	}
	return s, nil
}

func (d *dossier) addOwnRevocations(ctx context.Context) error {
	if d.reader.Own == nil {
		return nil
	}
	return d.reader.Own.Read(ctx, func(v *View) error {
		found, err := v.Find(ctx, Query{Subject: d.subject})
		d.revocations = append(d.revocations, d.reader.dossier(found, d.subject).revocations...)
		return err
	})
}

// weigh returns what one claim is worth now, and when it expires.
func (r Reader) weigh(ctx context.Context, source Source, e Entry) (s status.Status, expires time.Time, err error) {
	if err := source.Prove(ctx, e); err != nil {
		return s, expires, err
	}
	verified, err := e.Receipt(ctx, source)
	if err != nil {
		return s, expires, err
	}
	s, expires = status.Of(verified, r.Trusted), r.expiry(e)
	if !r.Now.Before(expires) {
		s.Expire(expires)
	} else if s.Verdict == status.Warranted && e.RanAt.After(r.Now.Add(limits.ClockSkew)) {
		s.Verdict, s.Advice, s.Reasons = status.Draft, status.Draft.Advice(), []string{"the run is dated in the future"}
	}
	return s, expires, nil
}

func (r Reader) expiry(e Entry) time.Time {
	lifetime := e.ExpiresAt.Sub(e.RanAt)
	if r.Own != nil {
		lifetime = min(lifetime, limits.ClaimLifetime)
	}
	return e.RanAt.Add(lifetime)
}

func (d *dossier) notes(chosen Entry, asked string) (notes []string) {
	if asked == "" {
		notes = append(notes, "No version was asked for, so this is the newest on record. It says nothing of any other.")
	}
	if slices.ContainsFunc(d.claims, func(e Entry) bool {
		lighter := d.reader.weight(e.Claim) < d.reader.weight(chosen.Claim) && !d.reader.peers(chosen.Claim, e.Claim)
		return lighter && e.RanAt.After(chosen.RanAt) && (asked == "" || sameVersion(d.subject, e.Version, asked))
	}) {
		notes = append(notes, "A later receipt was passed over: its issuer is not trusted, or it only claims the name.")
	}
	runs := d.runsOf(chosen.Version)
	if runs[0].Index != chosen.Index {
		notes = append(notes, "A later run was passed over: it was a weaker test of the same code.")
	}
	failed := func(e Entry) bool { return e.Run.Outcome == receipt.NotConformant }
	if !failed(chosen) && slices.ContainsFunc(runs, failed) {
		notes = append(notes, "An earlier run of this version broke a promise.")
	}
	return notes
}
