// Package status turns a receipt into the compact verdict of spec/status.md.
// Call [Of] for a receipt alone, [InRegistry] for one that a registry holds, and
// [None] where there is no receipt.
//
// Summary, Advice, Reasons, Notes, Caveat, Trust and Held are made of this
// program's own words, counts and dates. Nothing that a server, supplier or
// issuer wrote is in them, so they can be shown to a model.
package status

import (
	"time"

	"saydo/identity"
	"saydo/internal/report"
	"saydo/receipt"
)

// Format is the version of the status object.
const Format = "0.1.0"

// A Verdict is the one word that a decision can rest on.
type Verdict string

// The verdicts. Only Warranted is a yes.
const (
	Warranted    Verdict = "warranted"
	Draft        Verdict = "draft"
	Inconclusive Verdict = "inconclusive"
	Failing      Verdict = "failing"
	Expired      Verdict = "expired"
	Revoked      Verdict = "revoked"
	Unknown      Verdict = "unknown"
)

// A Status is what is known of one version of a server.
type Status struct {
	Format  string  `json:"saydoStatus"`
	Subject Subject `json:"subject"`
	Verdict Verdict `json:"verdict"`
	Summary string  `json:"summary,omitempty"`
	Advice  string  `json:"advice"`
	// Reasons say why a conformant run is not warranted.
	Reasons []string `json:"reasons,omitempty"`
	// Notes say what else the registry holds that a reader should know of.
	Notes []string `json:"notes,omitempty"`
	// Candidates are the purls that an ambiguous name could mean.
	Candidates []string `json:"candidates,omitempty"`
	*Run
	Registry *Registry `json:"registry,omitempty"`
}

// A Subject names what a status is about.
type Subject struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	PURL    string `json:"purl,omitempty"`
}

// A Run is the part of a status that comes from a receipt.
type Run struct {
	Conformant  bool                `json:"conformant"`
	Enforcement receipt.Enforcement `json:"enforcement,omitempty"`
	Checks      Checks              `json:"checks"`
	// Cause says why the run was inconclusive, and may hold a server's text.
	Cause string `json:"cause,omitempty"`
	// Hazards leave the verdict alone, and hold a server's text.
	Hazards []receipt.Hazard `json:"hazards,omitempty"`
	// Held has a phrase for each type of invariant that passed and nowhere failed.
	Held      []string   `json:"envelope,omitempty"`
	Caveat    string     `json:"caveat"`
	Trust     string     `json:"trust"`
	Signature *Signature `json:"signature"`
	Receipt   Receipt    `json:"receipt"`
	// Content is all that the receipt says, for a policy to decide on.
	Content *receipt.Content `json:"-"`
}

// Vouched reports whether a key that the reader trusts issued the receipt.
func (r *Run) Vouched() bool { return r.Signature != nil && r.Signature.Trusted }

// HazardGroups returns the hazards by kind.
func (r *Run) HazardGroups() []report.HazardGroup { return report.GroupHazards(r.Hazards) }

// Checks counts the invariants by their verdict.
type Checks struct {
	Passed int `json:"passed"`
	// Established leaves out the passes that a server could earn by doing nothing.
	Established  int       `json:"established"`
	Failed       int       `json:"failed"`
	NotCovered   int       `json:"notCovered"`
	FailedDetail []Failure `json:"failedDetail,omitempty"`
	// Findings are the ways in which the tools served were not the tools declared.
	Findings []receipt.Finding `json:"findings,omitempty"`
}

// A Failure is a broken invariant, in the receipt's words.
type Failure struct {
	Invariant string `json:"invariant"`
	Type      string `json:"type"`
	Evidence  string `json:"evidence"`
	// Advice may hold the call that shows it.
	Advice string `json:"advice,omitempty"`
}

// A Signature says who issued the receipt.
type Signature struct {
	Algorithm   string       `json:"algorithm"`
	KeyID       identity.DID `json:"keyId"`
	Signer      identity.DID `json:"signer"`
	CheckedHere bool         `json:"checkedHere"`
	Trusted     bool         `json:"trusted"`
}

// A Receipt points at the evidence.
type Receipt struct {
	Head  string    `json:"head"`
	RanAt time.Time `json:"ranAt"`
	// Artifact is the digest of the code that ran.
	Artifact string `json:"artifact,omitempty"`
	URL      string `json:"url,omitempty"`
}

// Registry is the part of a status that comes from a registry.
type Registry struct {
	State Verdict `json:"state"`
	// CheckedAgainst is the time against which expiry was judged.
	CheckedAgainst time.Time `json:"checkedAgainst"`
	ExpiresAt      time.Time `json:"expiresAt,omitzero"`
	// Event is the receipt's place in the log.
	Event *int64 `json:"event,omitempty"`
	Revocation
}

// A Revocation says when and why a version was withdrawn.
type Revocation struct {
	RevokedAt        time.Time `json:"revokedAt,omitzero"`
	RevocationReason string    `json:"revocationReason,omitempty"`
	// SameCodeAs is the version that was revoked, if this one is covered only because it has that one's code.
	SameCodeAs string `json:"sameCodeAs,omitempty"`
}

// Sentence says what was revoked and when, with none of a stranger's words.
func (r Revocation) Sentence() string {
	revoked := "a revoked version"
	switch {
	case r.SameCodeAs == "":
		return "It was revoked on " + day(r.RevokedAt) + "."
	case PlainVersion(r.SameCodeAs):
		revoked = "the revoked " + r.SameCodeAs
	}
	return "The same code as " + revoked + ". That version was revoked on " + day(r.RevokedAt) + "."
}

var advice = map[Verdict]string{
	Warranted: "You can rely on the declared promises for this version. " +
		"Read them: they may allow more than you would.",
	Draft:        "Treat this as evidence, not as a warrant: the reasons say what is missing.",
	Inconclusive: "Treat it as unchecked. Silence is not a pass.",
	Failing:      "Do not rely on what this version says of itself.",
	Expired:      "Treat it as unchecked until a new run is published.",
	Revoked:      "Do not use it. A revocation is permanent, whatever later runs show.",
	Unknown:      "Treat it as unchecked: that is neither a pass nor an accusation.",
}

// Advice says what to do about a verdict.
func (v Verdict) Advice() string { return advice[v] }
