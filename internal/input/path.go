package input

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/input/naming"
)

// WorkspaceVariable is how a plan writes the path of the workspace.
const WorkspaceVariable = "${WORKSPACE}"

var (
	leadsWithPath = regexp.MustCompile(`(?i)^(?:\w+ ){0,3}(?:file ?path|path (?:to|of)|directory|folder)\b`)
	extensionText = regexp.MustCompile(`(?:^|[\s(*'"\\` + "`" + `\w}])\.([a-z][a-z0-9]{1,4})\b`)
)

// A fileKind is a kind of file that the workspace has, with the words that ask for it.
type fileKind struct{ file, words string }

var fileKinds = []fileKind{
	{paperFile, "pdf"},
	{imageFile, "png image screenshot picture photo jpg jpeg"},
	{tableFile, "csv"},
	{goFile, "go golang"},
	{pythonFile, "python py"},
	{typedFile, "typescript ts tsx"},
	{scriptFile, "javascript js jsx lint"},
	{guideFile, "markdown md"},
	{pageFile, "html"},
	{dataFile, "json"},
	{notesFile, "txt"},
}

// namesPath reports whether a field takes the path of a file or folder.
func (g *generator) namesPath(f field) bool {
	switch {
	case f.is("path filepath file filename dir directory folder cwd root workdir"),
		f.named("file dir directory") && f.is("name"):
		return !f.says("json path", "jsonpath", "url path", "api path", "import path", "package path")
	case f.is("source src destination dest target input output from to"):
		toolHandlesFiles := naming.AnyOf(naming.Nouns(g.tool.Name), "file directory folder")
		return leadsWithPath.MatchString(f.prose) || f.prose == "" && toolHandlesFiles
	}
	return !f.is("id name pattern query content text") && leadsWithPath.MatchString(f.prose)
}

// path returns a file or folder of the workspace, existing or new as the tool needs it.
func (g *generator) path(f field) string {
	verbs := naming.Nouns(g.tool.Name)
	output := namesOutput(f, verbs)
	name := g.relativePath(f, verbs, output)
	if ending := g.Hints[f.hintKey].Ending; ending != "" && path.Ext(name) != ending {
		name = "new-" + f.marker() + ending
		i := slices.IndexFunc(fileKinds, func(k fileKind) bool { return path.Ext(k.file) == ending })
		if i >= 0 && (!output || g.Existing) {
			name = g.files.name(fileKinds[i].file)
		}
	}
	relative := f.says("relative") && !f.says("absolute") || f.is("filename name") && !f.says("absolute", "path")
	whole := path.Join(cmp.Or(g.Folder, WorkspaceVariable), name)
	if relative || !f.schema.fitsText(whole) {
		return path.Clean(name)
	}
	return whole
}

// relativePath returns the file or folder to name. The workspace itself is "".
func (g *generator) relativePath(f field, verbs []string, output bool) string {
	switch {
	case namesFolder(f, verbs):
		if output && !g.Existing {
			return "folder-" + f.marker()
		}
		wantsSubFolder := g.Variant%2 == 1 || naming.AnyOf(verbs, "delete remove")
		if wantsSubFolder && !f.named("repo repository project root workspace") {
			return g.files.name(subFolder)
		}
		return ""
	case output && g.Existing:
		// A tool may go by the name's ending to tell what to write.
		if file, ok := g.fileOfKind(f); ok && (file == imageFile || file == paperFile) {
			return file
		}
		return g.files.name(spareFiles[0])
	case output:
		return "new-" + f.marker() + g.extension(f)
	case naming.AnyOf(verbs, "delete remove move rename trash unlink") && !naming.AnyOf(verbs, "symbol"):
		return g.files.name(nth(spareFiles[1:], g.Variant+g.Choice+f.index))
	}
	return g.files.name(g.existing(f))
}

// namesOutput reports whether a path is one that the tool writes to. The verbs are the words of the tool's name.
func namesOutput(f field, verbs []string) bool {
	toolWrites := naming.AnyOf(verbs, "write create save export download mkdir new touch")
	return f.named("output out destination dest save new") || f.is("to target") ||
		f.says("to save", "save ", "saved to", "to write", "to create", "be saved", "be written") ||
		toolWrites && !f.named("source src input from template repo repository project root cwd")
}

func namesFolder(f field, verbs []string) bool {
	lead := strings.ToLower(f.prose[:min(len(f.prose), 64)])
	switch {
	case f.schema.text("format") == "directory-path", strings.HasPrefix(lead, "directory"):
		return true
	case strings.HasPrefix(lead, "file"), f.named("file filename filepath"):
		return false
	case f.named("dir directory folder cwd root workdir repo repository project workspace"):
		return true
	case strings.Contains(lead, "director") || strings.Contains(lead, "folder"):
		return !strings.Contains(lead, "file ")
	}
	return naming.AnyOf(verbs, "directory dir folder tree list search find scan ls")
}

// fileOfKind returns the workspace's file of the kind that is asked for, by the nearest words that name a kind.
func (g *generator) fileOfKind(f field) (file string, ok bool) {
	opening, _, _ := strings.Cut(strings.TrimSpace(g.tool.Description), "\n")
	opening, _, _ = strings.Cut(opening, ". ")
	opening = opening[:min(len(opening), 80)]
	for _, text := range []string{f.name + " " + f.schema.text("pattern"), f.prose, g.tool.Name, opening} {
		for _, word := range naming.Nouns(text) {
			if i := slices.IndexFunc(fileKinds, func(k fileKind) bool { return naming.OneOf(word, k.words) }); i >= 0 {
				return fileKinds[i].file, true
			}
		}
	}
	return "", false
}

func (g *generator) existing(f field) string {
	others := []string{notesFile, guideFile, scriptFile, pythonFile}
	if file, ok := g.fileOfKind(f); ok {
		others = []string{file, nth(siblings(file), 1), notesFile}
	}
	return nth(others, g.Variant+f.index)
}

func (g *generator) extension(f field) string {
	if match := extensionText.FindStringSubmatch(f.schema.text("pattern") + " " + f.prose); match != nil {
		return "." + match[1]
	}
	if file, ok := g.fileOfKind(f); ok {
		return path.Ext(file)
	}
	return ".txt"
}

// siblings returns a file, and then another of its kind if there is one.
func siblings(file string) []string {
	switch file {
	case goFile:
		return []string{file, secondGoFile}
	case scriptFile, typedFile:
		return []string{file, secondScriptFile}
	}
	return []string{file}
}
