package target

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A reference is a relative path by which source text may reach another file.
// Finding them takes patterns and no parser: one too many costs a look at the
// disk, and one too few shows in the report as a read.
type reference struct {
	path string
	// imported says that it stands in an import, so that even JSON is code.
	imported bool
}

var (
	quotedPath = regexp.MustCompile("(require\\s*\\(\\s*['\"]|import\\s*\\(?\\s*['\"]|from\\s*['\"])?([\\w.@+/-]+)['\"`]")
	barePath   = regexp.MustCompile(`()([\w.@+/-]+)`)

	pythonImport = regexp.MustCompile(`(?m)(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*\)|(?:[\w., \t]|\\\r?\n)+)`)
	pythonString = regexp.MustCompile(`(?:import_module|__import__)\(\s*f?['"]([\w.]+)`)
	pythonName   = regexp.MustCompile(`#.*|\bas\s+\w+|[\w.]+`)
)

// references returns the words of a script that could be relative paths. A
// leading slash is dropped, since it follows the name of the script's folder.
func references(text, kind string) []reference {
	pattern := quotedPath
	if kind == ".sh" {
		pattern = barePath
	}
	var found []reference
	seen := map[reference]bool{}
	for _, m := range pattern.FindAllStringSubmatch(text, -1) {
		ref := reference{path: strings.TrimLeft(m[2], "/"), imported: m[1] != ""}
		// The name of an installed package is no path.
		if installed := ref.imported && kind == ".js" && m[2][0] != '.'; !installed && !seen[ref] && ref.path != "" {
			seen[ref], found = true, append(found, ref)
		}
	}
	return found
}

// pythonImports returns the dotted names that a script imports. Of `from a
// import b` it returns a.b, since b may be a module.
func pythonImports(text string) []string {
	var names []string
	for _, m := range pythonImport.FindAllStringSubmatch(strings.TrimPrefix(text, "\ufeff"), -1) {
		from := m[1]
		if from != "" && !strings.HasSuffix(from, ".") {
			from += "."
		}
		for _, name := range pythonName.FindAllString(m[2], -1) {
			if !strings.ContainsAny(name, "# \t\n") {
				names = append(names, from+name)
			}
		}
		names = append(names, m[1])
	}
	for _, m := range pythonString.FindAllStringSubmatch(text, -1) {
		names = append(names, m[1])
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
