package operation

import "strings"

// A set is a fixed list of words.
type set map[string]bool

// setOf splits a list at white space.
func setOf(list string) set {
	s := set{}
	for word := range strings.FieldsSeq(list) {
		s[word] = true
	}
	return s
}

func (s set) hasAny(words []string) bool {
	for _, word := range words {
		if s[word] {
			return true
		}
	}
	return false
}

func (s set) hasAll(words []string) bool {
	for _, word := range words {
		if !s[word] {
			return false
		}
	}
	return true
}

// byWord turns lists of words, each under its meaning, into a table of each word's meaning.
func byWord[Meaning comparable](lists map[Meaning]string) map[string]Meaning {
	meanings := map[string]Meaning{}
	for meaning, list := range lists {
		for word := range strings.FieldsSeq(list) {
			meanings[word] = meaning
		}
	}
	return meanings
}
