// Package privacy keeps what is the user's out of what is published.
//
// It goes by origin. [Survey] looks up each word and short phrase of the text to be
// published. One that is in a value or a file of the user's, and is neither common
// nor in the server's code, can only have come from the user. A [Masker] then replaces
// it wherever it stands. All that passes between the two is a map from private text to
// its label, so saved evidence can be masked again with none of the user's files at hand.
package privacy

import (
	"maps"
	"slices"
	"strings"

	"saydo/internal/evidence/taint"
	"saydo/internal/evidence/taint/peel"
)

// The labels of what a survey finds. They never vary, so that two runs mask alike.
const (
	// Label stands for words of the user's.
	Label = "<private>"
	// secretLabel stands for a credential from one of the user's files.
	secretLabel = "<secret>"
)

// A Masker takes the user's values and words out of text. It is safe for concurrent use.
type Masker struct {
	values *taint.Masker
	// terms holds the private words and phrases, folded.
	terms map[string]bool
	// names and choices give each of the server's names and other strings a label of its own. See [Masker.Number].
	names, choices map[string]string
	// inSentence puts the labels of names into a longer text.
	inSentence *strings.Replacer
}

// NewMasker returns a Masker for a map from private text to its label.
func NewMasker(private map[string]string) *Masker {
	m := &Masker{values: NewValueMasker(private), terms: map[string]bool{}}
	for text, label := range private {
		if label == Label {
			m.terms[text] = true
		}
	}
	return m
}

// NewValueMasker returns a masker of values and credentials alone. It is for what
// only the user reads, who needs to see which of their files is meant.
func NewValueMasker(private map[string]string) *taint.Masker {
	values := maps.Clone(private)
	maps.DeleteFunc(values, func(_, label string) bool { return label == Label })
	return taint.NewMasker(values)
}

// Mask returns text with a label in the place of each private part.
func (m *Masker) Mask(text string) string { return maskTerms(m.values.Mask(text), m.terms) }

// maskTerms replaces each stretch of private words by one label.
func maskTerms(text string, terms map[string]bool) string {
	if len(terms) == 0 {
		return text
	}
	for _, read := range readings {
		words := read(text)
		hidden := make([]bool, len(words))
		for i := range words {
			for n := 1; n <= longestPhrase && i+n <= len(words); n++ {
				if terms[phrase(words[i:i+n])] {
					for j := range n {
						hidden[i+j] = true
					}
				}
			}
		}
		text = replaceHidden(text, words, hidden)
	}
	return text
}

func replaceHidden(text string, words []word, hidden []bool) string {
	var out strings.Builder
	done := 0
	for i, w := range words {
		if !hidden[i] {
			continue
		}
		// Slashes and quotes stay, so that a path keeps its depth and a sentence its shape.
		if between := text[done:w.start]; i == 0 || !hidden[i-1] || strings.ContainsAny(between, "/\"\n;") {
			out.WriteString(between + Label)
		}
		done = w.end
	}
	return out.String() + text[done:]
}

// readings are the ways to split a text into words. Both are needed: "a%20b" holds
// the word "b", and "C:\notes" the word "notes".
var readings = []func(string) []word{unescapedWords, plainWords}

func plainWords(text string) (words []word) {
	eachWord([]byte(text), func(folded []byte, start, end int) {
		words = append(words, word{string(folded), text[start:end], start, end})
	})
	return words
}

// unescapedWords reads a text without its escapes. It returns nil if there are none.
func unescapedWords(text string) []word {
	inner, from, escapes := peel.Unescape([]byte(text), true)
	if escapes == "" {
		return nil
	}
	words := plainWords(string(inner))
	for i, w := range words {
		words[i].start, words[i].end = from[w.start], from[w.end]
	}
	return words
}

// HasLabel reports whether a text was masked, by a survey or for one of some private values.
func HasLabel(text string, private map[string]string) bool {
	labels := append(slices.Collect(maps.Values(private)), Label, secretLabel)
	text = withoutNumbers(text)
	return slices.ContainsFunc(labels, func(label string) bool { return strings.Contains(text, label) })
}
