package report

import (
	"saydo/internal/safetext"
	"saydo/receipt"
)

// A progress says how far a tool, resource or prompt was exercised.
type progress string

const (
	completed progress = "completed"
	// acted is the most that a 0.2.0 receipt says, and listed the most that a 0.1.0 one does.
	acted      progress = "acted"
	listed     progress = "listed"
	partlySeen progress = "partly seen"
	incomplete progress = "incomplete"
	didNotAct  progress = "did not act"
)

var furthestFirst = []progress{completed, acted, listed, partlySeen, incomplete, didNotAct}

func progressOf(tool receipt.Tool, c receipt.Content) progress {
	switch {
	case c.Legacy:
		return listed
	case !tool.Acted:
		return didNotAct
	case c.Format.Before(receipt.Format03):
		return acted
	case !tool.Completed:
		return incomplete
	case tool.Unseen != "":
		return partlySeen
	}
	return completed
}

// fallsShort reports whether a pass does not cover a tool that got this far.
func (p progress) fallsShort() bool { return p == partlySeen || p == incomplete || p == didNotAct }

// unseenText says what of a tool's work was lost from sight, if anything was.
func unseenText(tool receipt.Tool) string {
	if tool.Unseen == "" {
		return ""
	}
	return "lost from sight: " + tool.Unseen
}

// shortfall says why a pass does not cover a tool.
func shortfall(tool receipt.Tool, c receipt.Content) string {
	return join("; ", join(": ", string(progressOf(tool, c)), tool.Reason), unseenText(tool), tool.Advice)
}

// uncoveredNames lists what a conformant outcome does not cover, if anything.
func uncoveredNames(c receipt.Content) string {
	var names []string
	for _, tool := range uncovered(c) {
		names = append(names, safetext.Clip(tool.Name, 60))
	}
	if len(names) == 0 {
		return ""
	}
	return safetext.List(names, 3*shown)
}

// uncovered returns the tools, resources and prompts that a conformant outcome does not cover.
// It returns none for a format before 0.3.0, whose verdicts name them.
func uncovered(c receipt.Content) []receipt.Tool {
	if c.Outcome != receipt.Conformant || c.Format.Before(receipt.Format03) {
		return nil
	}
	return c.Uncovered()
}
