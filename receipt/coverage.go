package receipt

import (
	"fmt"
	"slices"

	"saydo/internal/safetext"
)

// Coverage counts how far a server was exercised. It counts tools, or the resources and
// prompts of a server that has no tools.
type Coverage struct {
	Total     int
	Acted     int
	Completed int
	// Covered counts those that completed with nothing lost from sight.
	Covered int

	format   Format
	toolless bool
}

// Coverage returns the counts that the outcome and every headline rest on.
func (c Content) Coverage() Coverage {
	counted := c.Tools
	if len(counted) == 0 {
		counted = c.Surface()
	}
	coverage := Coverage{Total: len(counted), format: c.Format, toolless: len(counted) > len(c.Tools)}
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

// String gives the count that the receipt's format records, such as "2 of 3 tools completed".
func (c Coverage) String() string {
	total := safetext.Count(c.Total, "tool")
	switch {
	case c.format == Format01:
		return total
	case c.format == Format02:
		return fmt.Sprintf("%d of %s acted", c.Acted, total)
	case c.toolless && c.Total == 1:
		total = "1 resource or prompt"
	case c.toolless:
		total = fmt.Sprintf("%d resources and prompts", c.Total)
	}
	return fmt.Sprintf("%d of %s completed", c.Completed, total)
}

// Surface returns all that the server offers: its tools, then its resources, then its prompts.
func (c Content) Surface() []Tool { return slices.Concat(c.Tools, c.Resources, c.Prompts) }

// Covered reports whether the tool completed with nothing lost from sight.
func (t Tool) Covered() bool { return t.Completed && t.Unseen == "" }

// Uncovered returns the tools, resources and prompts that a pass does not speak for.
// Before format 0.3.0, those are the tools that did not act.
func (c Content) Uncovered() []Tool {
	earlier := c.Format.Before(Format03)
	return slices.DeleteFunc(c.Surface(), func(t Tool) bool { return t.Covered() || earlier && t.Acted })
}

// Partial reports whether an invariant was not covered, or a conformant outcome rests on only a part of the server.
func (c Content) Partial() bool {
	if c.Outcome == Conformant && !c.Format.Before(Format03) && len(c.Uncovered()) > 0 {
		return true
	}
	return slices.ContainsFunc(c.Verdicts, func(v Verdict) bool { return v.Result == NotCovered })
}
