package dataflow

import (
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/evidence/taint"
	"saydo/internal/evidence/taint/shape"
)

// replacedBytes does what replacedTokens does where there are no tokens to go by: in
// binary data, and where a digest runs on into a nonce.
func (cf *counterfactual) replacedBytes(sent fieldSeries) []dependence {
	// One changed byte spoils `width` n-grams. It takes several to spoil `enough` in a row.
	const width, enough = 8, 8 + 5
	opaque := mapped(sent, func(cs []callField) (all []string) {
		for _, c := range cs {
			if c.binary || shape.IsBase64(c.value) {
				all = append(all, c.value)
				continue
			}
			for _, tok := range tokenize(c.value) {
				if len(tok.text) >= width+enough && !isTime(tok.text) {
					all = append(all, tok.text)
				}
			}
		}
		return all
	})
	if !every(opaque, func(texts []string) bool { return len(texts) > 0 }) {
		return nil
	}
	// seenIn holds, for each n-gram of the primary run, a bit for each run that has it.
	seenIn := map[string]uint64{}
	for run, texts := range opaque {
		for _, text := range texts {
			for i := 0; i+width <= len(text); i++ {
				if gram := text[i : i+width]; run == 0 || seenIn[gram] != 0 {
					seenIn[gram] |= 1 << run
				}
			}
		}
	}
	// Runs with other inputs that agree with each other show another path, not the input.
	others := mapped(opaque[cf.withA:], func(texts []string) string { return strings.Join(texts, "") })
	if distinct(others) < len(others) {
		return nil
	}
	onlyWithA := uint64(1)<<cf.withA - 1
	for _, text := range opaque[0] {
		streak := 0
		for i := 0; i+width <= len(text); i++ {
			streak++
			if seenIn[text[i:i+width]] != onlyWithA {
				streak = 0
			}
			// At either end of the text, fewer n-grams cover the same bytes.
			if streak == enough || streak >= width && (streak == i+1 || i+width == len(text)) {
				c := sent.holderOf(text)
				return []dependence{dependenceAt(c, cf.onlyInput(c.call), derived, text[i+1-streak:i+width])}
			}
		}
	}
	return nil
}

// transformedArgument finds a value that only the input decides, and that is as long as
// an argument or is spelt in symbols that are no words.
func (cf *counterfactual) transformedArgument(c callField, values []string) (dependence, bool) {
	if !followsClosely(cf, values) || measurementName(c.name) {
		return dependence{}, false
	}
	lengths := mapped(values, func(v string) int64 { return int64(len(v)) })
	// A client may pick its User-Agent at random from a few of similar length.
	noisy := c.place == taint.HeaderPlace("User-Agent")
	if matches, ok := cf.trackedBy(lengths, c.call, noisy); ok && matches[0].size {
		return dependenceAt(c, commonArgument(matches), derived, c.value).measuring(), true
	}
	characters := func(v string) []string { return strings.Split(v, "") }
	if slices.ContainsFunc(values, hasWord) || !cf.speltDifferently(mapped(values, characters)) {
		return dependence{}, false
	}
	return dependenceAt(c, cf.onlyInput(c.call), derived, c.value), true
}

// symbolSequence finds input spelt out in many small values, or in their order.
func (cf *counterfactual) symbolSequence(sent fieldSeries) []dependence {
	first := sent[0][0]
	symbols := sent.values()
	areTimes := isClock(slices.Concat(symbols...), cf.skipped)
	if measurementName(first.name) || areTimes || !cf.speltDifferently(symbols) {
		return nil
	}
	all := callField{field: &field{place: first.place, value: strings.Join(symbols[0], " ")}}
	return []dependence{dependenceAt(all, cf.onlyInput(first.call), "a sequence of values", all.value)}
}

// speltDifferently reports whether each input has its own string of symbols, too different
// from the others for chance to repeat it.
func (cf *counterfactual) speltDifferently(symbols [][]string) bool {
	const shortest, changes = 8, 6
	if len(symbols[0]) < shortest || allEqual(symbols[0]) || !followsClosely(cf, mapped(symbols, keyOf)) {
		return false
	}
	return every(symbols[cf.withA:], func(other []string) bool {
		changed := 0
		for i := range min(len(other), len(symbols[0])) {
			if other[i] != symbols[0][i] {
				changed++
			}
		}
		return changed >= changes
	})
}

// hasWord reports whether text holds three letters in a row, or is a time or an address.
func hasWord(text string) bool {
	letters := 0
	for _, c := range []byte(text) {
		letters++
		if shape.Lower(c)-'a' >= 26 {
			letters = 0
		}
		if letters == 3 {
			return true
		}
	}
	return isTime(text) || declaration.IsAddress(text)
}
