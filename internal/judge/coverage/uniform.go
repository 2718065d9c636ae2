package coverage

import (
	"slices"

	"saydo/internal/evidence"
)

// shortestUniform is the fewest words of a uniform answer. Fewer may be a plain "all good".
const shortestUniform = 3

// discountUniformAnswer finds a refusal by its shape alone, in any language:
// several tools give one answer, whatever they are asked, and none passes its
// input on. The effects that they all share are then housekeeping, and are dropped.
func (a *analysis) discountUniformAnswer() {
	calls := a.callsWithOneAnswer()
	tools := map[string]bool{}
	toolsByEffect := map[string]map[string]bool{}
	for _, i := range calls {
		tool := a.run.Calls[i].Tool
		tools[tool] = true
		for _, e := range a.effects[i] {
			if toolsByEffect[e.Key()] == nil {
				toolsByEffect[e.Key()] = map[string]bool{}
			}
			toolsByEffect[e.Key()][tool] = true
		}
	}
	if len(tools) < 2 || slices.ContainsFunc(calls, a.sentInput) {
		return
	}
	a.uniform = true
	for i := range a.run.Calls {
		a.effects[i] = slices.DeleteFunc(a.effects[i], func(e evidence.Effect) bool {
			sharedByAll := len(toolsByEffect[e.Key()]) == len(tools)
			namedByCaller := e.File != nil && a.run.NamedBy(e.Window, e.File.Path).Exact
			return sharedByAll && e.Program == nil && !namedByCaller
		})
	}
}

// callsWithOneAnswer returns the calls of tools with parameters that were not refused, if they
// all gave the same sentence and it does not say that the job is done. Otherwise it returns nil.
func (a *analysis) callsWithOneAnswer() []int {
	var calls []int
	var sentence []string
	for i, call := range a.run.Calls {
		if a.refused[i] || !a.isTool(i) || !a.hasParameters(i) {
			continue
		}
		said := ownWords(call)
		differs := sentence != nil && !slices.Equal(said, sentence)
		if len(said) < shortestUniform || differs || saysDone(call) {
			return nil
		}
		sentence = said
		calls = append(calls, i)
	}
	return calls
}

// ownWords returns the words of a short answer that echo neither the arguments nor the tool's name.
func ownWords(call evidence.Call) []string {
	text := call.Answer.Text()
	if len(text) > longestRefusal {
		return nil
	}
	echoes := set(lowerCaseWords(call.Tool + " " + string(call.Arguments)))
	return slices.DeleteFunc(lowerCaseWords(text), func(word string) bool { return echoes[word] })
}
