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
	probes := temporaryProbes(run)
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

// temporaryProbes returns the files with which Python's tempfile.gettempdir tests
// a folder: it writes one word under a name of eight characters, and deletes it.
func temporaryProbes(run *evidence.Run) map[string]bool {
	probes := map[string]bool{}
	for _, f := range run.Files {
		if f.Op == evidence.Delete && path.Dir(f.Path) == evidence.TempDir && len(path.Base(f.Path)) == 8 && strings.HasPrefix(f.By, "python") {
			// Contents are known only once the run has ended.
			probes[f.Path] = run.Exit == ""
		}
	}
	for _, file := range slices.Concat(run.Erased, run.Written) {
		if _, ok := probes[file.Path]; !ok {
			continue
		}
		if probes[file.Path] = true; string(file.Data) != "blat" {
			delete(probes, file.Path)
		}
	}
	return probes
}
