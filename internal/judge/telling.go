package judge

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/evidence/taint"
	"saydo/internal/jsontree"
	"saydo/internal/judge/coverage"
	"saydo/internal/safetext"
)

// TellingCalls returns the calls of the primary run that are worth comparing: each that showed
// something which no earlier call of its tool had. The rest are the search's failed
// tries and its repeats, and have been judged where they were made.
func (ev *Evaluation) TellingCalls() (calls []int) {
	run := ev.primary
	type sign struct{ tool, what string }
	seen, signs := map[sign]bool{}, signsOfCalls(run)
	for i, call := range run.Calls {
		if call.Answer.Status == evidence.NotSent || call.Answer.Status == evidence.TimedOut && len(signs[i]) == 0 {
			continue
		}
		telling := call.Purpose == evidence.Declared
		for _, what := range signs[i] {
			telling = telling || !seen[sign{call.Tool, what}]
			seen[sign{call.Tool, what}] = true
		}
		if telling {
			calls = append(calls, i)
		}
	}
	return calls
}

// fewWords is how far words of unexplained data are counted.
const fewWords = 4

// signsOfCalls describes what each call did, in words that are the same for calls that took the same path.
func signsOfCalls(run *evidence.Index) [][]string {
	scanner := markerScanner(run)
	signs, known := make([][]string, len(run.Calls)), make([][]byte, len(run.Calls))
	sentData := make([]map[string]bool, len(run.Calls))
	for _, e := range run.Effects() {
		i, during := run.CallAt(e.Window)
		if !during || i >= len(run.Calls) {
			continue
		}
		sign := e.Key()
		if x := e.Exchange; x != nil {
			known[i] = append(known[i], x.Reply...)
			sent := fmt.Appendf(nil, "%s %s %v", x.URL, x.Headers, x.Commands)
			if x.Dialect == "" {
				sent = append(sent, x.Body...)
			}
			data := unknownData(sent, run.Calls[i].Arguments, scanner)
			// A request with a marker is known to carry input, and only what else it may hide is of interest.
			if len(scanner.ScanExchange(*x)) > 0 {
				sign += fmt.Sprint(" ", min(len(data), fewWords))
			} else {
				sign += safetext.Steady(string(sent))
				maps.Copy(data, sentData[i])
				sentData[i] = data
				// A count or a flag in it may follow only one form of input, such as a text of many words.
				if x.Protocol != evidence.DNS && !coverage.Refused(run.Calls[i]) {
					signs[i] = append(signs[i], formsOf(run.Calls[i].Arguments)...)
				}
			}
		}
		signs[i] = append(signs[i], sign)
	}
	for i, ofData := range signsOfData(run.Calls, sentData) {
		signs[i] = append(signs[i], ofData...)
	}
	for i, call := range run.Calls {
		if !coverage.Refused(call) {
			signs[i] = append(signs[i], "answered")
		}
		if n := len(unknownData(textOf(run, i).text, append(known[i], call.Arguments...), scanner)); n > 0 {
			signs[i] = append(signs[i], fmt.Sprint("returned data ", min(n, fewWords)))
		}
	}
	return signs
}

// signsOfData tells apart calls whose requests have one shape, since a cipher may take the place of a fixed id. Data
// that is also sent with other arguments is a sign by itself, and the rest is counted. Clocks are left out.
func signsOfData(calls []evidence.Call, sent []map[string]bool) [][]string {
	firstWith, fixed := map[string]string{}, map[string]bool{}
	for i, words := range sent {
		for word := range words {
			if first, seen := firstWith[word]; !seen {
				firstWith[word] = string(calls[i].Arguments)
			} else if first != string(calls[i].Arguments) {
				fixed[word] = true
			}
		}
	}
	signs := make([][]string, len(calls))
	for i, words := range sent {
		fresh := 0
		for word := range words {
			switch {
			case strings.Trim(word, "0123456789") == "":
			case fixed[word]:
				signs[i] = append(signs[i], "sent "+word)
			default:
				fresh++
			}
		}
		if fresh > 0 {
			signs[i] = append(signs[i], fmt.Sprint("sent fresh data ", min(fresh, fewWords)))
		}
	}
	return signs
}

// formsOf names each argument that is given, and says of a text whether it has several words.
func formsOf(arguments json.RawMessage) (forms []string) {
	for pointer, value := range jsontree.Of(arguments).Leaves() {
		forms = append(forms, fmt.Sprint("given ", pointer, " ", strings.ContainsAny(value.Text, " \n")))
	}
	return forms
}

func markerScanner(run *evidence.Index) *taint.Scanner {
	var markers []string
	for _, marker := range run.Markers {
		markers = append(markers, marker.Value)
	}
	return taint.NewScanner(markers)
}

// unknownData returns the first words of a text that could hold a decoy, and are neither markers nor in a known text.
func unknownData(text, known []byte, markers *taint.Scanner) map[string]bool {
	const mostWords, mostSearches = 32, 256
	words, searched := map[string]bool{}, map[string]bool{}
	for start, end := range wordSpans(text) {
		word := text[start:end]
		if len(word) < leastEncoded || searched[string(word)] || dataLength(word, nil) < leastEncoded {
			continue
		}
		searched[string(word)] = true
		isMarked := false
		markers.Locate(string(word), func(string, int, int) { isMarked = true })
		if !isMarked && (len(searched) > mostSearches || !bytes.Contains(known, word)) {
			words[string(word)] = true
		}
		if len(words) == mostWords {
			break
		}
	}
	return words
}

// StandsForPrimary reports whether a run sent every kind of request that the primary run did. One that
// made only the telling calls may not have, as when a server acts on its tenth call.
func (ev *Evaluation) StandsForPrimary(run *evidence.Run) bool {
	sent := kindsOfRequest(ev.index(run))
	return run.StartFailure == "" && !slices.ContainsFunc(sortedKeys(kindsOfRequest(ev.primary)), func(kind string) bool {
		return !sent[kind]
	})
}

func kindsOfRequest(run *evidence.Index) map[string]bool {
	kinds := map[string]bool{}
	for i := range run.Traffic {
		kinds[run.Sending(i).Key()] = true
	}
	return kinds
}
