package privacy

import (
	"bytes"

	"saydo/internal/evidence/taint/shape"
)

// isReshaped reports whether a word was made from the user's: by joining several, by
// clipping one, or by adding to one. A dependency's word may look so by chance.
func (s *survey) isReshaped(w word) bool {
	if s.impersonal || s.index.seen(w.folded)&inLibrary != 0 {
		return false
	}
	// A long stretch identifies the user even with a little added, such as a country's dialling code.
	const long, added = 9, 3
	shared := s.index.overlap(w.folded, inJoined)
	if s.index.seen(w.folded)&inJoined != 0 || shared == len(w.folded) ||
		shared >= long && len(w.folded)-shared <= added {
		return true
	}
	found := false
	eachPart(w.folded, func(part string) {
		found = found || s.index.seen(part)&(inData|inOwn|inLibrary) == inData && !common(part)
	})
	return found
}

// isRegrouped reports whether some words are a number of the user's, with its digits grouped in another way.
func (s *survey) isRegrouped(words []word) bool {
	number := groupedNumber(words)
	return !s.impersonal && number != "" && s.index.overlap(number, inJoined) == len(number)
}

// groupedNumber returns the digits of a number that is written in groups and is longer than a date, or else "".
func groupedNumber(words []word) string {
	const shortest = 9
	number := ""
	for _, w := range words {
		if !shape.IsDigits(w.folded) {
			return ""
		}
		number += w.folded
	}
	if len(number) < shortest {
		return ""
	}
	return number
}

// eachPart visits the stretches inside a word that could each be a name or a number of the user's.
func eachPart(folded string, visit func(part string)) {
	const shortestName, shortestNumber, longestWord = 5, 7, 31 // A longer word is a key or a digest.
	if len(folded) > longestWord {
		return
	}
	for start := range len(folded) {
		for end := start + shortestName; end <= len(folded); end++ {
			part := folded[start:end]
			if part != folded && (len(part) >= shortestNumber || !shape.HasDigit(part)) {
				visit(part)
			}
		}
	}
}

// A joiner notes what the words of a text spell when they are run together.
type joiner struct {
	*index
	// tail holds the last letters before the next word, and last how many of them are the latest word's.
	tail      []byte
	last, end int
}

// next takes the word at data[start:end].
func (j *joiner) next(data, folded []byte, start, end int) {
	const widestGap = 3 // as in "Smith & Sons"
	if gap := data[j.end:start]; len(gap) > widestGap || bytes.IndexByte(gap, '\n') >= 0 {
		j.tail, j.last = j.tail[:0], 0
	}
	j.tail = append(j.tail, folded...)
	j.scanGrams(j.tail, inJoined)
	// Two short words have no gram between them.
	if pair := j.last + len(folded); j.last > 1 && len(folded) > 1 && pair < gramLength {
		if p := j.terms[string(j.tail[len(j.tail)-pair:])]; p != nil {
			*p |= inJoined
		}
	}
	j.tail = append(j.tail[:0], j.tail[max(len(j.tail)-gramLength+1, 0):]...)
	j.last, j.end = len(folded), end
}
