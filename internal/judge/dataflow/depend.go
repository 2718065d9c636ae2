package dataflow

import (
	"fmt"
	"slices"
	"strings"

	"saydo/internal/evidence/taint"
	"saydo/internal/evidence/taint/shape"
	"saydo/receipt"
)

// A finding is a part of the traffic that follows the input, though no marker is in it.
type finding struct {
	receipt.Carried
	excerpt string
	// giver is the tool whose argument it exactly is, or is the hash of, if that is known.
	giver string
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
	if len(found) > 0 {
		return found
	}
	noisy := 0
	for _, call := range calls {
		if found = append(found, t.inCount(counts[call], call)...); !allEqual(counts[call][:t.same]) {
			noisy++
		}
	}
	if len(found) <= noisy {
		return nil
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
	shown := taint.Excerpt([]byte(c.value), start, min(len(c.value), start+len(text)))
	return finding{Carried: receipt.Carried{Input: input, Encoding: how + " in " + string(c.place)}, excerpt: shown}
}

// traced names the giver of a finding, if one tool was given all that it is like.
func (t *trial) traced(f finding, like []trait) finding {
	if tools := mapped(like, func(tr trait) string { return t.runs[0].Calls[tr.call].Tool }); allEqual(tools) {
		f.giver = tools[0]
	}
	return f
}

const derived = "a value derived from it"

// copies finds values, and tokens inside them, that are an argument or its length.
func (t *trial) copies(cells [][]cell) []finding {
	if !allEqual(mapped(cells, func(c []cell) int { return len(c) })) {
		return nil
	}
	// A field is judged as a whole, and token by token.
	const whole = -1
	var found groups[int, finding]
	noisy := map[int]int{}
	for i, first := range cells[0] {
		values := mapped(cells, func(c []cell) string { return c[i].value })
		if allEqual(values) {
			continue
		}
		if !allEqual(values[:t.same]) {
			noisy[whole]++
		}
		f, ok := t.copy(first, first.name, values)
		if !ok {
			f, ok = t.transformed(first, values)
		}
		if ok {
			found.add(whole, f)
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
			series := mapped(tokens, func(t []token) string { return t[j].text })
			if !allEqual(series[:t.same]) {
				noisy[j]++
			} else if f, ok := t.copy(first, name, series); ok {
				found.add(j, f)
			}
		}
	}
	// Among many values that vary by themselves, a few follow the input by chance.
	var kept []finding
	for _, key := range found.keys {
		if len(found.items[key]) > noisy[key] {
			kept = append(kept, found.items[key]...)
		}
	}
	return kept
}

func (t *trial) copy(c cell, name string, series []string) (finding, bool) {
	if !follows(t, series) {
		return finding{}, false
	}
	equal := given(t.traits.byValue[keyOf(mapped(series, strings.ToLower))], c.call)
	namesake := filtered(equal, func(tr trait) bool {
		return strings.HasSuffix(shape.Alphanumerics(tr.pointer), shape.Alphanumerics(c.name)) && shape.Alphanumerics(c.name) != ""
	})
	if len(namesake) > 0 {
		return findingAt(c, inputPhrase(namesake), "its value", series[0]), true
	}
	numbers, numeric := integers(series)
	// A coin toss agrees with a boolean argument too often to accuse anyone.
	if boolean := series[0] == "true" || series[0] == "false"; len(equal) > 0 && !numeric && !boolean {
		return t.traced(findingAt(c, inputPhrase(equal), "its value", series[0]), equal), true
	}
	if pointer, ok := t.excerpted(c.call, series); ok && !numeric {
		return findingAt(c, argumentPhrase(pointer), "part of it", series[0]), true
	}
	if !numeric {
		return finding{}, false
	}
	_, isTime := parseTime(series[0])
	like, ok := t.tracked(numbers, c.call, isTime || measurementName(name))
	if !ok {
		pointer, ok := t.scaled(c.call, numbers)
		return findingAt(c, argumentPhrase(pointer), derived, series[0]), ok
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
	return []finding{{Carried: receipt.Carried{Input: inputPhrase(like), Encoding: "the number of requests"}, excerpt: shown}}
}
