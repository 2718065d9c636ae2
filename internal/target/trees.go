package target

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/sandbox"
	"saydo/internal/verify/privacy"
)

// codeTrees returns the host files and folders that the server reads as its code, less its toolchains.
func (r *resolver) codeTrees() (trees []privacy.Tree) {
	add := func(source string) {
		if !slices.ContainsFunc(trees, func(t privacy.Tree) bool { return t.Path == source }) {
			trees = append(trees, r.treesAt(source)...)
		}
	}
	for _, at := range r.layout.code {
		isToolchain := func(m sandbox.Mount) bool { return m.Target == at && m.Mode == sandbox.ReadOnly }
		if slices.ContainsFunc(r.layout.mounts, isToolchain) {
			continue
		}
		if r.Observe || isSystem(at) {
			add(at)
			continue
		}
		for _, m := range r.layout.mounts {
			if evidence.Within(at, m.Target) {
				add(filepath.Join(m.Source, at[len(m.Target):]))
			} else if evidence.Within(m.Target, at) {
				add(m.Source)
			}
		}
	}
	return trees
}

// treesAt says whose a file or folder of code is, and what lies installed in it.
func (r *resolver) treesAt(source string) []privacy.Tree {
	tree := func(dir string, kind privacy.TreeKind) privacy.Tree {
		return privacy.Tree{Path: dir, Kind: kind}
	}
	published := r.server.Subject.PURL != "" || isSystem(source) || venvOf(source) != "" ||
		slices.ContainsFunc(slices.Collect(upward(source)), isInstalled)
	switch {
	case !published:
		modules := filepath.Join(source, "node_modules")
		return []privacy.Tree{tree(source, privacy.Project), tree(modules, privacy.Library)}
	case isFile(source):
		return []privacy.Tree{tree(source, privacy.Package)}
	}
	trees := []privacy.Tree{tree(source, privacy.Library)}
	if name := r.server.Subject.Name; name != "" {
		module := strings.NewReplacer("-", "_", ".", "_").Replace(strings.ToLower(name))
		for _, pattern := range []string{"node_modules", "lib/*/site-packages", "*/lib/*/site-packages"} {
			named := matches(source, path.Join(pattern, name))
			for _, own := range appendNew(named, matches(source, path.Join(pattern, module))...) {
				trees = append(trees, tree(own, privacy.Package))
			}
		}
	}
	return trees
}
