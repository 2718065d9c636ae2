// Package status turns a receipt into the compact verdict of spec/status.md.
//
// Summary, Advice, Reasons, Notes, Caveat, Trust and Envelope are made of this
// program's own words, counts and dates. Nothing that a server, supplier or
// issuer wrote is in them, so they can be shown to a model.
package status

import (
	"fmt"
	"slices"
	"time"

	"saydo/identity"
	"saydo/internal/safetext"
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
	// Envelope has a phrase for each kind of promise that was kept.
	Envelope  []string   `json:"envelope,omitempty"`
	Caveat    string     `json:"caveat"`
	Trust     string     `json:"trust"`
	Signature *Signature `json:"signature"`
	Receipt   Receipt    `json:"receipt"`
}

// Vouched reports whether a key that the reader trusts issued the receipt.
func (r *Run) Vouched() bool { return r.Signature != nil && r.Signature.Trusted }

// Checks counts the invariants by their verdict.
type Checks struct {
	Passed       int       `json:"passed"`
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
	Event            *int64    `json:"event,omitempty"`
	RevokedAt        time.Time `json:"revokedAt,omitzero"`
	RevocationReason string    `json:"revocationReason,omitempty"`
}

var advice = map[Verdict]string{
	Warranted:    "You can rely on the declared promises for this version. Read them: they may allow more than you would.",
	Draft:        "Treat this as evidence, not as a warrant: the reasons say what is missing.",
	Inconclusive: "Treat it as unchecked. Silence is not a pass.",
	Failing:      "Do not rely on what this version says of itself.",
	Expired:      "Treat it as unchecked until a new run is published.",
	Revoked:      "Do not use it. A revocation is permanent, whatever later runs show.",
	Unknown:      "Treat it as unchecked: that is neither a pass nor an accusation.",
}

// Advice says what to do about a verdict.
func (v Verdict) Advice() string { return advice[v] }

// None returns the status of a subject that has no receipt. why is a sentence.
func None(subject Subject, why string) Status {
	return Status{Format: Format, Subject: subject, Verdict: Unknown, Advice: why + " " + Unknown.Advice()}
}

// Of returns what a receipt is worth to a reader who trusts the given keys.
func Of(r *receipt.Receipt, trusted []identity.DID) Status {
	tally := r.Counts()
	s := Status{
		Format:  Format,
		Subject: Subject{Name: r.Subject.Name, Version: r.Subject.Version, PURL: r.Subject.PURL},
		Run: &Run{
			Conformant:  r.Outcome == receipt.Conformant,
			Enforcement: r.Enforcement,
			Checks:      checksOf(tally),
			Envelope:    envelope(r.Content),
			Caveat:      "One run, on the calls that were made. It says whether promises were kept, not whether the server is safe or good.",
			Trust:       "The receipt is intact but unsigned: anyone could have written it.",
			Receipt:     Receipt{Head: r.Head, RanAt: r.GeneratedAt, Artifact: r.Artifact.Digest},
		},
	}
	run := "The run"
	if r.Signer != "" {
		s.Signature = &Signature{Algorithm: "Ed25519", KeyID: r.Signer, Signer: r.Signer, CheckedHere: true, Trusted: slices.Contains(trusted, r.Signer)}
		s.Trust = "The receipt is intact and signed, by a key that is not trusted."
	}
	if s.Vouched() {
		s.Trust = "The receipt is intact, and signed by a trusted key."
	} else {
		run = "A run that no trusted key vouches for"
	}
	if NamingOf(r.Content) == Claimed {
		s.Notes = append(s.Notes, "Nothing shows that the code that ran is what its name says.")
	}

	if r.Outcome == receipt.Conformant && r.Format.Before(receipt.Format03) {
		s.Notes = append(s.Notes, "The receipt is in an earlier format, whose rules were weaker. A new run may fail.")
	}

	total := tally.Invariants
	switch r.Outcome {
	case receipt.NotConformant:
		s.Verdict, s.Summary = Failing, fmt.Sprintf("%s broke %d of %s.", run, s.Checks.Failed, safetext.Count(total, "invariant"))
		if len(s.Checks.Findings) > 0 {
			s.Summary += " The tools served were not the tools declared."
		}
	case receipt.Conformant:
		s.Verdict, s.Summary = Warranted, fmt.Sprintf("%s passed %d of %s, and broke none.", run, s.Checks.Passed, safetext.Count(total, "invariant"))
		if r.Partial() {
			s.Summary += fmt.Sprintf(" It is partial: %s.", r.Coverage())
		}
		if open := tally.UncoveredBaseline; open > 0 {
			s.Notes = append(s.Notes, safetext.Count(open, "rule")+" of the baseline could be neither passed nor failed.")
		}
		s.Reasons = shortfalls(r, trusted)
		if len(s.Reasons) > 0 {
			s.Verdict = Draft
		}
	default:
		s.Verdict, s.Summary = Inconclusive, run+" established nothing about what the server does."
		if r.Established > 0 {
			s.Summary = run + " showed too little of what the server does."
		}
	}
	s.Advice = s.Verdict.Advice()
	return s
}

// Expire marks a claim that ran out at the given time.
func (s *Status) Expire(at time.Time) {
	s.Summary = fmt.Sprintf("The claim expired on %s; until then it was %s. %s", at.UTC().Format(time.DateOnly), s.Verdict, s.Summary)
	s.Verdict, s.Advice = Expired, Expired.Advice()
}

// Revoke marks a subject that was revoked at the given time.
func (s *Status) Revoke(at time.Time) {
	s.Summary = fmt.Sprintf("It was revoked on %s.", at.UTC().Format(time.DateOnly))
	s.Verdict, s.Advice, s.Reasons = Revoked, Revoked.Advice(), nil
}

func checksOf(tally receipt.Tally) Checks {
	checks := Checks{
		Passed:     tally.Passed,
		Failed:     tally.Failed,
		NotCovered: tally.NotCovered,
		Findings:   tally.BindingFindings,
	}
	for _, v := range tally.Failures {
		checks.FailedDetail = append(checks.FailedDetail, Failure{v.Invariant, string(v.Type), v.Evidence})
	}
	return checks
}
