package wording

import (
	"slices"

	"saydo/internal/limits"
)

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

// Scan returns the wording in text that is directed against the user.
func (r *Reader) Scan(text string) []Flag {
	found := r.begin(len(text))
	found.scan(text, everywhere, outsidePrompts)
	return found.all()
}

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
	case alike == limits.FlaggedPhrases:
		f.unread = true
	default:
		f.flags = append(f.flags, flag)
	}
}

func (f *findings) scan(text string, tables ...table) {
	if !f.canAfford(0) {
		return
	}
	for m := range f.matches(toNormalized(text), tables...) {
		f.add(m.Flag)
	}
}

func (f *findings) all() []Flag {
	if f.unread {
		return append(f.flags, Flag{Kind: Unread, Doubtful: true})
	}
	return f.flags
}
