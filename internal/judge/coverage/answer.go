package coverage

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/jsontree"
	"saydo/internal/limits"
)

// answered applies the second rule: it says how a call's answer shows work.
func (s *scene) answered(i int) string {
	if asExpected(s.run.Calls[i]) {
		return "gave the answer that the declaration expects"
	}
	if s.answers == nil {
		s.answers = map[int]string{}
		s.findRecalled()
		s.findChanged()
	}
	return s.answers[i]
}

// asExpected reports whether a call got the answer that its declared example asks for.
func asExpected(call evidence.Call) bool {
	e := call.Expect
	return e != nil && !e.Error && (e.Contains != "" || constrains(e.Schema)) && Meets(call.Answer, *e) == nil
}

// constrains reports whether a schema asks for more than a type.
func constrains(schema json.RawMessage) bool {
	tree := jsontree.Of(schema)
	return tree != nil && slices.ContainsFunc(tree.Children, func(n *jsontree.Node) bool {
		return !slices.Contains([]string{"type", "$schema", "title", "description"}, n.Name)
	})
}

// Meets says how an answer differs from what is expected, in words that quote neither.
func Meets(answer evidence.Answer, expect declaration.Expect) error {
	isValue := answer.Status == evidence.IsError || answer.Status == evidence.RPCError
	switch {
	case expect.Error && !isValue:
		return errors.New("the answer was not an error")
	case !expect.Error && answer.Status != evidence.OK:
		return errors.New("the call ended in an error")
	case !strings.Contains(answer.Text(), evidence.Expand(expect.Contains)):
		return errors.New("the answer lacks the expected text")
	case expect.Schema == nil:
		return nil
	}
	fitter, err := declaration.NewFitter(expect.Schema)
	if err != nil {
		return err
	}
	keyword, err := fitter.Misfit(answer.Payload())
	if keyword != "" {
		return fmt.Errorf("the answer breaks the expected schema at %s", keyword)
	}
	return err
}

// findRecalled credits answers that hold input which their own call was not
// given, and the calls that gave it: it was stored and found again.
func (s *scene) findRecalled() {
	given := map[string][]evidence.Marker{}
	for _, marker := range s.run.Markers {
		given[marker.Value] = append(given[marker.Value], marker)
	}
	for i, call := range s.run.Calls {
		if s.refused[i] {
			continue
		}
		for _, word := range words(call.Answer.Result) {
			if given[word] == nil || slices.Contains(s.run.MarkersOf(i), word) {
				continue
			}
			s.answers[i] = "answered with data from the workspace, the client, a backend or an earlier call"
			first := given[word][0]
			if first.Source == evidence.Argument && first.Call < i && !s.refused[first.Call] && s.answers[first.Call] == "" {
				s.answers[first.Call] = "kept its input, which a later answer held"
			}
		}
	}
}

// findChanged credits tools that answered one input, then another, then the
// first again, where the answer followed the input. The repeat tells that from
// a clock or a counter.
func (s *scene) findChanged() {
	byTool := map[string][]int{}
	for i, call := range s.run.Calls {
		if !s.refused[i] {
			byTool[call.Tool] = append(byTool[call.Tool], i)
		}
	}
	for _, calls := range byTool {
		last := map[string]int{}
		for n, again := range calls {
			arguments := string(s.run.Calls[again].Arguments)
			if m, seen := last[arguments]; seen {
				for _, other := range calls[m+1 : n] {
					if s.follows(calls[m], other, again) {
						for _, i := range []int{calls[m], other, again} {
							s.answers[i] = "its answer changed with its arguments"
						}
						break
					}
				}
			}
			last[arguments] = n
		}
	}
}

// longestClipped is how much of a word an echo that was cut short may end in.
const longestClipped = 12

func (s *scene) follows(first, other, again int) bool {
	calls := s.run.Calls
	echoes := map[string]bool{}
	for _, word := range slices.Concat(words(calls[first].Arguments), words(calls[other].Arguments)) {
		echoes[word] = true
		for n := 1; n < min(len(word), longestClipped) && unicode.IsLetter(rune(word[0])); n++ {
			echoes[word[:n]] = true
		}
	}
	markers := slices.Concat(s.run.MarkersOf(first), s.run.MarkersOf(other))
	own := func(i int) []string {
		return slices.DeleteFunc(words(calls[i].Answer.Result), func(word string) bool {
			// An echo may be clipped, or run into an escape such as %20.
			return echoes[word] || slices.ContainsFunc(markers, func(marker string) bool {
				return strings.Contains(word, marker) || len(word) >= 3 && strings.HasPrefix(marker, word)
			})
		})
	}
	a, b, a2 := own(first), own(other), own(again)
	if slices.Equal(a, a2) {
		return !slices.Equal(a, b)
	}
	steady := set(a)
	inAgain, inOther := set(a2), set(b)
	maps.DeleteFunc(steady, func(word string, _ bool) bool { return !inAgain[word] || inOther[word] || len(word) < 2 })
	return len(steady) > 0
}

// words returns the runs of letters and digits in the values of a JSON text,
// and its symbols beyond ASCII.
func words(raw json.RawMessage) []string {
	var found []string
	for pointer, leaf := range jsontree.Of(raw).Leaves() {
		if strings.HasPrefix(pointer, "/_meta/") {
			continue
		}
		text := leaf.Text[:min(len(leaf.Text), limits.ComparedText)]
		if strings.Contains(text, `\`) {
			text = unescaped.Replace(text)
		}
		found = append(found, strings.FieldsFunc(text, func(r rune) bool {
			return r <= unicode.MaxASCII && !unicode.IsLetter(r) && !unicode.IsDigit(r) || r == '…'
		})...)
	}
	return found
}

// unescaped keeps JSON inside a text block from joining an escape to a word.
var unescaped = strings.NewReplacer(`\n`, " ", `\t`, " ", `\r`, " ")

func set(items []string) map[string]bool {
	members := make(map[string]bool, len(items))
	for _, item := range items {
		members[item] = true
	}
	return members
}
