package target

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/problem"
)

// showCode shows a program or script with what it evidently needs in order to
// run, and returns where the server sees it.
func (r *resolver) showCode(file string) (string, error) {
	if r.host.secret(file) && !isSource(file) && !isProgram(file) {
		return "", problem.Inputf("%s is among files that are kept from servers as secret", file).WithHint("move the server to a folder of its own")
	}
	if venv := venvOf(file); venv != "" && (venv != r.spec.Dir || filepath.Dir(file) != venv) {
		err := r.showVenv(venv)
		return r.layout.addCode(file), err
	}
	own := r.sourcesOf(file, r.pythonPath)
	if _, seen := r.layout.inside(file); !seen {
		if project := r.projectOf(file); project != "" && (isSource(file) || shebang(file) != nil) {
			own.code = append(own.code, project)
		}
		unseen := slices.DeleteFunc(slices.Concat(own.code, own.data), func(part string) bool {
			_, seen := r.layout.inside(part)
			return seen && !isInstalled(part)
		})
		if err := r.showTogether(appendNew(nil, unseen...)); err != nil {
			return "", err
		}
	}
	for _, part := range own.code {
		if filepath.Base(part) == "node_modules" {
			if err := r.showModules(part); err != nil {
				return "", err
			}
			if part = realPath(part); filepath.Base(part) != "node_modules" {
				continue
			}
		}
		if _, seen := r.layout.inside(part); !seen && isFile(part) {
			r.note("the server imports files from above the current folder, which it cannot see; start saydo in the folder that holds them all")
		}
		r.layout.addCode(part)
	}
	at := r.layout.addCode(file)
	// A folder may be shown only in part, so it is placed by way of the script.
	for _, dir := range own.searched {
		if steps, err := filepath.Rel(filepath.Dir(file), dir); err == nil {
			r.layout.searched = appendNew(r.layout.searched, path.Join(path.Dir(filepath.ToSlash(at)), filepath.ToSlash(steps)))
		}
	}
	runsNode := slices.Equal(moduleKinds(file), nodeKinds) ||
		slices.ContainsFunc(own.code, func(part string) bool { return slices.Contains(nodeKinds, filepath.Ext(part)) })
	if runsNode && !r.OnHost && evidence.Within(at, evidence.Workspace) {
		// Node looks for the nearest manifest, and finds the generated one if there is no other.
		r.layout.code = appendNew(r.layout.code, evidence.Workspace+"/package.json")
	}
	return at, nil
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
		r.layout.code = appendNew(r.layout.code, place)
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
		if r.host.mixed(dir) {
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
