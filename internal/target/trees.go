package target

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/sandbox/contain"
)

// A CodeTree is a host file or folder of a server's code.
type CodeTree struct {
	Path string
	Kind TreeKind
}

// A TreeKind says whose the files of a [CodeTree] are.
type TreeKind int

// The kinds of tree, in the order in which they are searched.
const (
	// ProjectTree is on the user's machine, so the user's data may lie beside its code.
	ProjectTree TreeKind = iota
	// PackageTree is the published package under test.
	PackageTree
	// LibraryTree holds its dependencies.
	LibraryTree
)

// codeTrees returns the host files and folders that the server reads as its code, less its toolchains.
func (r *resolver) codeTrees() (trees []CodeTree) {
	add := func(source string) {
		if !slices.ContainsFunc(trees, func(t CodeTree) bool { return t.Path == source }) {
			trees = append(trees, r.treesAt(source)...)
		}
	}
	for _, at := range r.layout.code {
		isToolchain := func(m contain.Mount) bool { return m.Target == at && m.Mode == contain.ReadOnly }
		if slices.ContainsFunc(r.layout.mounts, isToolchain) {
			continue
		}
		if r.OnHost || isSystem(at) {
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
func (r *resolver) treesAt(source string) []CodeTree {
	tree := func(dir string, kind TreeKind) CodeTree {
		return CodeTree{Path: dir, Kind: kind}
	}
	published := r.server.Subject.PURL != "" || isSystem(source) || venvOf(source) != "" ||
		slices.ContainsFunc(slices.Collect(upward(source)), isInstalled)
	switch {
	case !published:
		modules := filepath.Join(source, "node_modules")
		return []CodeTree{tree(source, ProjectTree), tree(modules, LibraryTree)}
	case isFile(source):
		return []CodeTree{tree(source, PackageTree)}
	}
	trees := []CodeTree{tree(source, LibraryTree)}
	if name := r.server.Subject.Name; name != "" {
		module := strings.NewReplacer("-", "_", ".", "_").Replace(strings.ToLower(name))
		for _, pattern := range []string{"node_modules", "lib/*/site-packages", "*/lib/*/site-packages"} {
			named := matches(source, path.Join(pattern, name))
			for _, own := range appendNew(named, matches(source, path.Join(pattern, module))...) {
				trees = append(trees, tree(own, PackageTree))
			}
		}
	}
	return trees
}
