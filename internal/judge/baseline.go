package judge

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/receipt"
)

// baselineOf returns what a server is held to with or without a declaration:
// what its own definitions claim, and what any server owes.
func baselineOf(tools []evidence.Tool, contract Contract) (baseline []declaration.Invariant) {
	declared := map[string]bool{}
	for _, invariant := range contract.Invariants {
		declared[invariant.ID] = true
	}
	add := func(id string, kind declaration.Type, appliesTo ...string) {
		for declared[id] {
			id = "baseline." + id
		}
		baseline = append(baseline, declaration.Invariant{ID: id, Type: kind, AppliesTo: appliesTo})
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
	return baseline
}

// claimingTools returns the primary run's tools, and those with a hint that only another launch had and called.
func (ev *Evaluation) claimingTools() []evidence.Tool {
	tools := ev.primary.Served()
	known := map[string]bool{}
	for _, run := range ev.runs {
		for _, call := range run.Calls {
			tool, _ := run.Definition(call.Tool)
			_, listed := ev.primary.Definition(call.Tool)
			if !listed && !known[tool.Name] && (tool.ReadOnly || tool.NonDestructive) {
				tool.OutputSchema = nil
				known[tool.Name], tools = true, append(tools, tool)
			}
		}
	}
	return tools
}

// claimedIn reports whether a run's own definitions made the claim that an
// invariant holds a tool to. A server may give other hints under another launch.
func (s *scope) claimedIn(run *evidence.Index) bool {
	if s.origin != receipt.Baseline {
		return true
	}
	tool, _ := run.Definition(s.AppliesTo[0])
	return tool.ReadOnly || tool.NonDestructive && s.Type == declaration.NonDestructive
}

var nonAlphanumeric = regexp.MustCompile(`[^a-z0-9]+`)

// idFor makes a valid invariant id from a tool's name.
func idFor(kind declaration.Type, tool string, taken map[string]bool) string {
	const longest = 40
	name := strings.Trim(nonAlphanumeric.ReplaceAllString(strings.ToLower(tool), "-"), "-")
	id := string(kind) + "." + name
	if name == "" || len(name) > longest || taken[id] {
		sum := sha256.Sum256([]byte(tool))
		id = fmt.Sprintf("%s.%.*s-%x", kind, longest, name, sum[:3])
	}
	taken[id] = true
	return id
}
