package attribute

import (
	"path"
	"slices"
	"strings"

	"saydo/internal/evidence"
)

// plumbing returns a test for the file events that a runtime makes unasked, and
// that neither keep nor learn anything.
func plumbing(run *evidence.Run) func(evidence.FileEvent) bool {
	// Python's tempfile.gettempdir writes this word to a file and deletes it.
	probes := map[string]bool{}
	for _, file := range run.Erased {
		if string(file.Data) == "blat" && path.Dir(file.Path) == evidence.TempDir {
			probes[file.Path] = true
		}
	}
	for _, file := range slices.Concat(run.Written, run.Erased) {
		if string(file.Data) != "blat" {
			delete(probes, file.Path)
		}
	}
	// SQLite, and a careful rename, open the folder to sync it.
	type folder struct {
		window int
		path   string
	}
	synced := map[folder]bool{}
	for _, f := range run.Files {
		if f.Op == evidence.Rename || f.Op.Changes() && (strings.HasSuffix(f.Path, "-journal") || strings.HasSuffix(f.Path, "-wal")) {
			synced[folder{f.Window, path.Dir(f.Path)}] = !f.Refused
		}
	}
	return func(f evidence.FileEvent) bool {
		return probes[f.Path] || f.Op == evidence.List && synced[folder{f.Window, f.Path}]
	}
}
