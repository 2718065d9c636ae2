package host

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"time"

	"saydo/internal/home"
	"saydo/internal/problem"
)

// PackagesDir returns the folder of installed packages.
func PackagesDir(folders home.Folders) string {
	return RealPath(filepath.Join(folders.Cache, "packages"))
}

// NewScratchDir makes an empty folder in SayDo's cache, for the caller to remove.
func (m *Machine) NewScratchDir() (string, error) {
	parent := filepath.Join(RealPath(m.Folders.Cache), "scratch")
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", CacheProblem(err)
	}
	for _, dir := range Glob(parent, "*") {
		// No run lasts a day, so the process that made this folder was killed.
		if info, err := os.Stat(dir); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			RemoveTree(dir)
		}
	}
	dir, err := os.MkdirTemp(parent, "")
	if err != nil {
		return "", CacheProblem(err)
	}
	return dir, nil
}

// CacheProblem explains a failure to write in SayDo's cache.
func CacheProblem(err error) error {
	return problem.Harnessf("the package cache cannot be written: %w", err).
		WithHint("free some space, or set SAYDO_HOME to another folder")
}

// ShortHash names a file in the cache after text that is unfit for a file name.
func ShortHash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}
