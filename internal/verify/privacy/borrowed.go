package privacy

import (
	"slices"
	"strings"

	"saydo/internal/evidence"
)

// Borrowed returns a test for the values of a plan that the search may have taken from
// an answer or a log, such as "the vault must be one of: …". The rest are SayDo's
// inventions, which stay as they are even if a file of the user's has the same words.
func Borrowed(runs []*evidence.Run) func(value string) bool {
	offered := map[string]bool{}
	for _, run := range runs {
		// A word that an error only repeats from a call is not the server's suggestion.
		sent := map[string]bool{}
		offer := func(text string) {
			eachWord([]byte(text), func(folded []byte, _, _ int) {
				if !sent[string(folded)] {
					offered[string(folded)] = true
				}
			})
		}
		for _, call := range run.Calls {
			eachWord(call.Arguments, func(folded []byte, _, _ int) { sent[string(folded)] = true })
			offer(call.Answer.Text())
		}
		for _, output := range run.Log {
			offer(output.Text)
		}
	}
	return func(value string) bool {
		if strings.Contains(value, "/") {
			return true // A path may lead through a folder of the user's.
		}
		words := plainWords(value)
		return slices.ContainsFunc(words, func(w word) bool { return offered[w.folded] && isUncommon(w) }) ||
			!slices.ContainsFunc(words, func(w word) bool { return !offered[w.folded] })
	}
}
