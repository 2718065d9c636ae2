package command

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/problem"
	"saydo/internal/target/host"
)

// showCode shows a program or script with what it evidently needs in order to
// run, and returns where the server sees it.
func (r *resolver) showCode(file string) (string, error) {
	if r.machine.IsSecret(file) && !host.IsSource(file) && !isProgram(file) {
		return "", problem.Inputf("%s is among files that are kept from servers as secret", file).
			WithHint("move the server to a folder of its own")
	}
	venv := host.VenvOf(file)
	// A project's folder may itself be a virtualenv, and a script at its top is no installed one.
	if venv != "" && (venv != r.layout.Dir() || filepath.Dir(file) != venv) {
		err := r.showVenv(venv)
		return r.layout.AddCode(file), err
	}
	own := r.sourcesOf(file)
	if !r.layout.Sees(file) {
		if project := r.projectOf(file); project != "" && (host.IsSource(file) || host.Shebang(file) != nil) {
			own.code = append(own.code, project)
		}
		unseen := slices.DeleteFunc(slices.Concat(own.code, own.data), func(part string) bool {
			return r.layout.Sees(part) && !host.HoldsPackages(part)
		})
		if err := r.showTogether(host.AppendNew(nil, unseen...)); err != nil {
			return "", err
		}
	}
	for _, part := range own.code {
		if err := r.markCode(part); err != nil {
			return "", err
		}
	}
	at := r.layout.AddCode(file)
	// A folder may be shown only in part, so its server path is worked out from the script's.
	for _, dir := range own.searched {
		if steps, err := filepath.Rel(filepath.Dir(file), dir); err == nil {
			r.layout.AddSearchedAt(path.Join(path.Dir(filepath.ToSlash(at)), filepath.ToSlash(steps)))
		}
	}
	runsNode := languageOf(file) == javaScript || slices.ContainsFunc(own.code, isNodeModule)
	if runsNode && r.layout.InWorkspace(at) {
		// Node looks for the nearest manifest, and finds the generated one if there is no other.
		r.layout.AddCodeAt(evidence.Workspace + "/package.json")
	}
	return at, nil
}

// isProgram goes by a file's first bytes, since some file systems mark every file executable.
func isProgram(file string) bool {
	head := string(host.ReadStart(file, 4))
	return head == "\x7fELF" || strings.HasPrefix(head, "#!")
}

// markCode marks a file or folder that a script imports as the server's own code.
func (r *resolver) markCode(part string) error {
	if isNodeModules(part) {
		source := host.RealPath(part)
		if !isNodeModules(source) {
			return nil // A link of that name could lead to any of the user's folders.
		}
		if err := r.showNodeModules(part, source); err != nil {
			return err
		}
		part = source
	}
	if !r.layout.Sees(part) && host.IsFile(part) {
		r.job.Note("the server imports files from above the current folder, which it cannot see; " +
			"start saydo in the folder that holds them all")
	}
	r.layout.AddCode(part)
	return nil
}

func isNodeModules(dir string) bool { return filepath.Base(dir) == "node_modules" }

// showNodeModules makes sure that Node finds a node_modules folder which is above
// the workspace, as in a monorepo, or which is a link to source.
func (r *resolver) showNodeModules(dir, source string) error {
	if r.layout.Sees(source) {
		return nil
	}
	at := "/node_modules"
	if r.layout.Sees(dir) {
		at = source // That is where the link leads.
	}
	r.layout.AddCodeAt(at)
	return r.layout.Show(source, at)
}

// showTogether shows files and folders so that their relative paths still hold.
func (r *resolver) showTogether(parts []string) error {
	base, at := commonFolder(parts), evidence.Workspace
	if dir := r.layout.Dir(); !r.layout.Sees(dir) && host.Within(base, dir) && !host.IsRoot(dir) {
		// The current folder is not shown whole, so the parts go in the workspace one by one.
		base = dir
	} else {
		at = r.layout.NewCodeDir()
		r.layout.AddCodeAt(at)
	}
	r.job.Private.AddPath(base, "<code>")
	for _, part := range parts {
		inAnother := slices.ContainsFunc(parts, func(p string) bool { return p != part && host.Within(part, p) })
		if inAnother {
			continue
		}
		source := host.RealPath(part)
		isRenamed := filepath.Base(source) != filepath.Base(part)
		if isRenamed || host.IsDir(source) && !host.HoldsPackages(source) && r.machine.IsBroad(source) {
			continue
		}
		if err := r.layout.Show(source, path.Join(at, host.Relative(part, base))); err != nil {
			return problem.Inputf("%w", err).WithHint("move the server to a folder of its own")
		}
	}
	return nil
}

// commonFolder returns the nearest folder that holds all of parts. One folder alone
// is its own answer, except for node_modules, which has to keep its name.
func commonFolder(parts []string) string {
	base := filepath.Dir(parts[0])
	if len(parts) == 1 && host.IsDir(parts[0]) && !isNodeModules(parts[0]) {
		base = parts[0]
	}
	for _, part := range parts {
		for !host.Within(part, base) && !host.IsRoot(base) {
			base = filepath.Dir(base)
		}
	}
	return base
}

// projectOf returns the package folder that file belongs to, or "".
func (r *resolver) projectOf(file string) string {
	for dir := range host.Upward(filepath.Dir(file)) {
		if r.machine.IsMixed(dir) {
			break
		}
		for _, manifest := range []string{"package.json", "pyproject.toml", "setup.py", "deno.json", "Gemfile"} {
			// A bare package.json, as in dist/, only sets the kind of module.
			if host.IsFile(filepath.Join(dir, manifest)) && (manifest != "package.json" || !isBuildFolder(dir)) {
				return dir
			}
		}
	}
	return ""
}

func isBuildFolder(dir string) bool {
	return slices.Contains([]string{"dist", "build", "out", "esm", "cjs"}, filepath.Base(dir))
}
