package registry

import (
	"context"
	"slices"

	"saydo/internal/registry/status"
	"saydo/receipt"
)

// A revocation has no head, so the index of heads finds them all without a scan.
const revokedSubjects = `SELECT DISTINCT subject FROM entries INDEXED BY entries_by_head WHERE head = ''`

// Revocations returns what [View.Find] does, for every subject that has a revocation.
func (v *View) Revocations(ctx context.Context) ([]Entry, error) {
	return v.findEach(ctx, revokedSubjects)
}

// RevocationsNear returns the part of [View.Revocations] that can bear on a server, proved to be in the log.
func (v *View) RevocationsNear(ctx context.Context, server receipt.Content) ([]Entry, error) {
	const near = `SELECT subject FROM (` + revokedSubjects + `) AS revoked WHERE subject = ?1 OR EXISTS (
		SELECT 1 FROM entries WHERE subject = revoked.subject AND artifact != '' AND artifact IN (?2, ?3))`
	c := claimOf(&receipt.Receipt{Content: server})
	found, err := v.findEach(ctx, near, c.Subject, c.Artifact, c.Entry)
	for i := 0; i < len(found) && err == nil; i++ {
		err = v.Prove(ctx, found[i])
	}
	return found, err
}

func (v *View) findEach(ctx context.Context, subjectsQuery string, args ...any) ([]Entry, error) {
	subjects, err := collect(ctx, v.tx, scanText, subjectsQuery, args...)
	if err != nil {
		return nil, err
	}
	all := []Entry{}
	for _, subject := range subjects {
		found, err := v.Find(ctx, Query{Subject: subject})
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// A Tie says what a revocation has to do with a server.
type Tie int

// The ties, from the weakest.
const (
	Untied Tie = iota
	// Namesake is other code that only takes the name of what was revoked. It is not revoked.
	Namesake
	// SameCode is the revoked code under another name or version.
	SameCode
	// Named is the server that the revocation names.
	Named
)

// RevocationOf returns the revocation among found that is most closely tied to a server in hand. Of the
// server it needs the subject and the artifact, and whether its contract was inferred. spec/registry.md has the rules.
func (r Reader) RevocationOf(found []Entry, server receipt.Content) (closest Entry, tie Tie) {
	c := claimOf(&receipt.Receipt{Content: server})
	consider := func(revocation Entry, t Tie) {
		if t > tie {
			closest, tie = revocation, t
		}
	}
	// A partial digest may be only an interpreter's or a loader's, which other servers share.
	identified := c.Artifact != "" && !server.Artifact.Partial
	counting := r.eventsOn(found, c.Subject).claimOn(c.Version)
	bySubject := map[string][]Entry{}
	for _, e := range found {
		bySubject[e.Subject] = append(bySubject[e.Subject], e)
	}
	for _, revocation := range found {
		if revocation.Type != Revoked {
			continue
		}
		runs := revocation.withdrawn(bySubject[revocation.Subject])
		switch {
		case revocation.Subject != c.Subject || !revocation.names(c.Version):
		case c.isMeantBy(revocation, runs):
			consider(revocation, Named)
		default:
			consider(revocation, Namesake)
		}
		if identified && r.holdCode(runs, c, counting) {
			consider(revocation, SameCode)
		}
	}
	return closest, tie
}

// holdCode reports whether a credible one of the withdrawn runs was of c's code. A stranger's receipt
// must not tie good code to a revoked version. counting is the claim that counts for c's version, or nil.
func (r Reader) holdCode(withdrawn []Entry, c Claim, counting *Entry) bool {
	isTrusted := func(e Entry) bool { return r.Trusts(e.Issuer) }
	// A command may have been revoked under the name that a declaration gave it, so its code is all there is
	// to know it by. With no better run on record, a stranger's is the one that the operator revoked.
	anyWillDo := c.Naming != status.Fetched && !slices.ContainsFunc(withdrawn, isTrusted)
	return slices.ContainsFunc(withdrawn, func(e Entry) bool {
		sameIssuer := counting != nil && counting.Issuer == e.Issuer && counting.sameCode(c)
		return e.sameCode(c) && (anyWillDo || isTrusted(e) || sameIssuer)
	})
}

// withdrawn returns, of a subject's events, the runs of the code that a revocation is about. Where
// the published package is among them, it is about that, and not about what only took its name.
func (e Entry) withdrawn(events []Entry) []Entry {
	runs := slices.DeleteFunc(slices.Clone(events), func(run Entry) bool {
		return run.Type != Published || !e.names(run.Version)
	})
	if slices.ContainsFunc(runs, func(run Entry) bool { return run.Naming == status.Fetched }) {
		return slices.DeleteFunc(runs, func(run Entry) bool { return run.Naming != status.Fetched })
	}
	return runs
}

// isMeantBy reports whether a server with the name and version that a revocation gives is the one that
// was revoked. Many commands call themselves "server" 1.0.0, and anyone can pack a tarball under any name.
func (c Claim) isMeantBy(revocation Entry, withdrawn []Entry) bool {
	sameCode := func(e Entry) bool { return e.sameCode(c) }
	ofItsKind := func(e Entry) bool {
		return e.Naming != status.Fetched && (e.Naming == status.Unpublished) == (c.Naming == status.Unpublished)
	}
	switch {
	case c.Naming == status.Fetched || c.Naming == status.Declared || slices.ContainsFunc(withdrawn, sameCode):
		return true
	case len(withdrawn) == 0: // Nobody ran that version, so the name is all that there is to go by.
		return c.Naming != status.Unpublished
	}
	return revocation.Version == "" && slices.ContainsFunc(withdrawn, ofItsKind)
}
