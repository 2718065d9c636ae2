package coverage

import (
	"slices"
	"strings"
	"unicode"

	"saydo/internal/evidence"
	"saydo/internal/jsontree"
)

// shortestStock is the fewest words of a stock answer. Fewer may be a plain "all good".
const shortestStock = 3

// discountStockAnswer finds a refusal by its shape alone, in any language:
// several tools give one answer, whatever they are asked, and none passes its
// input on. What they all do besides is then the server's routine, not their work.
func (s *scene) discountStockAnswer() {
	var stock []string
	var calls []int
	tools, doers := map[string]bool{}, map[string]map[string]bool{}
	for i, call := range s.run.Calls {
		if s.refused[i] || !s.isTool(i) || !s.hasParameters(call.Tool) {
			continue
		}
		said := s.unprompted(i)
		if len(said) < shortestStock || stock != nil && !slices.Equal(said, stock) || acknowledges(call) {
			return
		}
		stock, calls, tools[call.Tool] = said, append(calls, i), true
		for _, e := range s.effects[i] {
			if doers[e.Key()] == nil {
				doers[e.Key()] = map[string]bool{}
			}
			doers[e.Key()][call.Tool] = true
		}
	}
	if len(tools) < 2 || slices.ContainsFunc(calls, s.sentInput) {
		return
	}
	s.answers = map[int]string{}
	for i := range s.run.Calls {
		s.effects[i] = slices.DeleteFunc(s.effects[i], func(e evidence.Effect) bool {
			named := e.File != nil && s.run.NamedBy(e.Window, e.File.Path).Exact
			return len(doers[e.Key()]) == len(tools) && e.Program == nil && !named
		})
	}
}

// unprompted returns the words of a short answer that echo neither the arguments nor the tool's name.
func (s *scene) unprompted(i int) []string {
	call := s.run.Calls[i]
	text := call.Answer.Text()
	if len(text) > longestRefusal {
		return nil
	}
	split := func(text string) []string {
		return strings.FieldsFunc(strings.ToLower(unescaped.Replace(text)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	echoes := set(split(call.Tool + " " + string(call.Arguments)))
	return slices.DeleteFunc(split(text), func(word string) bool { return echoes[word] })
}

func (s *scene) hasParameters(tool string) bool {
	definition, _ := s.run.Definition(tool)
	schema := jsontree.Of(definition.InputSchema)
	return slices.ContainsFunc([]string{"properties", "required", "anyOf", "oneOf", "allOf", "$ref"}, func(keyword string) bool {
		member := schema.Member(keyword)
		return member != nil && (len(member.Children) > 0 || member.Kind == '"')
	})
}
