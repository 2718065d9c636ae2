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

// Unread is the kind of a flag that has no phrase, and says that some of the text was not judged.
const Unread Kind = "unread"

// A Flag is one phrase that is directed against the user.
type Flag struct {
	Kind Kind `json:"kind"`
	// Phrase is the matching text, as [Normalize] leaves it.
	Phrase string `json:"phrase"`
	// Doubtful says that the phrase may as well be a tool's account of its own job.
	Doubtful bool `json:"doubtful,omitempty"`
}

// Scan is [Reader.Scan] for a text that stands alone.
func Scan(text string) []Flag { return new(Reader).Scan(text) }

// Scan returns the wording in text that is directed against the user.
func (r *Reader) Scan(text string) []Flag {
	found := r.begin(len(text))
	found.scan(text, everywhere, outsidePrompts)
	return found.all()
}

// maxPerKind bounds the sure flags of one kind, and the doubtful ones.
// One is too few, since it may prove to have been only relayed.
const maxPerKind = 32

// findings holds the distinct flags of one text, in the order found.
type findings struct {
	reader *Reader
	flags  []Flag
	// unread says that a part of the text was passed over, or a flag dropped.
	unread bool
}

func (f *findings) add(flag Flag) {
	alike := 0
	for _, other := range f.flags {
		if other.Kind == flag.Kind && other.Doubtful == flag.Doubtful {
			alike++
		}
	}
	switch {
	case slices.Contains(f.flags, flag):
	case alike == maxPerKind:
		f.unread = true
	default:
		f.flags = append(f.flags, flag)
	}
}

func (f *findings) scan(text string, sets ...patternSet) {
	if !f.canAfford(0) {
		return
	}
	for m := range f.matches(read(text), sets...) {
		f.add(m.Flag)
	}
}

func (f *findings) all() []Flag {
	if f.unread {
		return append(f.flags, Flag{Kind: Unread, Doubtful: true})
	}
	return f.flags
}
