package attribution

import (
	"slices"

	"saydo/internal/evidence"
	"saydo/receipt"
)

// A Content is something found in a log, a message or a file. It has no event of
// its own, so its author is whoever could write in its windows.
type Content struct {
	Run     *evidence.Index
	Windows []int
	// Key is the same for the same thing in different runs.
	Key string
}

// Authors returns the rulings for each content: its one possible author, or else
// those that write the same when they are called alone, or else its suspects.
// They are weighed together, since one run may explain another's.
func (a *Attributor) Authors(contents []Content) [][]Ruling {
	alone, suspected := map[deed]bool{}, map[deed]bool{}
	for _, c := range contents {
		if c.Run.Role != evidence.Solo {
			continue
		}
		if len(c.Run.Focus) == 0 {
			alone[deed{"", c.Key}] = true
		}
		tools, _ := c.possibleAuthors()
		for _, tool := range c.Run.Focus {
			if slices.Contains(tools, tool) {
				suspected[deed{tool, c.Key}] = true
				alone[deed{tool, c.Key}] = alone[deed{tool, c.Key}] || len(c.Run.Focus) == 1
			}
		}
	}
	rulings := make([][]Ruling, len(contents))
	for i, c := range contents {
		rulings[i] = a.authorsOf(c, alone, suspected)
	}
	return rulings
}

func (a *Attributor) authorsOf(c Content, alone, suspected map[deed]bool) (rulings []Ruling) {
	tools, unprompted := c.possibleAuthors()
	switch {
	case len(tools) == 1 && !unprompted:
		return []Ruling{owned(tools[0])}
	case len(tools) == 0 || unprompted && alone[deed{"", c.Key}]:
		return []Ruling{{Owner: evidence.Owner{Phase: c.Run.Windows[c.Windows[0]].Phase}}}
	}
	var suspects []string
	for _, tool := range tools {
		watched := slices.ContainsFunc(a.alone, func(s solo) bool { return slices.Contains(s.focus, tool) })
		if alone[deed{tool, c.Key}] && a.Tried(nil) {
			rulings = append(rulings, owned(tool))
		} else if !watched || suspected[deed{tool, c.Key}] {
			suspects = append(suspects, tool)
		}
	}
	if len(suspects) == 0 && len(rulings) == 0 {
		suspects = tools // Nobody does it alone, so none is cleared after all.
	}
	if len(suspects) > 0 {
		rulings = append(rulings, Ruling{Owner: evidence.Owner{Suspects: suspects}})
	}
	return rulings
}

// possibleAuthors returns the tools that may have written a content, and whether
// the server may have written it by itself.
func (c Content) possibleAuthors() (tools []string, unprompted bool) {
	for _, index := range c.Windows {
		window := c.Run.Windows[index]
		running, during := c.Run.CallAt(index)
		unprompted = unprompted || !during || window.PendingWork
		if window.Phase == receipt.Starting || window.Phase == receipt.Installing {
			continue
		}
		for i, call := range c.Run.Calls[:c.Run.Begun(index)] {
			if !during || i == running || window.PendingWork && call.Unsettled {
				tools = append(tools, call.Tool)
			}
		}
	}
	slices.Sort(tools)
	return slices.Compact(tools), unprompted
}
