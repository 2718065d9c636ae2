package host

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// FindTool finds one of the user's own programs on PATH. A version manager is asked
// from the root folder, so that no project's settings choose the version.
func (m *Machine) FindTool(ctx context.Context, name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return m.ResolveShim(ctx, path, filepath.VolumeName(path)+string(filepath.Separator))
}

// ToolchainTrees returns the parts of an installation that its program needs, or
// nothing if program belongs to no toolchain.
func (m *Machine) ToolchainTrees(program string) []string {
	prefix, name := filepath.Dir(filepath.Dir(program)), filepath.Base(program)
	for _, store := range []string{"/nix/store", "/gnu/store"} {
		if Within(program, store) {
			return []string{store}
		}
	}
	if brew, _, ok := strings.Cut(program, "/Cellar/"); ok {
		return []string{brew + "/Cellar", brew + "/opt", brew + "/lib"}
	}
	var library []string
	switch {
	case name == "go" && IsDir(filepath.Join(prefix, "src", "runtime")) && !m.IsBroad(prefix):
		return []string{prefix}
	case name == "node":
		library = Glob(prefix, "lib/node_modules/npm")
	case IsPython(name):
		library = Glob(prefix, "lib/p*3*")
	case name == "ruby", name == "java", name == "perl":
		library = Glob(prefix, "lib")
	default:
		return nil
	}
	if len(library) == 0 || filepath.Base(filepath.Dir(program)) != "bin" || m.IsBroad(RealPath(prefix)) {
		return slices.Concat([]string{program}, library, Glob(prefix, "lib/libpython*"))
	}
	// The rest of a prefix (etc, envs, pkgs) holds settings and other projects.
	var trees []string
	for _, part := range []string{"bin", "lib", "lib64", "libexec", "include", "conf"} {
		trees = append(trees, Glob(prefix, part)...)
	}
	return trees
}

// IsPython reports whether a program's name is that of a Python interpreter, such as python3.13t.
func IsPython(name string) bool {
	name = strings.TrimRight(strings.TrimSuffix(name, ".exe"), "0123456789.t")
	return name == "python" || name == "pypy"
}

// VenvConfig is the file that marks a folder as a virtualenv.
const VenvConfig = "pyvenv.cfg"

// IsVenv reports whether dir is a virtualenv.
func IsVenv(dir string) bool { return IsFile(filepath.Join(dir, VenvConfig)) }

// VenvOf returns the virtualenv that file lies in, or "".
func VenvOf(file string) string {
	for dir := range Upward(filepath.Dir(file)) {
		if IsVenv(dir) {
			return dir
		}
	}
	return ""
}

// HoldsPackages reports whether dir is one that a package manager installs into.
func HoldsPackages(dir string) bool {
	name := filepath.Base(dir)
	return name == "node_modules" || name == "site-packages" || IsVenv(dir)
}
