package target

import (
	"path/filepath"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/problem"
)

// showPythonPath shows the folders that the user's PYTHONPATH names, and notes
// where a command's Python will look for modules.
func (r *resolver) showPythonPath(program string, args []string) error {
	if isPython(filepath.Base(program)) && (slices.Contains(args, "-m") || slices.Contains(args, "-c")) {
		r.pythonPath = []string{r.spec.Dir}
		r.layout.searched = append(r.layout.searched, evidence.Workspace)
		r.layout.addSearched(r.spec.Dir)
	}
	for _, word := range filepath.SplitList(r.server.UserEnv["PYTHONPATH"]) {
		dir := realPath(r.abs(word))
		if !isDir(dir) {
			continue
		}
		if _, seen := r.layout.inside(dir); !seen {
			if !filepath.IsAbs(word) || r.spec.Untrusted || r.host.mixed(dir) {
				r.noteHidden(word)
				continue
			}
			if err := r.view(dir, r.layout.newPlace()); err != nil {
				return problem.Inputf("PYTHONPATH: %w", err).WithHint("name a smaller folder there")
			}
			r.layout.addCode(dir)
		}
		r.pythonPath = appendNew(r.pythonPath, dir)
		r.layout.addSearched(dir)
	}
	return nil
}

// pythonModule returns the file that `python -m` would run, if it is in the
// current folder, on PYTHONPATH or in the interpreter's virtualenv.
func (r *resolver) pythonModule(python string, args []string) string {
	i := slices.Index(args, "-m")
	if !isPython(filepath.Base(python)) || i < 0 || i+1 == len(args) {
		return ""
	}
	module := strings.ReplaceAll(args[i+1], ".", "/")
	roots := r.pythonPath
	if venv := filepath.Dir(filepath.Dir(python)); isVenv(venv) {
		roots = slices.Concat(roots, sitePackages(venv), editableRoots(venv))
	}
	for _, root := range roots {
		for _, ending := range []string{"/__main__.py", ".py"} {
			if file := filepath.Join(root, module+ending); isFile(file) {
				return realPath(file)
			}
		}
	}
	return ""
}
