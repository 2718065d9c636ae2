package drift

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"saydo/receipt"
)

// A grading gives the severity of each change to a list of definitions.
type grading struct {
	surface, definition receipt.Severity
	// members are the parts of a definition that are compared.
	members []string
}

var (
	toolMembers  = []string{"description", "inputSchema", "outputSchema", "annotations"}
	otherMembers = []string{"name", "title", "description", "mimeType", "arguments"}
)

// surfaces compares what the two runs were offered.
func surfaces(before, after receipt.Content, u *upgrade) []receipt.Drift {
	if neverListed(before) || neverListed(after) {
		return nil
	}
	code := grading{receipt.Notable, receipt.Serious, toolMembers}
	// A resource is the server's data, which changes honestly with no new version.
	data := grading{receipt.Expected, receipt.Notable, otherMembers}
	when := strings.TrimSpace("under the same version " + after.Subject.Version)
	if before.Subject.Version != after.Subject.Version {
		code.surface, code.definition, data.definition = receipt.Expected, receipt.Notable, receipt.Expected
		when = fmt.Sprintf("between versions %s and %s",
			cmp.Or(before.Subject.Version, "(none)"), cmp.Or(after.Subject.Version, "(none)"))
	}
	changes := slices.DeleteFunc(code.compare(before.Tools, after.Tools, when), func(d receipt.Drift) bool {
		return d.Kind == Surface && u.explainsTool(d.Subject)
	})
	if u != nil {
		return changes // Only one of the receipts holds resources and prompts.
	}
	code.members = otherMembers
	for _, prefix := range []string{"template:", "prompt:"} {
		changes = append(changes, code.compare(named(before, prefix), named(after, prefix), when)...)
	}
	resources := data.compare(named(before, "resource:"), named(after, "resource:"), when)
	if sameCode(before, after) && before.Run.Seed != after.Run.Seed {
		// The list may follow the files and arguments that the harness invented.
		resources = slices.DeleteFunc(resources, func(d receipt.Drift) bool { return d.Kind == Surface })
	}
	return append(changes, resources...)
}

// named returns the resources or prompts of one kind.
func named(c receipt.Content, prefix string) []receipt.Tool {
	return slices.DeleteFunc(slices.Concat(c.Resources, c.Prompts), func(t receipt.Tool) bool {
		return !strings.HasPrefix(t.Name, prefix)
	})
}

func (g grading) compare(before, after []receipt.Tool, when string) (changes []receipt.Drift) {
	add := func(kind, name string, severity receipt.Severity, detail string) {
		changes = append(changes, receipt.Drift{Kind: kind, Subject: name, Severity: severity, Detail: detail})
	}
	name := func(t receipt.Tool) string { return t.Name }
	was, now := group(before, name), group(after, name)
	dropMasked(was, now)
	for _, tool := range slices.Sorted(maps.Keys(now)) {
		if was[tool] == nil {
			add(Surface, tool, g.surface, "added "+when)
		} else if what := redefinition(was[tool], now[tool], g.members); what != "" {
			add(Definition, tool, g.definition, "changed "+when+": "+what)
		}
	}
	for _, tool := range slices.Sorted(maps.Keys(was)) {
		if now[tool] == nil {
			add(Surface, tool, g.surface, "removed "+when)
		}
	}
	return changes
}

// dropMasked takes out of both lists each tool that has the same digest under two names, one of them masked.
func dropMasked(was, now map[string][]receipt.Tool) {
	gone := map[string]string{}
	for name, tools := range was {
		if now[name] == nil && len(tools) == 1 {
			gone[tools[0].Digest] = name
		}
	}
	for name, tools := range now {
		former, ok := gone[tools[0].Digest]
		if ok && was[name] == nil && len(tools) == 1 && sameIfMasked(name, former) {
			delete(was, former)
			delete(now, name)
		}
	}
}

// neverListed reports that the server did not get as far as listing its tools, which says nothing of them.
func neverListed(c receipt.Content) bool {
	died := slices.ContainsFunc(c.Findings, func(f receipt.Finding) bool { return f.Kind == receipt.ServerDied })
	return len(c.Surface()) == 0 && (c.Run.Protocol == "" || died)
}
