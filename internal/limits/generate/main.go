// Command generate writes docs/limits.md from the constants of the package in the current folder.
package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
)

const head = "<!-- Made by `go generate ./internal/limits` from the constants there. Do not edit. -->" + `
# Limits

Each limit is a constant in ` + "`internal/limits`" + `, set above what real servers need. A file of yours
that is past a limit is refused, unless its row says otherwise. Passing a limit on evidence records a *gap*: what
depends on the missing evidence is not covered, and never passes.

`

func main() {
	text, err := page(".")
	if err == nil {
		err = os.WriteFile("../../docs/limits.md", []byte(text), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func page(dir string) (string, error) {
	files, err := readLimits(dir)
	if err != nil {
		return "", err
	}
	// A name that is also a word, such as Later, is set as code only in its own row.
	var names []string
	for _, b := range slices.Concat(slices.Collect(maps.Values(files))...) {
		for _, r := range b.rows {
			names = append(names, r.names...)
		}
	}
	names = slices.DeleteFunc(names, plainWord.MatchString)
	var contents, body strings.Builder
	for _, c := range chapters {
		fmt.Fprintf(&body, "\n## %s\n", c.title)
		var links []string
		for _, s := range c.sections {
			links = append(links, fmt.Sprintf("[%s](#%s)", s.title, anchor.Replace(strings.ToLower(s.title))))
			fmt.Fprintf(&body, "\n### %s\n", s.title)
			var blocks []block
			for file := range strings.FieldsSeq(s.files) {
				blocks = append(blocks, files[file]...)
				delete(files, file)
			}
			writeTables(&body, blocks, names)
		}
		fmt.Fprintf(&contents, "- **%s:** %s\n", c.title, strings.Join(links, " · "))
	}
	if len(files) > 0 {
		left := slices.Sorted(maps.Keys(files))
		return "", fmt.Errorf("give %s a section in internal/limits/generate/sections.go", left)
	}
	return head + contents.String() + body.String(), nil
}

var (
	anchor     = strings.NewReplacer(" ", "-", ",", "", "'", "")
	codeOrWord = regexp.MustCompile("`[^`]*`|--[a-z-]+|\\w+|[|<*]")
	plainWord  = regexp.MustCompile(`^[A-Z][a-z]+$`)
)

// writeTables begins a new table at each block that has a comment of its own.
func writeTables(w *strings.Builder, blocks []block, names []string) {
	for i, b := range blocks {
		if b.about != "" {
			fmt.Fprintf(w, "\n%s\n", markdown(b.about, names))
		}
		if b.about != "" || i == 0 {
			w.WriteString("\n| Limit | Value | Meaning |\n|---|--:|---|\n")
		}
		for _, r := range b.rows {
			meaning := markdown(r.meaning(), slices.Concat(names, r.names))
			fmt.Fprintf(w, "| `%s` | %s | %s |\n",
				strings.Join(r.names, "`<br>`"), strings.Join(r.values, "<br>"), meaning)
		}
	}
}

// meaning is the comment, less the name with which it begins if that would only repeat the row's first cell.
func (r row) meaning() string {
	for verb, opening := range map[string]string{" is ": "", " bounds ": "bounds "} {
		if rest, found := strings.CutPrefix(r.comment, r.names[0]+verb); found && len(r.names) == 1 {
			rest = opening + rest
			return strings.ToUpper(rest[:1]) + rest[1:]
		}
	}
	return r.comment
}

// markdown sets options and the names of constants as code, and escapes what would end a cell or begin markup.
func markdown(comment string, names []string) string {
	return codeOrWord.ReplaceAllStringFunc(comment, func(word string) string {
		switch {
		case slices.Contains(names, word), strings.HasPrefix(word, "--"):
			return "`" + word + "`"
		case word == "<", word == "*":
			return `\` + word
		}
		return strings.ReplaceAll(word, "|", `\|`)
	})
}
