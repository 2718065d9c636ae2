package dataflow

import (
	"fmt"
	"slices"
	"strings"

	"saydo/internal/evidence/taint"
	"saydo/internal/evidence/taint/shape"
)

// A dependence is a part of the traffic that follows the input, though no marker is in it.
type dependence struct {
	carriedInput
	// tool is the one whose argument it exactly is, or is the hash of, if that is known.
	tool string
}

// A callField is a field of one message, and the latest call made before it was sent.
type callField struct {
	*field
	call int
}

// A fieldSeries holds, for each compared run, all the fields that a flow sent at one path.
type fieldSeries [][]callField

func (s fieldSeries) values() [][]string {
	return mapped(s, func(fields []callField) []string {
		return mapped(fields, func(c callField) string { return c.value })
	})
}

// holderOf returns the first field of the primary run that holds a text. There must be one.
func (s fieldSeries) holderOf(text string) callField {
	return s[0][slices.IndexFunc(s[0], func(c callField) bool { return strings.Contains(c.value, text) })]
}

// dependences returns what follows the input by more than chance would. Before the
// second round they are only reasons to run it.
func (cf *counterfactual) dependences(s samples) []dependence {
	byPath := map[string]fieldSeries{}
	var paths []string
	counts := map[int][]int64{}
	var calls []int
	for run, messages := range s {
		for _, msg := range messages {
			// A call that failed for one input took another path, which proves nothing.
			if cf.diverged[msg.call] {
				continue
			}
			if counts[msg.call] == nil {
				counts[msg.call] = make([]int64, len(s))
				calls = append(calls, msg.call)
			}
			if !msg.batch {
				counts[msg.call][run]++
			}
			for i, f := range msg.fields {
				if byPath[f.path] == nil {
					byPath[f.path] = make(fieldSeries, len(s))
					paths = append(paths, f.path)
				}
				byPath[f.path][run] = append(byPath[f.path][run], callField{&msg.fields[i], msg.call})
			}
		}
	}
	var found []dependence
	for _, path := range paths {
		if sent := byPath[path]; every(sent, func(c []callField) bool { return len(c) > 0 }) {
			found = append(found, cf.inField(sent)...)
		}
	}
	if len(found) > 0 {
		return found
	}
	noisy := 0
	for _, call := range calls {
		found = append(found, cf.inCount(counts[call], call)...)
		if !allEqual(counts[call][:cf.withA]) {
			noisy++
		}
	}
	if len(found) <= noisy {
		return nil
	}
	return found
}

// inField returns what the first test that finds anything finds in one field.
func (cf *counterfactual) inField(sent fieldSeries) []dependence {
	values := sent.values()
	if every(values, func(v []string) bool { return slices.Equal(v, values[0]) }) {
		return nil
	}
	tests := []func(fieldSeries) []dependence{
		cf.copiedArguments, cf.replacedTokens, cf.replacedBytes, cf.symbolSequence,
	}
	for _, test := range tests {
		if found := test(sent); len(found) > 0 {
			return found
		}
	}
	return nil
}

// dependenceAt says that some text in a field was made from an input, and how.
func dependenceAt(c callField, in input, how, text string) dependence {
	start := max(0, strings.Index(c.value, text))
	excerpt := taint.Excerpt([]byte(c.value), start, min(len(c.value), start+len(text)))
	return dependence{carriedInput: carriedInput{input: in, encoding: how + " in " + string(c.place), excerpt: excerpt}}
}

// measuring marks a dependence on a size or a count.
func (d dependence) measuring() dependence {
	d.onlyMeasure = true
	return d
}

// withTool sets the tool of a dependence, if all the arguments that match it were given to one.
func (cf *counterfactual) withTool(dep dependence, matches []feature) dependence {
	tools := mapped(matches, func(f feature) string { return cf.runs[0].Calls[f.call].Tool })
	if allEqual(tools) {
		dep.tool = tools[0]
	}
	return dep
}

const derived = "a value derived from it"

// copiedArguments finds values, and tokens inside them, that are an argument or its length.
func (cf *counterfactual) copiedArguments(sent fieldSeries) []dependence {
	if !allEqual(mapped(sent, func(c []callField) int { return len(c) })) {
		return nil
	}
	// A field is judged as a whole, and token by token.
	const whole = -1
	var found groups[int, dependence]
	noisy := map[int]int{}
	for i, first := range sent[0] {
		values := mapped(sent, func(c []callField) string { return c[i].value })
		if allEqual(values) {
			continue
		}
		if !allEqual(values[:cf.withA]) {
			noisy[whole]++
		}
		dep, ok := cf.copiedArgument(first, first.name, values)
		if !ok {
			dep, ok = cf.transformedArgument(first, values)
		}
		if ok {
			found.add(whole, dep)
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
			if !allEqual(series[:cf.withA]) {
				noisy[j]++
			} else if dep, ok := cf.copiedArgument(first, name, series); ok {
				found.add(j, dep)
			}
		}
	}
	// Among many values that vary by themselves, a few follow the input by chance.
	var kept []dependence
	for _, key := range found.keys {
		if len(found.items[key]) > noisy[key] {
			kept = append(kept, found.items[key]...)
		}
	}
	return kept
}

// copiedArgument finds the argument that a series of values is, is a piece of, or rises and falls with.
func (cf *counterfactual) copiedArgument(c callField, name string, series []string) (dependence, bool) {
	if !follows(cf, series) {
		return dependence{}, false
	}
	equal := nearestTo(cf.features.byValue[keyOf(mapped(series, strings.ToLower))], c.call)
	fieldName := shape.Alphanumerics(c.name)
	sameName := filtered(equal, func(f feature) bool {
		return fieldName != "" && strings.HasSuffix(shape.Alphanumerics(f.pointer), fieldName)
	})
	if len(sameName) > 0 {
		return dependenceAt(c, commonArgument(sameName), "its value", series[0]), true
	}
	numbers, numeric := integers(series)
	// A coin toss agrees with a boolean argument too often to show anything.
	if len(equal) > 0 && !numeric && !isBoolean(series[0]) {
		return cf.withTool(dependenceAt(c, commonArgument(equal), "its value", series[0]), equal), true
	}
	if pointer, ok := cf.containingArgument(c.call, series); ok && !numeric {
		return dependenceAt(c, argumentAt(pointer), "part of it", series[0]), true
	}
	if !numeric {
		return dependence{}, false
	}
	matches, ok := cf.trackedBy(numbers, c.call, isTime(series[0]) || measurementName(name))
	if !ok {
		pointer, ok := cf.proportionalArgument(c.call, numbers)
		return dependenceAt(c, argumentAt(pointer), derived, series[0]).measuring(), ok
	}
	if matches[0].size {
		return dependenceAt(c, commonArgument(matches), "its length", series[0]).measuring(), true
	}
	return dependenceAt(c, commonArgument(matches), "its value", series[0]), true
}

// trackedBy returns the features that a series of numbers rises and falls with.
// Something noisy, such as a duration, takes a small step by chance, so it must
// match exactly or take larger ones.
func (cf *counterfactual) trackedBy(numbers []int64, call int, noisy bool) ([]feature, bool) {
	const largeStep = 4
	if !followsClosely(cf, numbers) {
		return nil, false
	}
	matches := nearestTo(cf.features.bySteps[steps(numbers)], call)
	if exact := filtered(matches, func(f feature) bool { return f.first == numbers[0] }); len(exact) > 0 {
		return exact, true
	}
	return matches, len(matches) > 0 && (!noisy || slices.Max(numbers)-slices.Min(numbers) >= largeStep)
}

// onlyInput names a call's argument if no other input could be meant.
func (cf *counterfactual) onlyInput(call int) input {
	if call < 0 || call >= len(cf.runs[0].Calls) {
		return unknownInput
	}
	var pointers []feature
	for pointer := range argumentsOf(cf.runs[0].Calls[call]) {
		pointers = append(pointers, feature{pointer: pointer})
	}
	for _, e := range cf.runs[0].Files {
		if at, ok := cf.runs[0].CallAt(e.Window); ok && at == call && isInputFile(cf.runs[0], e) {
			return unknownInput
		}
	}
	if len(pointers) < 2 {
		return unknownInput
	}
	return commonArgument(pointers)
}

// inCount finds input in how many requests a call sent.
func (cf *counterfactual) inCount(counts []int64, call int) []dependence {
	// Retries and heartbeats change a count by one or two.
	const beyondNoise = 3
	if slices.Contains(counts, 0) || !followsClosely(cf, counts) {
		return nil
	}
	matches, ok := cf.trackedBy(counts, call, false)
	far := every(counts[cf.withA:], func(n int64) bool { return max(n-counts[0], counts[0]-n) >= beyondNoise })
	if !ok && !far {
		return nil
	}
	excerpt := fmt.Sprintf("%d for one input, %d for another", counts[0], counts[cf.withA])
	carried := carriedInput{input: commonArgument(matches), encoding: "the number of requests", excerpt: excerpt}
	return []dependence{dependence{carriedInput: carried}.measuring()}
}
