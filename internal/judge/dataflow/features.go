package dataflow

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"saydo/internal/evidence"
)

// A feature is an argument's value or size, where that changed from run to run.
type feature struct {
	call    int
	pointer string
	// first is its value in the primary run, if it is a number.
	first int64
	// size says that it is a length or a count, and not the value.
	size bool
}

// A featureIndex finds the argument that a series of values follows. A series has one
// value for each run of the counterfactual.
type featureIndex struct {
	byValue map[string][]feature
	// bySteps is keyed by the differences from the first value, so that an offset does not matter.
	bySteps map[string][]feature
	// byDigest is keyed by the first digits of the usual hashes, in the primary run.
	byDigest map[string][]feature
	// byWord is keyed by run and word.
	byWord map[runWord][]feature
}

type runWord struct {
	run  int
	word string
}

// digestPrefix is how many hex digits of a hash are looked up.
const digestPrefix = 6

func newFeatureIndex(runs []*evidence.Run) *featureIndex {
	index := &featureIndex{
		byValue:  map[string][]feature{},
		bySteps:  map[string][]feature{},
		byDigest: map[string][]feature{},
		byWord:   map[runWord][]feature{},
	}
	for call := range runs[0].Calls {
		perRun := make([]map[string]argument, len(runs))
		for i, run := range runs {
			if call < len(run.Calls) {
				perRun[i] = argumentsOf(run.Calls[call])
			}
		}
		for _, pointer := range slices.Sorted(maps.Keys(perRun[0])) {
			series := make([]argument, len(runs))
			for i := range runs {
				series[i] = perRun[i][pointer]
			}
			index.add(feature{call: call, pointer: pointer}, series)
		}
	}
	return index
}

func (index *featureIndex) add(f feature, series []argument) {
	texts := mapped(series, func(a argument) string { return strings.ToLower(a.text) })
	if !allEqual(texts) {
		index.byValue[keyOf(texts)] = append(index.byValue[keyOf(texts)], f)
		for _, digest := range digests(series[0].text) {
			key := digest[:digestPrefix]
			index.byDigest[key] = append(index.byDigest[key], f)
		}
		for run, text := range texts {
			for _, word := range tokenize(text) {
				key := runWord{run, word.text}
				if f.pointer != "" && !slices.Contains(index.byWord[key], f) {
					index.byWord[key] = append(index.byWord[key], f)
				}
			}
		}
		if numbers, ok := integers(texts); ok {
			index.addSteps(f, numbers)
		}
	}
	f.size = true
	for kind := range series[0].sizes {
		index.addSteps(f, mapped(series, func(a argument) int64 {
			if kind >= len(a.sizes) {
				return 0
			}
			return int64(a.sizes[kind])
		}))
	}
}

func (index *featureIndex) addSteps(f feature, numbers []int64) {
	if allEqual(numbers) {
		return
	}
	// Twice the length is the length in hex, or in UTF-16.
	for _, scale := range []int64{1, 2} {
		f.first = numbers[0] * scale
		key := steps(mapped(numbers, func(n int64) int64 { return n * scale }))
		index.bySteps[key] = append(index.bySteps[key], f)
	}
}

func steps(numbers []int64) string {
	return fmt.Sprint(mapped(numbers, func(n int64) int64 { return n - numbers[0] }))
}

func integers(texts []string) ([]int64, bool) {
	numbers := make([]int64, len(texts))
	for i, text := range texts {
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return nil, false
		}
		numbers[i] = n
	}
	return numbers, true
}

// nearestTo keeps the features of a call or, failing that, of earlier ones.
func nearestTo(candidates []feature, call int) []feature {
	if own := filtered(candidates, func(f feature) bool { return f.call == call }); len(own) > 0 {
		return own
	}
	return filtered(candidates, func(f feature) bool { return f.call < call })
}

// commonArgument names the argument that the candidates agree on.
func commonArgument(candidates []feature) input {
	if named := filtered(candidates, func(f feature) bool { return f.pointer != "" }); len(named) > 0 {
		candidates = named
	}
	switch {
	case len(candidates) == 0:
		return unknownInput
	case allEqual(mapped(candidates, func(f feature) string { return f.pointer })):
		return argumentAt(candidates[0].pointer)
	}
	return argumentAt("")
}
