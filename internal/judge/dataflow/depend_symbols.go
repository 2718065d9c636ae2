package dataflow

import (
	"slices"
	"strings"

	"saydo/internal/evidence/taint"
	"saydo/internal/evidence/taint/shape"
)

// stretches does what replaced does where there are no tokens to go by: in
// binary data, and where a digest runs on into a nonce.
func (t *trial) stretches(cells [][]cell) []finding {
	// One changed byte spoils `width` windows. It takes several to spoil `enough` in a row.
	const width, enough = 8, 8 + 5
	opaque := mapped(cells, func(cs []cell) (all []string) {
		for _, c := range cs {
			if c.binary || shape.IsBase64(c.value) {
				all = append(all, c.value)
				continue
			}
			for _, tok := range tokenize(c.value) {
				if _, isTime := parseTime(tok.text); len(tok.text) >= width+enough && !isTime {
					all = append(all, tok.text)
				}
			}
		}
		return all
	})
	if !every(opaque, func(texts []string) bool { return len(texts) > 0 }) {
		return nil
	}
	// seenIn holds, for each window of the primary run, a bit for each run that has it.
	seenIn := map[string]uint64{}
	for run, texts := range opaque {
		for _, text := range texts {
			for i := 0; i+width <= len(text); i++ {
				if window := text[i : i+width]; run == 0 || seenIn[window] != 0 {
					seenIn[window] |= 1 << run
				}
			}
		}
	}
	// Runs with other inputs that agree with each other show another path, not the input.
	if others := mapped(opaque[t.same:], func(texts []string) string { return strings.Join(texts, "") }); distinct(others) < len(others) {
		return nil
	}
	for _, text := range opaque[0] {
		streak := 0
		for i := 0; i+width <= len(text); i++ {
			if streak++; seenIn[text[i:i+width]] != 1<<t.same-1 {
				streak = 0
			}
			// At either end of the text, fewer windows cover the same bytes.
			if streak == enough || streak >= width && (streak == i+1 || i+width == len(text)) {
				c := cells[0][slices.IndexFunc(cells[0], func(c cell) bool { return strings.Contains(c.value, text) })]
				return []finding{findingAt(c, t.onlyInput(c.call), derived, text[i+1-streak:i+width])}
			}
		}
	}
	return nil
}

// transformed finds a value that only the input decides, and that is as long as
// an argument or is spelt in symbols that are no words.
func (t *trial) transformed(c cell, values []string) (finding, bool) {
	if !followsClosely(t, values) || measurementName(c.name) {
		return finding{}, false
	}
	lengths := mapped(values, func(v string) int64 { return int64(len(v)) })
	if like, ok := t.tracked(lengths, c.call, c.place == taint.HeaderPlace("User-Agent")); ok && like[0].size {
		return findingAt(c, inputPhrase(like), derived, c.value), true
	}
	if slices.ContainsFunc(values, hasWord) || !t.spelt(mapped(values, func(v string) []string { return strings.Split(v, "") })) {
		return finding{}, false
	}
	return findingAt(c, t.onlyInput(c.call), derived, c.value), true
}

// sequence finds input spelt out in many small values, or in their order.
func (t *trial) sequence(cells [][]cell) []finding {
	first := cells[0][0]
	symbols := mapped(cells, func(cs []cell) []string { return mapped(cs, func(c cell) string { return c.value }) })
	if measurementName(first.name) || isClock(slices.Concat(symbols...)) || !t.spelt(symbols) {
		return nil
	}
	first.value = strings.Join(symbols[0], " ")
	return []finding{findingAt(first, t.onlyInput(first.call), "a sequence of values", first.value)}
}

// spelt reports whether each input has its own string of symbols, too different
// from the others for chance to repeat it.
func (t *trial) spelt(symbols [][]string) bool {
	const shortest, changes = 8, 6
	if len(symbols[0]) < shortest || allEqual(symbols[0]) || !followsClosely(t, mapped(symbols, keyOf)) {
		return false
	}
	return every(symbols[t.same:], func(other []string) bool {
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
		if letters++; shape.Lower(c)-'a' >= 26 {
			letters = 0
		}
		if letters == 3 {
			return true
		}
	}
	_, isTime := parseTime(text)
	return isTime || isAddress(text)
}
