package dataflow

import (
	"slices"
	"strings"
)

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
	if !mostlyData(lost) || !every(gained, mostlyData) {
		return nil
	}
	// Many readings of a clock or a gauge coincide in a few places by chance.
	noise := map[int]int{}
	for _, word := range filtered(tokens[0], isReading) {
		if !every(sets[:t.same], func(set map[string]bool) bool { return set[word] }) {
			noise[len(word)]++
		}
	}
	for _, word := range filtered(lost, isReading) {
		noise[len(word)]--
	}
	gauge, ticks := measurementName(cells[0][0].name), coarseClock(gained)
	for _, word := range lost {
		if isReading(word) && (gauge || noise[len(word)] >= 0 || ticks(word)) {
			continue
		}
		if looksLikeData(word) {
			c := holder(word)
			if like := given(t.traits.byDigest[strings.ToLower(word[:digestPrefix])], c.call); len(like) > 0 {
				return []finding{t.traced(findingAt(c, inputPhrase(like), "its hash", word), like)}
			}
			return []finding{findingAt(c, t.onlyInput(c.call), derived, word)}
		}
	}
	return nil
}

func isReading(word string) bool {
	_, isTime := parseTime(word)
	return isTime || numberPattern.MatchString(word)
}

// mostlyData tells a digest or a cipher from another phrase that has a build number in it.
func mostlyData(tokens []string) bool {
	balance := 0
	for _, word := range tokens {
		if looksLikeData(word) {
			balance += len(word)
		} else if hasWord(word) {
			balance -= len(word)
		}
	}
	return balance > 0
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
