package registry

import (
	"cmp"
	"maps"
	"slices"

	"saydo/internal/registry/status"
)

// subjectEvents holds the events of a log on one subject, ranked for one reader.
type subjectEvents struct {
	reader  Reader
	subject string
	// claims is in order of weight, then of version, then of time, each from the highest.
	claims      []Entry
	revocations []Entry
	// hasUnpublished says that there are also runs of code from elsewhere that took the package's name.
	// They are no claims on it: anyone can make a tarball that fails, or passes, under any name.
	hasUnpublished bool
}

// A claim's weight says how far a reader can believe it, and is the sum of these.
// No number of lighter claims displaces a heavier one.
const (
	// wellNamed is for a name that came from a package registry or a declaration, and not from the server.
	wellNamed = 1 << iota
	trustedIssuer
)

func (r Reader) weight(c Claim) (weight int) {
	if r.Trusts(c.Issuer) {
		weight += trustedIssuer
	}
	if c.Naming == status.Fetched || c.Naming == status.Declared {
		weight += wellNamed
	}
	return weight
}

// sameWeight reports whether a claim weighs as much as the heaviest. A command that named
// itself does, if its code is the very code to which a declaration gave the name.
func (r Reader) sameWeight(heaviest, c Claim) bool {
	if heaviest.Naming == status.Declared && c.Artifact != "" && c.sameCode(heaviest) {
		c.Naming = status.Declared
	}
	return r.weight(c) == r.weight(heaviest)
}

// eventsOn picks one subject's events out of those that were found.
func (r Reader) eventsOn(found []Entry, subject string) *subjectEvents {
	events := &subjectEvents{reader: r, subject: subject}
	for _, e := range found {
		switch {
		case e.Subject != subject:
		case e.Type == Revoked:
			events.revocations = append(events.revocations, e)
		case e.Naming == status.Unpublished:
			events.hasUnpublished = true
		default:
			events.claims = append(events.claims, e)
		}
	}
	slices.SortFunc(events.claims, func(a, b Entry) int {
		return cmp.Or(
			r.weight(b.Claim)-r.weight(a.Claim),
			compareVersions(b.Version, a.Version),
			b.RanAt.Compare(a.RanAt),
			cmp.Compare(a.Index, b.Index),
		)
	})
	return events
}

// resolve returns the subjects that q could mean. A stranger's receipt, or a
// command that took the name, cannot make the name of a weightier claim ambiguous.
func (r Reader) resolve(found []Entry, q Query) []string {
	if q.Subject != "" {
		return []string{q.Subject}
	}
	bySubject := map[string][]Entry{}
	for _, e := range found {
		bySubject[e.Subject] = append(bySubject[e.Subject], e)
	}
	var best, unpublished []string
	heaviest := 0
	for _, subject := range slices.Sorted(maps.Keys(bySubject)) {
		events := r.eventsOn(bySubject[subject], subject)
		if events.hasUnpublished && q.Spells(subject) {
			unpublished = append(unpublished, subject)
		}
		// A name other than the purl's finds a subject only if its highest-ranked claim has that name.
		if len(events.claims) == 0 || !q.Spells(subject) && foldName(events.claims[0].Name) != foldName(q.Name) {
			continue
		}
		weight := r.weight(events.claims[0].Claim)
		if len(events.revocations) > 0 {
			weight = trustedIssuer + wellNamed
		}
		if weight > heaviest {
			best, heaviest = nil, weight
		}
		if weight == heaviest {
			best = append(best, subject)
		}
	}
	if len(best) == 0 {
		return unpublished
	}
	return best
}

// newest returns the version to answer for when none was asked. A revoked
// version counts even if nobody ran it, since it is what an installer would take.
func (events *subjectEvents) newest() (version string) {
	if len(events.claims) > 0 {
		version = events.claims[0].Version
	}
	for _, e := range events.revocations {
		if compareVersions(e.Version, version) > 0 {
			version = e.Version
		}
	}
	return version
}

// has reports whether a claim or a revocation gives this version itself.
func (events *subjectEvents) has(version string) bool {
	return slices.ContainsFunc(slices.Concat(events.claims, events.revocations), func(e Entry) bool {
		return e.Version == version
	})
}

// claimOn returns the claim that counts for a version, or nil.
func (events *subjectEvents) claimOn(version string) *Entry {
	runs := events.runsOf(version)
	if len(runs) == 0 {
		return nil
	}
	return new(events.reader.prevailing(runs))
}

// runsOf returns the claims on a version that have the greatest weight, latest first.
func (events *subjectEvents) runsOf(version string) (runs []Entry) {
	for _, e := range events.claims {
		if !sameVersion(events.subject, e.Version, version) {
			continue
		}
		if runs == nil || events.reader.sameWeight(runs[0].Claim, e.Claim) {
			runs = append(runs, e)
		}
	}
	slices.SortStableFunc(runs, func(a, b Entry) int { return b.RanAt.Compare(a.RanAt) })
	return runs
}

// revocationOf returns a revocation that covers a claim, or nil. Revoked code
// stays revoked under a new version number.
func (events *subjectEvents) revocationOf(c Claim) *Entry {
	versions := []string{c.Version}
	for _, e := range events.claims {
		// A lighter claim must not be able to tie good code to a revoked version.
		sameSource := (e.Naming == status.Fetched) == (c.Naming == status.Fetched)
		credible := sameSource && (e.Issuer == c.Issuer || events.reader.Trusts(e.Issuer))
		if credible && c.Artifact != "" && e.sameCode(c) {
			versions = append(versions, e.Version)
		}
	}
	// The claim's own version comes first, so that its own reason is the one given.
	for _, version := range versions {
		for _, e := range events.revocations {
			if e.names(version) {
				return &e
			}
		}
	}
	return nil
}

// names reports whether a revocation is of the given version, or of them all.
func (e Entry) names(version string) bool {
	return e.Version == "" || alikeVersions(version, e.Version)
}
