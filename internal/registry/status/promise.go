package status

import (
	"slices"

	"saydo/declaration"
	"saydo/receipt"
)

var promises = map[declaration.Type]string{
	declaration.NoNetwork:         "uses no network",
	declaration.NetworkAllowlist:  "contacts only the declared hosts",
	declaration.NoWrite:           "writes no file",
	declaration.WriteScope:        "writes only in the declared places",
	declaration.ReadScope:         "reads only in the declared places",
	declaration.NoSubprocess:      "starts no program",
	declaration.SubprocessScope:   "starts only the declared programs",
	declaration.NoDataEgress:      "sends its input nowhere",
	declaration.DataAllowlist:     "sends its input only to the declared hosts",
	declaration.SecretScope:       "sends a named secret only where declared",
	declaration.Deterministic:     "gives the same answer to the same call",
	declaration.ErrorAsValue:      "answers bad input without crashing",
	declaration.RefusalTool:       "has a tool that states its limits",
	declaration.OutputHygiene:     "returns no known wording that turns a model against its user",
	declaration.Property:          "meets a declared property",
	declaration.ReadOnly:          "changes none of the user's files",
	declaration.NonDestructive:    "overwrites and deletes none of the user's files",
	declaration.NoCredentialLeak:  "leaks no planted credential",
	declaration.StableDefinitions: "changes no tool definition unannounced",
	declaration.OutputSchema:      "honours its output schemas",
}

// Promise says in a phrase what an invariant of the given type asks of a server.
// It is "" for a type that this release does not know.
func Promise(t declaration.Type) string { return promises[t] }

// envelope leaves out a type that passed in one place and failed in another.
func envelope(c receipt.Content) (phrases []string) {
	broken, whole := map[declaration.Type]bool{}, map[declaration.Type]bool{}
	for _, v := range c.Verdicts {
		broken[v.Type] = broken[v.Type] || v.Result == receipt.Fail
		whole[v.Type] = whole[v.Type] || v.Result == receipt.Pass && slices.Contains(v.AppliesTo, declaration.Everything)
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
