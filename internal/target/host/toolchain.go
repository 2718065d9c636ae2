package target

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"saydo/internal/sandbox/contain"
)

// userTool finds one of the user's own programs, as no project's settings would
// choose it.
func (r *resolver) userTool(ctx context.Context, name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return r.unshim(ctx, path, filepath.VolumeName(path)+string(filepath.Separator))
}

// addToolchains offers the user's node, python3 and go, which servers often start.
func (r *resolver) addToolchains(ctx context.Context) {
	for _, name := range []string{"node", "python3", "go"} {
		if path, err := r.userTool(ctx, name); err == nil {
			// An active virtualenv is the user's project, and not a toolchain.
			if path = realPath(path); r.mountToolchain(path) {
				r.layout.bins = appendNew(r.layout.bins, filepath.Dir(path))
			}
		}
	}
}

// toolchainTrees returns the parts of an installation that its program needs, or
// nothing if program belongs to no toolchain.
func (r *resolver) toolchainTrees(program string) []string {
	prefix, name := filepath.Dir(filepath.Dir(program)), filepath.Base(program)
	for _, store := range []string{"/nix/store", "/gnu/store"} {
		if within(store, program) {
			return []string{store}
		}
	}
	if brew, _, ok := strings.Cut(program, "/Cellar/"); ok {
		return []string{brew + "/Cellar", brew + "/opt", brew + "/lib"}
	}
	var library []string
	switch {
	case name == "go" && isDir(filepath.Join(prefix, "src", "runtime")) && !r.host.personal(prefix):
		return []string{prefix}
	case name == "node":
		library = matches(prefix, "lib/node_modules/npm")
	case isPython(name):
		library = matches(prefix, "lib/p*3*")
	case name == "ruby", name == "java", name == "perl":
		library = matches(prefix, "lib")
	default:
		return nil
	}
	if len(library) == 0 || filepath.Base(filepath.Dir(program)) != "bin" || r.host.personal(realPath(prefix)) {
		return slices.Concat([]string{program}, library, matches(prefix, "lib/libpython*"))
	}
	// The rest of a prefix (etc, envs, pkgs) holds settings and other projects.
	var trees []string
	for _, part := range []string{"bin", "lib", "lib64", "libexec", "include", "conf"} {
		trees = append(trees, matches(prefix, part)...)
	}
	return trees
}

// mountToolchain shows an interpreter at its host path, which is compiled into
// it and written into virtualenvs. It reports whether program is one.
func (r *resolver) mountToolchain(program string) bool {
	trees := r.toolchainTrees(program)
	for _, tree := range trees {
		source := realPath(tree)
		if isSystem(tree) || r.host.personal(source) {
			continue
		}
		m := contain.Mount{Source: source, Target: tree, Mode: contain.ReadOnly}
		for _, login := range slices.Concat(matches(source, "node_modules/npm/npmrc"), matches(source, "npmrc")) {
			m.Hide = append(m.Hide, below(source, login))
		}
		r.layout.mount(m)
		r.layout.code = appendNew(r.layout.code, tree)
	}
	return len(trees) > 0
}

func isPython(name string) bool {
	name = strings.TrimRight(strings.TrimSuffix(name, ".exe"), "0123456789.t")
	return name == "python" || name == "pypy"
}
