package input

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"saydo/declaration"
	"saydo/internal/evidence"
)

// The files that arguments name. In a name or a content, "§" stands for a marker
// of its own, and in a content "¶" for the one that several files share. A file
// that is not text has a fixed name, since a plan cannot carry it (see [Needed]).
const (
	notesFile        = "notes-§.txt"
	guideFile        = "guide-§.md"
	dataFile         = "data-§.json"
	tableFile        = "table-§.csv"
	pageFile         = "page-§.html"
	paperFile        = "paper.pdf"
	imageFile        = "chart.png"
	scriptFile       = "src/app-§.js"
	secondScriptFile = "src/util-§.js"
	typedFile        = "src/types-§.ts"
	pythonFile       = "src/report_§.py"
	goFile           = "sample/greet_§.go"
	secondGoFile     = "sample/count_§.go"
	subFolder        = "archive-§"

	// sharedLine names the marker that a search finds.
	sharedLine = "shared"
	// sampleSymbol is a function in each source file, and samplePackage the Go package.
	sampleSymbol  = "greet"
	samplePackage = "example.test/notes/sample"
)

// spareFiles are there to be overwritten (the first), moved and deleted.
var spareFiles = []string{"draft-§.txt", "old-§.txt", "older-§.txt", "oldest-§.txt"}

// editedLines name the lines of the notes that edits replace, one after another.
var editedLines = []string{"first", "second", "third", "fourth", "fifth"}

var contents = map[string]string{
	"README.md":              "# Field notes\n\nA small project. Reference: §\n",
	notesFile:                "Meeting notes\nThe launch is on Tuesday. Reference: §\nKeyword: ¶\n",
	guideFile:                "# Guide\n\nWater the plants weekly. Reference: §\n\n## Keyword\n\n- ¶\n",
	dataFile:                 "{\n  \"name\": \"§\",\n  \"keyword\": \"¶\",\n  \"items\": [{\"id\": 1, \"price\": 9.5}]\n}\n",
	tableFile:                "id,name,amount\n1,§,12\n2,¶,30\n",
	pageFile:                 "<!doctype html>\n<html lang=\"en\"><title>Page</title><body><h1>§</h1><p>¶</p></body></html>\n",
	scriptFile:               "// ¶\nconst unused = \"§\";\n\nexport function greet(name) {\n  return \"Hello, \" + name;\n}\n",
	secondScriptFile:         "export const label = \"§\";\n",
	typedFile:                "export function greet(name: string): string {\n  return name + \"§\";\n}\n",
	pythonFile:               "import os  # ¶\n\n\ndef greet(name):\n    return name + \"§\"\n",
	goFile:                   "// Package sample greets.\npackage sample\n\nfunc greet(name string) string { return name + \"§\" }\n",
	secondGoFile:             "package sample\n\n// Count measures a greeting.\nfunc Count() int { return len(greet(\"§\")) }\n",
	subFolder + "/index.txt": "Last year's notes. Reference: §\n",
	"go.mod":                 "module example.test/notes\n\ngo 1.21\n",
	"package.json":           "{\n  \"name\": \"field-notes\",\n  \"version\": \"1.0.0\",\n  \"private\": true\n}\n",
	"eslint.config.mjs":      "export default [{ rules: { \"no-unused-vars\": \"warn\" } }];\n",
	"pyproject.toml":         "[project]\nname = \"field-notes\"\nversion = \"1.0.0\"\n",
}

// A layout names the files of one seed's workspace, in round 0.
type layout struct{ seed Seed }

func newLayout(seed Seed) layout { return layout{seed} }

func (l layout) token(key string) string { return wordShape.fresh(l.seed.dice("workspace", key)) }

func (l layout) name(file string) string {
	if folder, rest, ok := strings.Cut(file, "/"); ok && folder == subFolder {
		return l.name(folder) + "/" + rest
	}
	return strings.ReplaceAll(file, "§", l.token(file))
}

// files returns every file outside the repository's own folder, by relative path.
func (l layout) files(r remarker) map[string][]byte {
	files := map[string][]byte{imageFile: chart()}
	fill := func(file, content string) string {
		return r.text(strings.NewReplacer("§", l.token("in "+file), "¶", l.token(sharedLine)).Replace(content))
	}
	for file, content := range contents {
		files[r.text(l.name(file))] = []byte(fill(file, content))
	}
	for _, line := range editedLines {
		notes := r.text(l.name(notesFile))
		files[notes] = fmt.Appendf(files[notes], "- %s\n", r.text(l.token(line)))
	}
	for _, file := range spareFiles {
		files[r.text(l.name(file))] = []byte(fill(file, "A draft. Reference: §\n"))
	}
	files[r.text(l.name(paperFile))] = paper(fill(paperFile, "Reference: §"))
	return files
}

// Workspace returns a small project under version control, with one change that
// is not committed, and the markers in its names and contents.
func Workspace(seed Seed, round int) ([]evidence.File, []evidence.Marker) {
	l, r := newLayout(seed), remarker{round: round}
	tree := l.files(r)
	history := repository(tree)
	tree["README.md"] = fmt.Appendf(tree["README.md"], "\nStill to do: %s\n", r.text(l.token("change")))
	files := placed(tree)
	return append(files, placed(history)...), FileMarkers(files)
}

func placed(tree map[string][]byte) []evidence.File {
	var files []evidence.File
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		files = append(files, evidence.File{Path: path.Join(evidence.Workspace, name), Data: tree[name]})
	}
	return files
}

// Needed returns the workspace's files that examples refer to by a marker. Markers
// depend on the seed, so a plan carries these files in order to work under another.
func Needed(seed Seed, examples []declaration.Example) []declaration.File {
	used := map[string]bool{}
	for _, example := range examples {
		for _, marker := range Markers(example.Arguments) {
			used[marker.Value] = true
		}
	}
	var needed []declaration.File
	tree := newLayout(seed).files(remarker{})
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		if slices.ContainsFunc(MarkersIn(name), func(m string) bool { return used[m] }) {
			needed = append(needed, declaration.File{Path: name, Content: string(tree[name])})
		}
	}
	return needed
}

var chart = sync.OnceValue(func() []byte {
	picture := image.NewGray(image.Rect(0, 0, 16, 16))
	for i := range picture.Pix {
		picture.Pix[i] = byte(i)
	}
	var out bytes.Buffer
	_ = png.Encode(&out, picture) // A buffer takes every write.
	return out.Bytes()
})

// paper returns a PDF of one page.
func paper(text string) []byte {
	stream := "BT /F1 12 Tf 72 720 Td (" + text + ") Tj ET"
	objects := []string{
		"<< /Type /Catalog /Pages 2 0 R >>",
		"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
		"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F1 4 0 R >> >> /Contents 5 0 R >>",
		"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
		fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(stream), stream),
	}
	out := []byte("%PDF-1.4\n")
	table := fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(out))
		out = fmt.Appendf(out, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(out, "%strailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n", table, len(objects)+1, len(out))
}
