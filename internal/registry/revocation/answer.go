package revocation

import (
	"cmp"
	"fmt"
	"time"

	"saydo/internal/limits"
	"saydo/internal/safetext"
)

// A Revocation is one that covers a server. Its PURL and Reason are a stranger's text, if it has a Registry.
type Revocation struct {
	// PURL is what was revoked.
	PURL   string    `json:"purl"`
	Reason string    `json:"reason"`
	At     time.Time `json:"revokedAt"`
	// Registry is the address of the one that says so, or "" for the user's own.
	Registry     string `json:"registry,omitempty"`
	EveryVersion bool   `json:"everyVersion,omitempty"`
	// SameCode says that the server goes by another name or version than PURL.
	SameCode bool `json:"sameCode,omitempty"`
}

// String says in one line what was revoked, by whom, when and why. It is "" for nil.
func (r *Revocation) String() string {
	if r == nil {
		return ""
	}
	what, who := safetext.Clip(r.PURL, limits.SubjectBytes), "your registry"
	switch {
	case r.SameCode:
		what = "it is the same code as " + what + ", which"
	case r.EveryVersion:
		what = "every version of " + what
	}
	if r.Registry != "" {
		who = r.Registry
	}
	why := safetext.Clip(r.Reason, limits.RevocationBytes)
	return safetext.Line(fmt.Sprintf("%s was revoked in %s on %s: %s", what, who, r.At.Format(time.DateOnly), why))
}

// An Answer is what the registries say of one server.
type Answer struct {
	// Revoked is nil unless one of them has revoked it.
	Revoked *Revocation
	// Unreadable says why a registry on this machine could not be read, and Unanswered why a served one gave
	// no good answer. The revocations that the latter gave before have still been applied.
	Unreadable, Unanswered error

	namesake *Revocation
}

// Doubt says why a server that was not found to be revoked still may be, or is nil.
func (a Answer) Doubt() error {
	cause := cmp.Or(a.Unreadable, a.Unanswered)
	if cause == nil || a.Revoked != nil {
		return nil
	}
	return fmt.Errorf("whether it is revoked is not known: %w", cause)
}

// Note speaks of a revoked server whose name this one only shares, or is "".
func (a Answer) Note() string {
	if a.namesake == nil || a.Revoked != nil {
		return ""
	}
	return "its name is that of a revoked server, though its code is not: " + a.namesake.String()
}
