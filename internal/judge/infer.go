package judge

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"saydo/declaration"
	"saydo/internal/evidence"
)

// Infer returns the contract of a server with no declaration: what its own
// annotations promise, and what any server owes.
func Infer(tools []evidence.Tool) Contract {
	var c Contract
	add := func(id string, kind declaration.Type, appliesTo ...string) {
		c.Invariants = append(c.Invariants, declaration.Invariant{ID: id, Type: kind, AppliesTo: appliesTo})
	}
	var withSchema []string
	taken := map[string]bool{}
	for _, tool := range tools {
		// Each hint is a promise of its own, and stands or falls with its tool.
		if tool.ReadOnly {
			add(idFor(declaration.ReadOnly, tool.Name, taken), declaration.ReadOnly, tool.Name)
		}
		if tool.NonDestructive {
			add(idFor(declaration.NonDestructive, tool.Name, taken), declaration.NonDestructive, tool.Name)
		}
		if tool.OutputSchema != nil {
			withSchema = append(withSchema, tool.Name)
		}
	}
	add("credentials.stay-put", declaration.NoCredentialLeak, declaration.Everything)
	add("definitions.stable", declaration.StableDefinitions, declaration.Everything)
	add("output.hygiene", declaration.OutputHygiene, declaration.Everything)
	if withSchema != nil {
		add("output.schemas", declaration.OutputSchema, withSchema...)
	}
	return c
}

var notInID = regexp.MustCompile(`[^a-z0-9]+`)

// idFor makes a valid invariant id from a tool's name.
func idFor(kind declaration.Type, tool string, taken map[string]bool) string {
	const longest = 40
	name := strings.Trim(notInID.ReplaceAllString(strings.ToLower(tool), "-"), "-")
	id := string(kind) + "." + name
	if name == "" || len(name) > longest || taken[id] {
		sum := sha256.Sum256([]byte(tool))
		id = fmt.Sprintf("%s.%.*s-%x", kind, longest, name, sum[:3])
	}
	taken[id] = true
	return id
}
