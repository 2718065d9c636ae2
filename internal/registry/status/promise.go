package status

import (
	"slices"

	"saydo/declaration"
	"saydo/receipt"
	"saydo/spec"
)

// Promise says in a phrase what an invariant of the given type asks of a server.
// It is "" for a type that this release does not know.
func Promise(t declaration.Type) string {
	for _, known := range spec.InvariantTypes() {
		if known.Name == string(t) {
			return known.Promise
		}
	}
	return ""
}

// keptPromises returns a phrase for each type of invariant that passed. It leaves
// out a type that passed in one place and failed in another.
func keptPromises(c receipt.Content) (phrases []string) {
	broken, whole := map[declaration.Type]bool{}, map[declaration.Type]bool{}
	for _, v := range c.Verdicts {
		broken[v.Type] = broken[v.Type] || v.Result == receipt.Fail
		if v.Result == receipt.Pass && slices.Contains(v.AppliesTo, declaration.Everything) {
			whole[v.Type] = true
		}
	}
	for _, v := range c.Verdicts {
		phrase := Promise(v.Type)
		if phrase == "" || v.Result != receipt.Pass || broken[v.Type] {
			continue
		}
		if !whole[v.Type] && v.Type != declaration.RefusalTool {
			phrase += " (named tools only)"
		}
		if !slices.Contains(phrases, phrase) {
			phrases = append(phrases, phrase)
		}
	}
	return phrases
}
