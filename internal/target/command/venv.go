package target

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/limits"
)

const venvConfig = "pyvenv.cfg"

func isVenv(dir string) bool { return isFile(filepath.Join(dir, venvConfig)) }

// mountBasePython shows the interpreter behind a virtualenv, under every name
// by which the virtualenv reaches it.
func (r *resolver) mountBasePython(venv string) {
	link := filepath.Join(venv, "bin", "python")
	for range limits.LauncherDepth {
		next, err := os.Readlink(link)
		if err != nil {
			break
		}
		if !filepath.IsAbs(next) {
			next = filepath.Join(filepath.Dir(link), next)
		}
		if link = next; !within(venv, link) && isPython(filepath.Base(realPath(link))) {
			r.mountToolchain(link)
		}
	}
	for line := range strings.Lines(string(readInside(venv, venvConfig, limits.DocBytes))) {
		if key, home, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "home" {
			python := filepath.Join(strings.TrimSpace(home), "python3")
			if filepath.IsAbs(python) && isFile(python) && isPython(filepath.Base(realPath(python))) {
				r.mountToolchain(python)
				r.mountToolchain(realPath(python))
			}
		}
	}
}

func venvOf(file string) string {
	for dir := range upward(filepath.Dir(file)) {
		if isVenv(dir) {
			return dir
		}
	}
	return ""
}

func sitePackages(venv string) []string {
	return slices.Concat(matches(venv, "lib/*/site-packages"), matches(venv, "Lib/site-packages"))
}

// showVenv shows a virtualenv, its interpreter, and the source that it was
// installed from in place.
func (r *resolver) showVenv(venv string) error {
	parts := []string{venv}
	if venv == r.spec.Dir || r.host.personal(venv) {
		parts = []string{filepath.Join(venv, "bin"), filepath.Join(venv, "lib"), filepath.Join(venv, venvConfig)}
	}
	for _, part := range parts {
		if _, seen := r.layout.inside(part); !seen {
			// Its scripts name their interpreter by its host path.
			if err := r.view(part, part); err != nil {
				return err
			}
		}
		r.layout.addCode(part)
	}
	r.layout.addBin(filepath.Join(venv, "bin"))
	r.mountBasePython(venv)
	for _, root := range editableRoots(venv) {
		// The virtualenv may be a stranger's, so it cannot ask for any folder it likes.
		_, seen := r.layout.inside(root)
		if !seen && !r.host.personal(root) && within(filepath.Dir(venv), root) && !r.host.personal(filepath.Dir(venv)) {
			if err := r.view(root, root); err != nil {
				return err
			}
		}
		if at, ok := r.layout.inside(root); ok {
			r.layout.modules = appendNew(r.layout.modules, at)
			r.layout.addSearched(root)
			r.pythonPath = appendNew(r.pythonPath, root)
			for _, metadata := range matches(root, "*.egg-info") {
				r.layout.addCode(metadata)
			}
			for _, marker := range matches(root, "*/__init__.py") {
				r.layout.addCode(filepath.Dir(marker))
			}
		}
	}
	return nil
}

var finderPath = regexp.MustCompile(`(?m)^MAPPING.*?: '(/[^']+)'`)

// editableRoots returns the source folders that a virtualenv imports from.
func editableRoots(venv string) []string {
	var roots []string
	for _, site := range sitePackages(venv) {
		for _, file := range matches(site, "*.pth") {
			for line := range strings.Lines(string(readInside(site, filepath.Base(file), limits.DocBytes))) {
				if line = strings.TrimSpace(line); filepath.IsAbs(line) && isDir(line) {
					roots = appendNew(roots, realPath(filepath.Clean(line)))
				}
			}
		}
		for _, file := range matches(site, "__editable__*finder.py") {
			if m := finderPath.FindSubmatch(readInside(site, filepath.Base(file), limits.DocBytes)); m != nil {
				roots = appendNew(roots, realPath(filepath.Dir(string(m[1]))))
			}
		}
	}
	return roots
}

// showUserPackages shows what `pip install --user` put in the home folder.
func (r *resolver) showUserPackages() error {
	for _, home := range r.host.homes[:min(1, len(r.host.homes))] {
		base := filepath.Join(home, ".local")
		for _, site := range matches(base, "lib/python3*/site-packages") {
			if err := r.view(realPath(site), site); err != nil {
				return err
			}
			r.layout.code, r.layout.userBase = appendNew(r.layout.code, site), base
		}
	}
	return nil
}
