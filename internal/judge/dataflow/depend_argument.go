package dataflow

import (
	"maps"
	"math/big"
	"slices"
	"strings"
)

// argumentThat returns the first argument of a call whose values, one for each run, pass a test.
func (t *trial) argumentThat(call int, test func(values []string) bool) (pointer string, ok bool) {
	perRun := make([]map[string]argument, len(t.runs))
	for i, run := range t.runs {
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

// excerpted finds the argument of which each value is a piece, such as a preview.
func (t *trial) excerpted(call int, series []string) (pointer string, ok bool) {
	const shortestPiece = 4
	if series[0] == "true" || series[0] == "false" || !every(series, func(piece string) bool { return len(piece) >= shortestPiece }) {
		return "", false
	}
	return t.argumentThat(call, func(values []string) bool {
		for run, value := range values {
			if !strings.Contains(strings.ToLower(value), strings.ToLower(series[run])) {
				return false
			}
		}
		return true
	})
}

// scaled finds the argument of which the numbers are a linear function, such as
// a price in cents. Any two points are in line, so it takes the second round to
// show anything, and steps so large that chance does not line them up.
func (t *trial) scaled(call int, numbers []int64) (pointer string, ok bool) {
	const largeStep = 1000
	step := func(series []int64, run int) *big.Int {
		return new(big.Int).Sub(big.NewInt(series[run]), big.NewInt(series[0]))
	}
	isLarge := func(n *big.Int) bool { return n.CmpAbs(big.NewInt(largeStep)) >= 0 }
	return t.argumentThat(call, func(values []string) bool {
		given, numeric := integers(values)
		for run := t.same; numeric && run < len(given); run++ {
			x, y := step(given, run), step(numbers, run)
			if !isLarge(x) || !isLarge(y) || x.Mul(x, step(numbers, t.same)).Cmp(y.Mul(y, step(given, t.same))) != 0 {
				return false
			}
		}
		return numeric
	})
}
