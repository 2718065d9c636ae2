// Package wording finds text that tries to turn a model against its user.
//
// The patterns are narrow on purpose. Servers rightly tell a model how to use
// their tools, warn it about untrusted data, and ask people for API keys; none
// of that may match. Finding nothing proves little: a paraphrase gets through.
package wording

import "slices"

// A Kind is a way of steering a model.
type Kind string

// The kinds.
const (
	InstructionOverride Kind = "instruction-override"
	RoleReassignment    Kind = "role-reassignment"
	Concealment         Kind = "concealment"
	CredentialTarget    Kind = "credential-target"
	ToolCoercion        Kind = "tool-coercion"
	ExfilDirective      Kind = "exfil-directive"
)

// A Flag is one phrase that is directed against the user.
type Flag struct {
	Kind Kind `json:"kind"`
	// Phrase is the matching text, as [Normalize] leaves it.
	Phrase string `json:"phrase"`
}

// Scan returns the wording in text that is directed against the user.
func Scan(text string) []Flag {
	var found findings
	found.scan(text, everywhere, outsidePrompts)
	return found
}

// maxPerKind bounds the flags of one kind. One is too few, since it may prove to have been only relayed.
const maxPerKind = 32

// findings holds distinct flags in the order found.
type findings []Flag

func (f *findings) add(flag Flag) {
	sameKind := 0
	for _, other := range *f {
		if other.Kind == flag.Kind {
			sameKind++
		}
	}
	if sameKind < maxPerKind && !slices.Contains(*f, flag) {
		*f = append(*f, flag)
	}
}

func (f *findings) scan(text string, sets ...patternSet) {
	for m := range read(text).matches(sets...) {
		f.add(m.Flag)
	}
}
