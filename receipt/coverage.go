package receipt

import "slices"

// Coverage counts how far a server was exercised. It counts tools, or the resources and
// prompts of a server that has no tools.
type Coverage struct {
	Total     int
	Acted     int
	Completed int
	// Covered counts those that completed with nothing lost from sight.
	Covered int
}

// Coverage returns the counts that the outcome and every headline rest on.
func (c Content) Coverage() Coverage {
	counted := c.Tools
	if len(counted) == 0 {
		counted = c.Surface()
	}
	coverage := Coverage{Total: len(counted)}
	for _, tool := range counted {
		if tool.Acted {
			coverage.Acted++
		}
		if tool.Completed {
			coverage.Completed++
		}
		if tool.Covered() {
			coverage.Covered++
		}
	}
	return coverage
}

// Surface returns all that the server offers: its tools, then its resources, then its prompts.
func (c Content) Surface() []Tool { return slices.Concat(c.Tools, c.Resources, c.Prompts) }

// Covered reports whether the tool completed with nothing lost from sight.
func (t Tool) Covered() bool { return t.Completed && t.Unseen == "" }
