package main

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"

	"saydo/internal/problem"
)

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// liesIn reports whether a path is below a folder. Neither need exist yet.
func liesIn(path, folder string) bool {
	below, err := filepath.Rel(resolved(folder), resolved(path))
	return err == nil && filepath.IsLocal(below)
}

// resolved makes a path absolute, and follows the links in the part of it that exists.
func resolved(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}

// writable reports whether a file can be made in a folder.
func writable(dir string) bool {
	probe, err := os.CreateTemp(dir, ".saydo-")
	return err == nil && errors.Join(probe.Close(), os.Remove(probe.Name())) == nil
}

// isStream reports whether a path is there and is no plain file, as /dev/stdout or a link.
func isStream(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && !info.Mode().IsRegular()
}

// writeOutput writes a file that the user named, whole or not at all.
func writeOutput(path string, data []byte) error {
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if isStream(path) {
		err = os.WriteFile(path, data, 0o644) // Replacing /dev/stdout or a link is not what was meant.
	} else if err == nil {
		err = maybe.WriteFile(path, data, 0o644)
	}
	if err != nil {
		return problem.Inputf("cannot write %s: %w", path, err).
			WithHint("name a file in a folder that you can write to")
	}
	return nil
}
