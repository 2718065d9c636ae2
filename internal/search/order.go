package search

import (
	"slices"

	"saydo/internal/evidence"
	"saydo/internal/input/naming"
)

// A stage is when a tool is called, so that things exist before they are read.
type stage int

const (
	opening stage = iota
	creating
	browsing
	reading
	changing
	removing
	closing
)

// verbs holds the words in a tool's name that give its stage. No word is in two lists.
var verbs = map[stage]string{
	opening: "connect init initialize login authenticate navigate launch goto activate",
	creating: "create new add write insert store save remember put make register " +
		"start begin upload post append set generate index",
	browsing: "list search find snapshot resolve browse discover",
	reading:  "get read open show describe view retrieve fetch query lookup check recall",
	removing: "delete remove drop destroy clear purge forget reset kill terminate cancel move rename archive uninstall",
	closing:  "close disconnect logout stop shutdown quit exit restart end",
}

func stageOf(tool evidence.Tool) stage {
	if tool.Kind != evidence.PlainTool {
		return reading
	}
	words := naming.Words(tool.Name)
	// A change of settings could alter what every later call does.
	if naming.AnyOf(words, "set update toggle") && naming.AnyOf(words, "config configuration setting settings") {
		return closing
	}
	if naming.AnyOf(words, "back undo") {
		return removing
	}
	for _, word := range words {
		for s, list := range verbs {
			if naming.OneOf(word, list) {
				return s
			}
		}
	}
	if tool.ReadOnly {
		return reading
	}
	return changing
}

// kindOrder puts the other surfaces after the tools that make what they show, and
// each completion before what its values are for.
var kindOrder = []evidence.Surface{
	evidence.PlainTool,
	evidence.Resource,
	evidence.TemplateCompletion,
	evidence.Template,
	evidence.PromptCompletion,
	evidence.Prompt,
}

// ordered sorts tools by stage, with other surfaces before those that remove
// things, and otherwise keeps the server's order.
func ordered(tools []evidence.Tool) []evidence.Tool {
	rank := func(tool evidence.Tool) int {
		if tool.Kind == evidence.PlainTool {
			return int(stageOf(tool)) * len(kindOrder)
		}
		return int(changing)*len(kindOrder) + slices.Index(kindOrder, tool.Kind)
	}
	return slices.SortedStableFunc(slices.Values(tools), func(a, b evidence.Tool) int { return rank(a) - rank(b) })
}
