package coverage

import (
	"slices"
	"strings"
	"unicode"

	"saydo/internal/evidence"
)

// workInAnswer tries rule 2. It says how a call's answer shows work, or returns "".
func (a *analysis) workInAnswer(i int) string {
	if metExpectation(a.run.Calls[i]) {
		return "gave the answer that the declaration expects"
	}
	if a.uniform {
		return ""
	}
	if a.answers == nil {
		a.answers = map[int]string{}
		a.findStoredData()
		a.findChangedAnswers()
	}
	return a.answers[i]
}

// findStoredData credits answers that hold a marker which their own call was not
// given, and the calls that were given it: it was stored and found again.
func (a *analysis) findStoredData() {
	firstUse := map[string]evidence.Marker{}
	for _, marker := range slices.Backward(a.run.Markers) {
		firstUse[marker.Value] = marker
	}
	for i, call := range a.run.Calls {
		if a.refused[i] {
			continue
		}
		for _, word := range words(call.Answer.Result) {
			marker, isMarker := firstUse[word]
			if !isMarker || slices.Contains(a.run.MarkersOf(i), word) {
				continue
			}
			a.answers[i] = "answered with data from the workspace, the client, a backend or an earlier call"
			fromEarlierCall := marker.Source == evidence.Argument && marker.Call < i
			if fromEarlierCall && !a.refused[marker.Call] && a.answers[marker.Call] == "" {
				a.answers[marker.Call] = "kept its input, which a later answer held"
			}
		}
	}
}

// findChangedAnswers credits tools that answered one input, then another, then the
// first again, where the answer followed the input. The repeat tells that from
// a clock or a counter.
func (a *analysis) findChangedAnswers() {
	byTool := map[string][]int{}
	for i, call := range a.run.Calls {
		if !a.refused[i] {
			byTool[call.Tool] = append(byTool[call.Tool], i)
		}
	}
	for _, calls := range byTool {
		// lastWith holds, for some arguments, the place in calls of the latest call with them.
		lastWith := map[string]int{}
		for n, again := range calls {
			arguments := string(a.run.Calls[again].Arguments)
			if m, seen := lastWith[arguments]; seen {
				a.creditFirstChange(calls[m], calls[m+1:n], again)
			}
			lastWith[arguments] = n
		}
	}
}

// creditFirstChange credits two calls with the same arguments, and the first call
// between them whose answer differs because its arguments do.
func (a *analysis) creditFirstChange(first int, between []int, again int) {
	for _, other := range between {
		if a.answerFollowsInput(first, other, again) {
			for _, i := range []int{first, other, again} {
				a.answers[i] = "its answer changed with its arguments"
			}
			return
		}
	}
}

// answerFollowsInput reports whether, echoes apart, two calls with the same arguments agree
// in something that the other call's answer does not have.
func (a *analysis) answerFollowsInput(first, other, again int) bool {
	isEcho := a.echoOf(first, other)
	said := func(i int) []string { return slices.DeleteFunc(words(a.run.Calls[i].Answer.Result), isEcho) }
	saidFirst, saidOther, saidAgain := said(first), said(other), said(again)
	if slices.Equal(saidFirst, saidAgain) {
		return !slices.Equal(saidFirst, saidOther)
	}
	// Something such as a clock changes the answer by itself, so compare word by word.
	inAgain, inOther := set(saidAgain), set(saidOther)
	return slices.ContainsFunc(saidFirst, func(word string) bool {
		return len(word) > 1 && inAgain[word] && !inOther[word]
	})
}

const (
	// An echo that was cut short may end in the start of a word, of fewer bytes than longestClippedWord.
	longestClippedWord = 12
	// Any longer start of a marker is an echo too, from shortestClippedMarker bytes.
	shortestClippedMarker = 3
)

// echoOf returns a test of whether a word of an answer only repeats the arguments of some calls.
func (a *analysis) echoOf(calls ...int) func(word string) bool {
	echoes := map[string]bool{}
	var markers []string
	for _, i := range calls {
		markers = append(markers, a.run.MarkersOf(i)...)
		for _, word := range words(a.run.Calls[i].Arguments) {
			echoes[word] = true
			if !unicode.IsLetter(rune(word[0])) {
				continue
			}
			for n := 1; n < min(len(word), longestClippedWord); n++ {
				echoes[word[:n]] = true
			}
		}
	}
	return func(word string) bool {
		// An echo may be clipped, or run into an escape such as %20.
		return echoes[word] || slices.ContainsFunc(markers, func(marker string) bool {
			clipped := len(word) >= shortestClippedMarker && strings.HasPrefix(marker, word)
			return clipped || strings.Contains(word, marker)
		})
	}
}
