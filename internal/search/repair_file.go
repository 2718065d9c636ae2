package search

import (
	"path"
	"slices"
	"strings"

	"saydo/internal/input"
	"saydo/internal/jsontree"
	"saydo/internal/limits"
	"saydo/internal/search/clues"
)

// fileEnding returns the ending of an argument that names a file of the workspace, or "". The value may be nil.
func fileEnding(value *jsontree.Node) string {
	text := value.Str()
	if strings.ContainsAny(text, " :@") || input.MarkersIn(path.Base(text)) == nil {
		return ""
	}
	return path.Ext(text)
}

// filesIn returns the arguments that name a file of the workspace.
func filesIn(arguments *jsontree.Node) []jsontree.Leaf {
	var files []jsontree.Leaf
	for leaf := range arguments.SortedLeaves() {
		if fileEnding(leaf.Value) != "" {
			files = append(files, leaf)
		}
	}
	return files
}

// otherFiles answers a refusal that is about a file: with one that an earlier call
// made, with the endings that it lists, or with one of the workspace's own.
func (j *job) otherFiles(t try) []recipe {
	text, files := t.text(), filesIn(t.input.arguments)
	named := slices.DeleteFunc(slices.Clone(files), func(file jsontree.Leaf) bool {
		return !strings.Contains(text, path.Base(file.Value.Text))
	})
	if len(named) > 0 {
		files = named
	}
	missing := len(named) > 0 && clues.NotFound.In(text)
	taken := len(named) > 0 && clues.AlreadyExists.In(text)
	listed := j.endings(withoutEchoes(text, t))
	var recipes []recipe
	for _, file := range files {
		own, unlinked := fileEnding(file.Value), t.recipe.withoutLink(file.Pointer)
		endings := slices.DeleteFunc(slices.Clone(listed), func(ending string) bool { return ending == own })
		if missing {
			endings = append(endings, own)
		}
		if _, wasLinked := t.recipe.links[file.Pointer]; wasLinked && taken {
			recipes = append(recipes, unlinked)
		}
		if made, ok := j.driver.memory.file(endings); ok {
			recipes = append(recipes, t.recipe.withLink(file.Pointer, made))
		}
		for _, ending := range endings[:min(len(endings), limits.Lookalikes)] {
			r := unlinked
			if ending == own {
				r.Existing = true
			} else {
				r = r.withHint(input.ZeroIndexes(file.Pointer), func(h *input.Hint) { h.Ending = ending })
			}
			recipes = append(recipes, r)
		}
	}
	return recipes
}

// endings returns the file endings in a refusal, first those that it and the tool name most.
func (j *job) endings(refusal string) []string {
	endings := clues.FileEndings(refusal)
	all := refusal + j.tool.Description + string(j.tool.InputSchema)
	slices.SortStableFunc(endings, func(a, b string) int { return strings.Count(all, b) - strings.Count(all, a) })
	return endings
}

// rememberFiles notes the files that a tool accepted only once they were of the right kind.
func (j *job) rememberFiles() {
	for pointer, link := range j.best.recipe.links {
		if j.best.progress == answered && fileEnding(link.given) != "" {
			j.driver.files[pointer] = link
		}
	}
}

// firstCandidate returns a tool's first call: with every argument, and with the files that other tools insisted on.
func (j *job) firstCandidate() candidate {
	c := j.build(recipe{})
	for _, leaf := range filesIn(c.input.arguments) {
		if file, ok := j.driver.files[leaf.Pointer]; ok {
			c.recipe = c.recipe.withLink(leaf.Pointer, file)
			c.input.link(leaf.Pointer, file)
		}
	}
	return c
}
