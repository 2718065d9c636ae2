package host

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"
)

// SystemDirs are the folders that the sandbox supplies by itself, at the same paths as on the host.
var SystemDirs = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"}

// IsSystem reports whether path is within one of [SystemDirs].
func IsSystem(path string) bool { return WithinAny(path, SystemDirs) }

// Within reports whether path is dir or lies below it. Both are clean and absolute.
// It is evidence.Within for paths with this machine's separator.
func Within(path, dir string) bool {
	const sep = string(filepath.Separator)
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, sep)+sep)
}

// WithinAny reports whether path is within one of dirs.
func WithinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Within(path, dir) })
}

// Relative returns the part of path that is below dir, with forward slashes.
func Relative(path, dir string) string {
	return strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(path, dir)), "/")
}

// IsRoot reports whether dir has no folder above it.
func IsRoot(dir string) bool { return filepath.Dir(dir) == dir }

// Upward yields dir and then each folder above it.
func Upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && !IsRoot(dir) {
			dir = filepath.Dir(dir)
		}
	}
}

// RealPath resolves the symbolic links in as much of path as exists.
func RealPath(path string) string {
	for dir := range Upward(path) {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			return filepath.Join(resolved, Relative(path, dir))
		}
	}
	return path
}

// AppendNew appends those of items that list does not hold yet.
func AppendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
