package registry

import (
	"cmp"
	"maps"
	"slices"

	"saydo/internal/registry/status"
)

// A dossier is what a log holds on one subject, as one reader weighs it.
type dossier struct {
	reader  Reader
	subject string
	// claims is in order of weight, then of version, then of time, each from the highest.
	claims      []Entry
	revocations []Entry
}

// The weights of a claim add up. No number of lighter claims displaces a heavier one.
const (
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

// peers reports whether a claim is as good as the heaviest. A command that
// named itself is, if it is the very code to which a declaration gave the name.
func (r Reader) peers(heaviest, c Claim) bool {
	if heaviest.Naming == status.Declared && c.Artifact != "" && c.Artifact == heaviest.Artifact {
		c.Naming = status.Declared
	}
	return r.weight(c) == r.weight(heaviest)
}

func (r Reader) dossier(found []Entry, subject string) *dossier {
	d := &dossier{reader: r, subject: subject}
	for _, e := range found {
		switch {
		case e.Subject != subject:
		case e.Type == Revoked:
			d.revocations = append(d.revocations, e)
		default:
			d.claims = append(d.claims, e)
		}
	}
	slices.SortFunc(d.claims, func(a, b Entry) int {
		return cmp.Or(r.weight(b.Claim)-r.weight(a.Claim), compareVersions(b.Version, a.Version), b.RanAt.Compare(a.RanAt), cmp.Compare(a.Index, b.Index))
	})
	return d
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
	var best []string
	heaviest := 0
	for _, subject := range slices.Sorted(maps.Keys(bySubject)) {
		d := r.dossier(bySubject[subject], subject)
		// Only the claim that counts may lend its subject another name.
		if len(d.claims) == 0 || !q.Spells(subject) && foldName(d.claims[0].Name) != foldName(q.Name) {
			continue
		}
		weight := r.weight(d.claims[0].Claim)
		if len(d.revocations) > 0 {
			weight = trustedIssuer + wellNamed
		}
		if weight > heaviest {
			best, heaviest = nil, weight
		}
		if weight == heaviest {
			best = append(best, subject)
		}
	}
	return best
}

// newest returns the version to answer for when none was asked. A revoked
// version counts even if nobody ran it, since it is what an installer would take.
func (d *dossier) newest() (version string) {
	if len(d.claims) > 0 {
		version = d.claims[0].Version
	}
	for _, e := range d.revocations {
		if compareVersions(e.Version, version) > 0 {
			version = e.Version
		}
	}
	return version
}

// claimOn returns the claim that counts for a version, or nil.
func (d *dossier) claimOn(version string) *Entry {
	runs := d.runsOf(version)
	if len(runs) == 0 {
		return nil
	}
	return new(d.reader.counting(runs))
}

// runsOf returns the heaviest claims on a version and their peers, latest first.
func (d *dossier) runsOf(version string) (runs []Entry) {
	for _, e := range d.claims {
		if sameVersion(d.subject, e.Version, version) && (runs == nil || d.reader.peers(runs[0].Claim, e.Claim)) {
			runs = append(runs, e)
		}
	}
	slices.SortStableFunc(runs, func(a, b Entry) int { return b.RanAt.Compare(a.RanAt) })
	return runs
}

// revocationOf returns a revocation that covers a claim, or nil. Revoked code
// stays revoked under a new version number.
func (d *dossier) revocationOf(c Claim) *Entry {
	versions := []string{c.Version}
	for _, e := range d.claims {
		// A lighter claim must not be able to tie good code to a revoked version.
		sameSource := (e.Naming == status.Fetched) == (c.Naming == status.Fetched)
		credible := sameSource && (e.Issuer == c.Issuer || d.reader.Trusts(e.Issuer))
		if credible && c.Artifact != "" && e.Artifact == c.Artifact {
			versions = append(versions, e.Version)
		}
	}
	for _, e := range d.revocations {
		if e.Version == "" || slices.ContainsFunc(versions, func(v string) bool { return alikeVersions(v, e.Version) }) {
			return &e
		}
	}
	return nil
}
