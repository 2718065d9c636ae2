package command

import (
	"path/filepath"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/problem"
	"saydo/internal/target/host"
)

// showPythonPath shows the folders that the user's PYTHONPATH names, and records
// where a command's Python will look for modules.
func (r *resolver) showPythonPath(program string, args []string) error {
	if host.IsPython(filepath.Base(program)) && (slices.Contains(args, "-m") || slices.Contains(args, "-c")) {
		r.pythonPath = []string{r.layout.Dir()}
		r.layout.AddSearchedAt(evidence.Workspace)
		r.layout.AddSearched(r.layout.Dir())
	}
	for _, word := range filepath.SplitList(r.job.Env["PYTHONPATH"]) {
		dir := host.RealPath(r.layout.Abs(word))
		if !host.IsDir(dir) {
			continue
		}
		if !r.layout.Sees(dir) {
			if !filepath.IsAbs(word) || r.job.Untrusted || r.machine.IsMixed(dir) {
				r.layout.NoteHidden(word)
				continue
			}
			if err := r.layout.Show(dir, r.layout.NewCodeDir()); err != nil {
				return problem.Inputf("PYTHONPATH: %w", err).WithHint("name a smaller folder there")
			}
			r.layout.AddCode(dir)
		}
		r.pythonPath = host.AppendNew(r.pythonPath, dir)
		r.layout.AddSearched(dir)
	}
	return nil
}

// showUserPackages shows what `pip install --user` put in the home folder.
func (r *resolver) showUserPackages() error {
	if len(r.machine.Homes) == 0 {
		return nil
	}
	base := filepath.Join(r.machine.Homes[0], ".local")
	for _, site := range host.Glob(base, "lib/python3*/site-packages") {
		if err := r.layout.Show(host.RealPath(site), site); err != nil {
			return err
		}
		r.layout.AddCodeAt(site)
		r.layout.SetPythonUserBase(base)
	}
	return nil
}

// pythonModule returns the file that `python -m` would run, if it is in the
// current folder, on PYTHONPATH or in the interpreter's virtualenv.
func (r *resolver) pythonModule(program string, args []string) string {
	i := slices.Index(args, "-m")
	if !host.IsPython(filepath.Base(program)) || i < 0 || i+1 == len(args) {
		return ""
	}
	module := strings.ReplaceAll(args[i+1], ".", "/")
	roots := r.pythonPath
	if venv := filepath.Dir(filepath.Dir(program)); host.IsVenv(venv) {
		roots = slices.Concat(roots, sitePackages(venv), editableRoots(venv))
	}
	for _, root := range roots {
		for _, ending := range []string{"/__main__.py", ".py"} {
			if file := filepath.Join(root, module+ending); host.IsFile(file) {
				return host.RealPath(file)
			}
		}
	}
	return ""
}
