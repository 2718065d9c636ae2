package privacy

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Number makes [Masked] keep apart what would be masked alike: the second "query_<private>"
// becomes "query_<private#2>". Names are those of tools, resources and prompts. Choices are
// the other strings that the server listed, which a plan may pass as arguments.
//
// A number is a rank in sorted order, so it does not depend on the order of a list, and
// unlike a hash it cannot confirm a guess. Call Number before the masker is shared.
func (m *Masker) Number(names, choices []string) {
	uses := map[string]int{}
	label := func(texts []string) map[string]string {
		labels := map[string]string{}
		for _, text := range slices.Compact(slices.Sorted(slices.Values(texts))) {
			if masked := m.Mask(text); masked != text && m.names[text] == "" {
				uses[masked]++
				labels[text] = withNumber(masked, uses[masked])
			}
		}
		return labels
	}
	m.names = label(names)
	m.choices = label(choices)

	var pairs []string
	longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
	for _, name := range slices.SortedFunc(maps.Keys(m.names), longestFirst) {
		pairs = append(pairs, name, m.names[name])
	}
	if pairs != nil {
		m.inSentence = strings.NewReplacer(pairs...)
	}
}

// withNumber puts a number into the last label of a masked text. The first of a kind has none.
func withNumber(masked string, n int) string {
	end := strings.LastIndexAny(masked, ">]")
	if n == 1 || end < 0 {
		return masked
	}
	return masked[:end] + "#" + strconv.Itoa(n) + masked[end:]
}

var labelNumber = regexp.MustCompile(`#\d+([>\]])`)

func withoutNumbers(text string) string { return labelNumber.ReplaceAllString(text, "$1") }

// maskAs masks a text of some form, with numbers in the labels of names.
func (m *Masker) maskAs(text string, f form) string {
	if label := m.names[text]; label != "" {
		return label
	}
	if label := m.choices[text]; label != "" && f == invention {
		return label
	}
	masked := m.Mask(text)
	if f != sentence && f != quotedName || masked == text || m.inSentence == nil {
		return masked
	}
	// A name may be part of a longer private text, which must still be masked whole.
	if numbered := m.Mask(m.inSentence.Replace(text)); withoutNumbers(numbered) == masked {
		return numbered
	}
	return masked
}

// Restored returns a copy of v with the names and choices that were given to [Masker.Number] put back.
func Restored[T any](m *Masker, v T) T {
	originals := map[string]string{}
	for _, labels := range []map[string]string{m.names, m.choices} {
		for original, label := range labels {
			originals[label] = original
		}
	}
	return rewrite(v, func(text string, _ form) string { return cmp.Or(originals[text], text) })
}
