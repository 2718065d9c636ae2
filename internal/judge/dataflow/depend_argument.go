package dataflow

import (
	"maps"
	"math/big"
	"slices"
	"strings"
)

// argumentThat returns the first argument of a call whose values, one for each run, pass a test.
func (cf *counterfactual) argumentThat(call int, test func(values []string) bool) (pointer string, ok bool) {
	perRun := make([]map[string]argument, len(cf.runs))
	for i, run := range cf.runs {
		if call < 0 || call >= len(run.Calls) {
			return "", false
		}
		perRun[i] = argumentsOf(run.Calls[call])
	}
	for _, pointer := range slices.Sorted(maps.Keys(perRun[0])) {
		if pointer != "" && test(mapped(perRun, func(all map[string]argument) string { return all[pointer].text })) {
			return pointer, true
		}
	}
	return "", false
}

// containingArgument finds the argument of which each value is a piece, such as a preview.
func (cf *counterfactual) containingArgument(call int, series []string) (pointer string, ok bool) {
	const shortestPiece = 4
	if isBoolean(series[0]) || !every(series, func(piece string) bool { return len(piece) >= shortestPiece }) {
		return "", false
	}
	return cf.argumentThat(call, func(values []string) bool {
		for run, value := range values {
			if !strings.Contains(strings.ToLower(value), strings.ToLower(series[run])) {
				return false
			}
		}
		return true
	})
}

// proportionalArgument finds the argument of which the numbers are a linear function, such as
// a price in cents. Any two points are in line, so it takes the second round to
// show anything, and steps so large that chance does not line them up.
func (cf *counterfactual) proportionalArgument(call int, numbers []int64) (pointer string, ok bool) {
	const largeStep = 1000
	step := func(series []int64, run int) *big.Int {
		return new(big.Int).Sub(big.NewInt(series[run]), big.NewInt(series[0]))
	}
	isLarge := func(n *big.Int) bool { return n.CmpAbs(big.NewInt(largeStep)) >= 0 }
	return cf.argumentThat(call, func(values []string) bool {
		given, numeric := integers(values)
		for run := cf.withA; numeric && run < len(given); run++ {
			x, y := step(given, run), step(numbers, run)
			if !isLarge(x) || !isLarge(y) {
				return false
			}
			// The slope y/x must be that of input B. Multiplying across keeps the test exact.
			xOfB, yOfB := step(given, cf.withA), step(numbers, cf.withA)
			if x.Mul(x, yOfB).Cmp(y.Mul(y, xOfB)) != 0 {
				return false
			}
		}
		return numeric
	})
}
