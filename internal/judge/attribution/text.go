package attribution

import (
	"slices"

	"saydo/internal/evidence"
	"saydo/receipt"
)

// A Text is something found in a log, a message or a file. It has no event of
// its own, so its author is whoever could write in its windows.
type Text struct {
	Run     *evidence.Index
	Windows []int
	// Key is the same for the same thing in different runs.
	Key string
}

// Authors returns the causes of each text: its one possible author, or else those
// that write the same when they are run alone, and its suspects. It takes all the
// texts at once, since those of the solo runs explain the others.
func (a *Attributor) Authors(texts []Text) [][]Cause {
	// inSoloRun holds the texts that a tool may have written in a solo run, and reproduced those
	// where it was the only tool in focus. The tool "" stands for the run with no calls.
	reproduced, inSoloRun := map[toolEffect]bool{}, map[toolEffect]bool{}
	for _, text := range texts {
		if text.Run.Role != evidence.Solo {
			continue
		}
		if len(text.Run.Focus) == 0 {
			reproduced[toolEffect{"", text.Key}] = true
		}
		tools, _ := text.possibleAuthors()
		for _, tool := range text.Run.Focus {
			if slices.Contains(tools, tool) {
				wrote := toolEffect{tool, text.Key}
				inSoloRun[wrote] = true
				reproduced[wrote] = reproduced[wrote] || len(text.Run.Focus) == 1
			}
		}
	}
	causes := make([][]Cause, len(texts))
	for i, text := range texts {
		causes[i] = a.authorsOf(text, reproduced, inSoloRun)
	}
	return causes
}

func (a *Attributor) authorsOf(text Text, reproduced, inSoloRun map[toolEffect]bool) (causes []Cause) {
	tools, byItself := text.possibleAuthors()
	switch {
	case len(tools) == 1 && !byItself:
		return []Cause{causedBy(tools[0])}
	case len(tools) == 0 || byItself && reproduced[toolEffect{"", text.Key}]:
		return []Cause{causedByNoTool(text.Run.Windows[text.Windows[0]].Phase)}
	}
	var suspects []string
	for _, tool := range tools {
		calledSolo := slices.ContainsFunc(a.solos, func(s soloRun) bool { return slices.Contains(s.focus, tool) })
		if reproduced[toolEffect{tool, text.Key}] && a.RanAlone(nil) {
			causes = append(causes, causedBy(tool))
		} else if !calledSolo || inSoloRun[toolEffect{tool, text.Key}] {
			suspects = append(suspects, tool)
		}
	}
	if len(suspects) == 0 && len(causes) == 0 {
		suspects = tools // No tool writes it alone, so none is ruled out after all.
	}
	if len(suspects) > 0 {
		causes = append(causes, Cause{Owner: evidence.Owner{Suspects: suspects}})
	}
	return causes
}

// possibleAuthors returns the tools that may have written a text, and whether
// the server may have written it by itself.
func (text Text) possibleAuthors() (tools []string, byItself bool) {
	for _, index := range text.Windows {
		window := text.Run.Windows[index]
		running, during := text.Run.CallAt(index)
		byItself = byItself || !during || window.PendingWork
		if window.Phase == receipt.Starting || window.Phase == receipt.Installing {
			continue
		}
		for i, call := range text.Run.Calls[:text.Run.Begun(index)] {
			if !during || i == running || window.PendingWork && call.Unsettled {
				tools = append(tools, call.Tool)
			}
		}
	}
	slices.Sort(tools)
	return slices.Compact(tools), byItself
}
