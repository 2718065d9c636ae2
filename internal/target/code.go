package target

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/limits"
	"saydo/internal/problem"
)

// showCode shows a program or script with what it evidently needs in order to
// run, and returns where the server sees it.
func (r *resolver) showCode(file string) (string, error) {
	if r.host.secret(file) && !isSource(file) && !isProgram(file) {
		return "", problem.Inputf("%s is among files that are kept from servers as secret", file).WithHint("move the server to a folder of its own")
	}
	if venv := venvOf(file); venv != "" {
		err := r.showVenv(venv)
		return r.layout.addCode(file), err
	}
	own := r.ownCode(file)
	if _, seen := r.layout.inside(file); !seen {
		parts := own
		if project := r.projectOf(file); project != "" && (isSource(file) || shebang(file) != nil) {
			parts = append(slices.DeleteFunc(slices.Clone(own), func(p string) bool { return within(project, p) }), project)
			own = append(own, project)
		}
		if err := r.showTogether(parts); err != nil {
			return "", err
		}
	}
	for _, part := range own {
		if filepath.Base(part) == "node_modules" {
			if err := r.showModules(part); err != nil {
				return "", err
			}
		}
		r.layout.addCode(part)
	}
	return r.layout.addCode(file), nil
}

// isProgram goes by a file's first bytes, since some file systems mark every file executable.
func isProgram(file string) bool {
	head := string(readInside(filepath.Dir(file), filepath.Base(file), 4))
	return head == "\x7fELF" || strings.HasPrefix(head, "#!")
}

// showModules makes sure that Node finds a node_modules folder which is above
// the workspace, as in a monorepo, or which is a link to somewhere else.
func (r *resolver) showModules(dir string) error {
	source := realPath(dir)
	if _, seen := r.layout.inside(source); seen || filepath.Base(source) != "node_modules" {
		return nil
	}
	at := "/node_modules"
	if _, linkSeen := r.layout.inside(dir); linkSeen {
		at = source
	}
	r.layout.code = appendNew(r.layout.code, at)
	return r.view(source, at)
}

// showTogether shows files and folders so that their relative paths still hold.
func (r *resolver) showTogether(parts []string) error {
	base := filepath.Dir(parts[0])
	if len(parts) == 1 && isDir(parts[0]) && filepath.Base(parts[0]) != "node_modules" {
		base = parts[0]
	}
	for _, part := range parts {
		for !within(base, part) && filepath.Dir(base) != base {
			base = filepath.Dir(base)
		}
	}
	place := evidence.Workspace
	if _, shown := r.layout.inside(r.spec.Dir); !shown && within(r.spec.Dir, base) && filepath.Dir(r.spec.Dir) != r.spec.Dir {
		base = r.spec.Dir
	} else {
		place = r.layout.newPlace()
	}
	r.keepPath(base, "<code>")
	for _, part := range parts {
		if slices.ContainsFunc(parts, func(p string) bool { return p != part && within(p, part) }) {
			continue
		}
		source := realPath(part)
		if filepath.Base(source) != filepath.Base(part) || isDir(source) && !isInstalled(source) && r.host.personal(source) {
			continue
		}
		if err := r.view(source, path.Join(place, below(base, part))); err != nil {
			return problem.Inputf("%w", err).WithHint("move the server to a folder of its own")
		}
	}
	return nil
}

// projectOf returns the package folder that file belongs to, or "".
func (r *resolver) projectOf(file string) string {
	for dir := range upward(filepath.Dir(file)) {
		if r.host.personal(dir) || dir == realPath(os.TempDir()) {
			break
		}
		for _, manifest := range []string{"package.json", "pyproject.toml", "setup.py", "deno.json", "Gemfile"} {
			// A bare package.json, as in dist/, only sets the kind of module.
			if isFile(filepath.Join(dir, manifest)) && (manifest != "package.json" || !isBuildFolder(dir)) {
				return dir
			}
		}
	}
	return ""
}

func isBuildFolder(dir string) bool {
	return slices.Contains([]string{"dist", "build", "out", "esm", "cjs"}, filepath.Base(dir))
}

// ownCode returns file and the modules that it could import. It lists no data
// file, and no folder that could hold any, but for packages and build output.
func (r *resolver) ownCode(file string) []string {
	own := []string{file}
	dir, kinds := filepath.Dir(file), moduleKinds(file)
	if len(kinds) == 0 || isSystem(file) {
		return own
	}
	python := kinds[0] == ".py"
	// A module of a Python package needs the whole package.
	for python && isFile(filepath.Join(dir, "__init__.py")) && dir != r.spec.Dir && !r.host.personal(dir) {
		own, dir = append(own, dir), filepath.Dir(dir)
	}
	if isBuildFolder(dir) && dir != r.spec.Dir {
		own = append(own, dir)
	} else {
		own = append(own, r.siblings(file, dir, kinds)...)
	}
	if kinds[0] == ".js" {
		for d := range upward(dir) {
			if modules := filepath.Join(d, "node_modules"); isDir(modules) {
				own = append(own, modules)
			}
		}
		if project := r.projectOf(file); project != "" {
			own = append(own, matches(project, "package.json")...)
		}
	}
	return appendNew(nil, own...)
}

// siblings returns the modules in dir. Where dir is no project's, they are the
// user's other files, so only those that the code mentions go along.
func (r *resolver) siblings(file, dir string, kinds []string) []string {
	entries, _ := os.ReadDir(dir)
	_, shown := r.layout.inside(dir)
	var found []string
	for queue := []string{file}; len(queue) > 0 && len(found) < limits.SiblingModules; queue = queue[1:] {
		text := string(readInside(filepath.Dir(queue[0]), filepath.Base(queue[0]), limits.DocBytes))
		for _, e := range entries {
			p := filepath.Join(dir, e.Name())
			stem := strings.TrimSuffix(e.Name(), filepath.Ext(p))
			module := e.Type().IsRegular() && slices.Contains(kinds, filepath.Ext(p)) || e.IsDir() && kinds[0] == ".py" && isFile(filepath.Join(p, "__init__.py"))
			folder := e.IsDir() && !shown && kinds[0] == ".js" && !r.host.personal(dir)
			if (module || folder) && stem != "" && p != file && !slices.Contains(found, p) && !isSecret(p, e.IsDir()) && imports(text, stem) {
				found, queue = append(found, p), append(queue, p)
			}
		}
	}
	return found
}

// imports reports whether source text seems to load the module named stem.
func imports(text, stem string) bool {
	if !strings.Contains(text, stem) {
		return false
	}
	name := regexp.QuoteMeta(stem)
	return regexp.MustCompile(`(?m)^\s*(from\s+\.?|(from\s+\.\s+)?import\s+(.*,\s*)?)` + name + `\b|` +
		`(require|import|from|source|^\s*\.).*[/'"]` + name + `[./'"\s]`).MatchString(text)
}

// moduleKinds returns the extensions of what a script can import, its language's first.
func moduleKinds(file string) []string {
	kind := filepath.Ext(file)
	if interpreter := shebang(file); !isSource(file) && len(interpreter) > 0 {
		switch name := filepath.Base(interpreter[0]); {
		case isPython(name):
			kind = ".py"
		case name == "node":
			kind = ".js"
		}
	}
	node := []string{".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".json", ".node"}
	switch {
	case !slices.Contains(sourceKinds, kind):
		return nil
	case slices.Contains(node, kind):
		return node
	}
	return []string{kind}
}
