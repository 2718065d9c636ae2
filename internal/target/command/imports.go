package target

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A reference is a relative path by which source text may reach another file.
// Finding them takes no parser: one too many costs a look at the
// disk, and one too few shows in the report as a read.
type reference struct {
	path string
	// imported says that it stands in an import, so that even JSON is code.
	imported bool
}

const (
	quotes         = "'\"`"
	pathCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.@+/-"
)

// references returns the words of a script that could be relative paths: those
// that end a string, and in a shell script any. A leading slash is dropped, since
// it follows the name of the script's folder.
func references(text, kind string) []reference {
	ends := quotes
	if kind == ".sh" {
		text, ends = text+"\n", quotes+" \t\r\n;)"
	}
	var found []reference
	seen := map[reference]bool{}
	for end := range len(text) {
		if strings.IndexByte(ends, text[end]) < 0 {
			continue
		}
		before := strings.TrimRight(text[:end], pathCharacters)
		word := text[len(before):end]
		ref := reference{path: strings.TrimLeft(word, "/"), imported: opensImport(before)}
		// The name of an installed package is no path.
		if ref.path != "" && !seen[ref] && (!ref.imported || kind != ".js" || word[0] == '.') {
			seen[ref], found = true, append(found, ref)
		}
	}
	return found
}

// opensImport reports whether text ends where the name of an imported module begins.
func opensImport(text string) bool {
	if text == "" || strings.IndexByte(quotes, text[len(text)-1]) < 0 {
		return false
	}
	text = strings.TrimRight(text[:len(text)-1], "( \t\r\n")
	return strings.HasSuffix(text, "require") || strings.HasSuffix(text, "import") || strings.HasSuffix(text, "from")
}

var (
	pythonImport = regexp.MustCompile(`(?:^|[;:])\s*(?:from\s+([\w.]+)\s+)?import\s+(\([^)]*|[\w., \t]+)`)
	pythonString = regexp.MustCompile(`(?:import_module|__import__)\(\s*f?['"]([\w.]+)`)
	pythonName   = regexp.MustCompile(`#.*|\bas\s+\w+|[\w.]+`)
)

// pythonImports returns the dotted names that a script imports. Of `from a
// import b` it returns a.b too, since b may be a module.
func pythonImports(text string) []string {
	var names []string
	text = strings.NewReplacer("\\\n", " ", "\\\r\n", " ", "\ufeff", "").Replace(text)
	for text != "" {
		var statement string
		if statement, text, _ = strings.Cut(text, "\n"); !strings.Contains(statement, "import") {
			continue
		}
		if strings.Contains(statement, "import (") && !strings.Contains(statement, ")") {
			var list string
			list, text, _ = strings.Cut(text, ")")
			statement += "\n" + list
		}
		for _, m := range pythonImport.FindAllStringSubmatch(statement, -1) {
			from := m[1]
			if names = append(names, from); from != "" && !strings.HasSuffix(from, ".") {
				from += "."
			}
			for _, name := range pythonName.FindAllString(m[2], -1) {
				if !strings.ContainsAny(name, "# \t\r\n") {
					names = append(names, from+name)
				}
			}
		}
		for _, m := range pythonString.FindAllStringSubmatch(statement, -1) {
			names = append(names, m[1])
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

var nodeKinds = []string{".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".jsx", ".tsx", ".node"}

// moduleKinds returns the extensions of what a script can import, its language's first.
func moduleKinds(file string) []string {
	kind := filepath.Ext(file)
	if interpreter := shebang(file); !isSource(file) && len(interpreter) > 0 {
		switch name := filepath.Base(interpreter[0]); {
		case isPython(name):
			kind = ".py"
		case name == "node":
			kind = ".js"
		case strings.HasSuffix(name, "sh"):
			kind = ".sh"
		}
	}
	switch {
	case !slices.Contains(sourceKinds, kind):
		return nil
	case slices.Contains(nodeKinds, kind):
		return nodeKinds
	}
	return []string{kind}
}

// spellings returns the files that an import of path may load.
func spellings(path string, kinds []string) []string {
	files := []string{path}
	for _, kind := range kinds {
		files = append(files, path+kind, filepath.Join(path, "index"+kind))
	}
	if kinds[0] == ".js" {
		// TypeScript names a module by what it compiles to.
		if stem, ok := strings.CutSuffix(path, "js"); ok {
			files = append(files, stem+"ts")
		}
		files = append(files, path+".json")
	}
	return files
}
