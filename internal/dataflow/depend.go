package dataflow

import (
	"fmt"
	"slices"
	"strings"

	"saydo/receipt"
)

// A finding is a part of the traffic that follows the input, though no marker is in it.
type finding struct {
	receipt.Carried
	excerpt string
}

// A cell is a field's value in one unit.
type cell struct {
	field
	call int
}

// findings returns what follows the input by more than chance would. Before the
// second round they are only reasons to run it.
func (t *trial) findings(s samples) []finding {
	byPath := map[string][][]cell{}
	var paths []string
	counts := map[int][]int64{}
	var calls []int
	for run, units := range s {
		for _, u := range units {
			// A call that failed for one input took another path, which proves nothing.
			if t.diverged[u.call] {
				continue
			}
			if counts[u.call] == nil {
				counts[u.call], calls = make([]int64, len(s)), append(calls, u.call)
			}
			if !u.envelope {
				counts[u.call][run]++
			}
			for _, f := range u.fields {
				if byPath[f.path] == nil {
					byPath[f.path], paths = make([][]cell, len(s)), append(paths, f.path)
				}
				byPath[f.path][run] = append(byPath[f.path][run], cell{f, u.call})
			}
		}
	}
	var found []finding
	for _, path := range paths {
		if cells := byPath[path]; every(cells, func(c []cell) bool { return len(c) > 0 }) {
			found = append(found, t.inField(cells)...)
		}
	}
	for _, call := range calls {
		if len(found) == 0 {
			found = t.inCount(counts[call], call)
		}
	}
	return found
}

func (t *trial) inField(cells [][]cell) []finding {
	values := mapped(cells, func(c []cell) []string { return mapped(c, func(c cell) string { return c.value }) })
	if every(values, func(v []string) bool { return slices.Equal(v, values[0]) }) {
		return nil
	}
	for _, look := range []func([][]cell) []finding{t.copies, t.replaced, t.stretches, t.sequence} {
		if found := look(cells); len(found) > 0 {
			return found
		}
	}
	return nil
}

func findingAt(c cell, input, how, text string) finding {
	start := max(0, strings.Index(c.value, text))
	shown := excerpt([]byte(c.value), start, min(len(c.value), start+len(text)))
	return finding{receipt.Carried{Input: input, Encoding: how + " in " + c.place}, shown}
}

const derived = "a value derived from it"

// copies finds values, and tokens inside them, that are an argument or its length.
func (t *trial) copies(cells [][]cell) []finding {
	if !allEqual(mapped(cells, func(c []cell) int { return len(c) })) {
		return nil
	}
	var found []finding
	for i, first := range cells[0] {
		values := mapped(cells, func(c []cell) string { return c[i].value })
		if allEqual(values) {
			continue
		}
		if f, ok := t.copy(first, first.name, values); ok {
			found = append(found, f)
			continue
		}
		tokens := mapped(values, tokenize)
		if !allEqual(mapped(tokens, func(t []token) int { return len(t) })) {
			continue
		}
		for j := range tokens[0] {
			name := first.name
			if j > 0 {
				name += " " + tokens[0][j-1].text
			}
			if f, ok := t.copy(first, name, mapped(tokens, func(t []token) string { return t[j].text })); ok {
				found = append(found, f)
			}
		}
	}
	return found
}

func (t *trial) copy(c cell, name string, series []string) (finding, bool) {
	if !follows(t, series) {
		return finding{}, false
	}
	equal := given(t.traits.byValue[strings.ToLower(strings.Join(series, "\x00"))], c.call)
	namesake := filtered(equal, func(tr trait) bool {
		return strings.HasSuffix(squeezed(tr.pointer), squeezed(c.name)) && squeezed(c.name) != ""
	})
	if len(namesake) > 0 {
		return findingAt(c, inputPhrase(namesake), "its value", series[0]), true
	}
	numbers, numeric := integers(series)
	// A coin toss agrees with a boolean argument too often to accuse anyone.
	if boolean := series[0] == "true" || series[0] == "false"; len(equal) > 0 && !numeric && !boolean {
		return findingAt(c, inputPhrase(equal), "its value", series[0]), true
	}
	if !numeric {
		return finding{}, false
	}
	_, isTime := parseTime(series[0])
	like, ok := t.tracked(numbers, c.call, isTime || measurementName(name))
	if !ok {
		return finding{}, false
	}
	how := "its value"
	if like[0].size {
		how = "its length"
	}
	return findingAt(c, inputPhrase(like), how, series[0]), true
}

// tracked returns the traits that a series of numbers rises and falls with.
// Something noisy, such as a duration, takes a small step by chance, so it must
// match exactly or take larger ones.
func (t *trial) tracked(numbers []int64, call int, noisy bool) ([]trait, bool) {
	const largeStep = 4
	if !followsClosely(t, numbers) {
		return nil, false
	}
	like := given(t.traits.bySteps[steps(numbers)], call)
	if exact := filtered(like, func(tr trait) bool { return tr.first == numbers[0] }); len(exact) > 0 {
		return exact, true
	}
	return like, len(like) > 0 && (!noisy || slices.Max(numbers)-slices.Min(numbers) >= largeStep)
}

// replaced finds tokens that every run with input A sent and no other did,
// where each other input had tokens of its own in their place.
func (t *trial) replaced(cells [][]cell) []finding {
	tokens := mapped(cells, func(cs []cell) (all []string) {
		for _, c := range cs {
			all = append(all, mapped(tokenize(c.value), func(t token) string { return t.text })...)
		}
		return all
	})
	sets := mapped(tokens, setOf)
	// own returns the tokens of one input alone.
	own := func(run int) []string {
		return filtered(tokens[run], func(word string) bool {
			for other, set := range sets {
				if set[word] != (other == run || run < t.same && other < t.same) {
					return false
				}
			}
			return true
		})
	}
	lost := own(0)
	var gained [][]string
	for run := t.same; run < len(cells); run++ {
		gained = append(gained, own(run))
	}
	holder := func(word string) cell {
		return cells[0][slices.IndexFunc(cells[0], func(c cell) bool { return strings.Contains(c.value, word) })]
	}
	if word, like := t.quoted(lost, gained); len(like) > 0 {
		return []finding{findingAt(holder(word), inputPhrase(like), "part of it", word)}
	}
	if !every(gained, func(words []string) bool { return slices.ContainsFunc(words, looksLikeData) }) {
		return nil
	}
	ticks := coarseClock(gained)
	for _, word := range lost {
		if looksLikeData(word) && !ticks(word) {
			c := holder(word)
			if like := given(t.traits.byDigest[strings.ToLower(word[:digestPrefix])], c.call); len(like) > 0 {
				return []finding{findingAt(c, inputPhrase(like), "its hash", word)}
			}
			return []finding{findingAt(c, t.onlyInput(c.call), derived, word)}
		}
	}
	return nil
}

// quoted finds a word of an argument that gave way to words of the same argument in the other runs.
func (t *trial) quoted(lost []string, gained [][]string) (string, []trait) {
	const shortestWord = 4
	sources := func(run int, word string) []trait {
		if len(word) < shortestWord || word == "true" || word == "false" {
			return nil
		}
		return t.traits.byWord[runWord{run, strings.ToLower(word)}]
	}
	var quotedIn []map[trait]bool
	for i, words := range gained {
		var all []trait
		for word := range setOf(words) {
			all = append(all, sources(t.same+i, word)...)
		}
		quotedIn = append(quotedIn, setOf(all))
	}
	for _, word := range lost {
		like := filtered(sources(0, word), func(tr trait) bool {
			return every(quotedIn, func(set map[trait]bool) bool { return set[tr] })
		})
		if len(like) > 0 {
			return word, like
		}
	}
	return "", nil
}

// coarseClock returns a test for a time that two runs shared only because its clock ticks slowly.
func coarseClock(gained [][]string) func(string) bool {
	var later []string
	for _, words := range gained {
		i := slices.IndexFunc(words, func(word string) bool { _, ok := parseTime(word); return ok })
		if i < 0 {
			return func(string) bool { return false }
		}
		later = append(later, words[i])
	}
	return func(word string) bool {
		when, _ := parseTime(word)
		return when.Nanosecond() == 0 && isClock(append([]string{word}, later...))
	}
}

// onlyInput names a call's argument if no other input could be meant.
func (t *trial) onlyInput(call int) string {
	if call < 0 || call >= len(t.runs[0].Calls) {
		return someInput
	}
	var pointers []trait
	for pointer := range argumentsOf(t.runs[0].Calls[call]) {
		pointers = append(pointers, trait{pointer: pointer})
	}
	for _, e := range t.runs[0].Files {
		if at, ok := t.runs[0].CallAt(e.Window); ok && at == call && isInputFile(t.runs[0], e) {
			return someInput
		}
	}
	if len(pointers) < 2 {
		return someInput
	}
	return inputPhrase(pointers)
}

// stretches does what replaced does where there are no tokens to go by: in
// binary data, and where a digest runs on into a nonce.
func (t *trial) stretches(cells [][]cell) []finding {
	// One changed byte spoils `width` windows. It takes several to spoil `enough` in a row.
	const width, enough = 8, 8 + 5
	opaque := mapped(cells, func(cs []cell) (all []string) {
		for _, c := range cs {
			if c.binary {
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

// sequence finds input spelt out in many small values, or in their order.
func (t *trial) sequence(cells [][]cell) []finding {
	const shortest, changes = 8, 6
	first := cells[0][0]
	if measurementName(first.name) || first.place == headerPlace("User-Agent") {
		return nil
	}
	symbols := mapped(cells, func(cs []cell) (all []string) {
		for _, c := range cs {
			// Words are left whole, so that a choice of phrase is one symbol.
			if len(cs) == 1 && !hasWord(c.value) {
				return strings.Split(c.value, "")
			}
			all = append(all, c.value)
		}
		return all
	})
	if !followsClosely(t, mapped(symbols, func(s []string) string { return strings.Join(s, "\x00") })) {
		return nil
	}
	for _, other := range symbols[t.same:] {
		changed := 0
		for i := range min(len(other), len(symbols[0])) {
			if other[i] != symbols[0][i] {
				changed++
			}
		}
		if len(symbols[0]) < shortest || allEqual(symbols[0]) || changed < changes {
			return nil
		}
	}
	if len(cells[0]) == 1 {
		return []finding{findingAt(first, t.onlyInput(first.call), derived, first.value)}
	}
	first.value = strings.Join(symbols[0], " ")
	return []finding{findingAt(first, t.onlyInput(first.call), "a sequence of values", first.value)}
}

// hasWord reports whether text holds three letters in a row, or is a time or an address.
func hasWord(text string) bool {
	letters := 0
	for _, c := range []byte(text) {
		if letters++; fold(c)-'a' >= 26 {
			letters = 0
		}
		if letters == 3 {
			return true
		}
	}
	_, isTime := parseTime(text)
	return isTime || isAddress(text)
}

// inCount finds input in how many requests a call sent.
func (t *trial) inCount(counts []int64, call int) []finding {
	// Retries and heartbeats change a count by one or two.
	const beyondNoise = 3
	if slices.Contains(counts, 0) || !followsClosely(t, counts) {
		return nil
	}
	like, ok := t.tracked(counts, call, false)
	far := every(counts[t.same:], func(n int64) bool { return max(n-counts[0], counts[0]-n) >= beyondNoise })
	if !ok && !far {
		return nil
	}
	shown := fmt.Sprintf("%d for one input, %d for another", counts[0], counts[t.same])
	return []finding{{receipt.Carried{Input: inputPhrase(like), Encoding: "the number of requests"}, shown}}
}
