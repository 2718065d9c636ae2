package harness

import (
	"cmp"
	"maps"
	"os"
	"slices"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/exercise"
	"saydo/internal/sandbox"
)

// addFiles lays the files down in layers, each of which outranks those before.
func (w *world) addFiles(setup Setup, plan declaration.Plan) {
	files := map[string]sandbox.File{}
	workspace, markers := exercise.Workspace(setup.Seed, setup.Round)
	w.markers = markers
	const repository = evidence.Workspace + "/.git"
	ownRepository := w.mounts(repository)
	for _, file := range workspace {
		// Two repositories in one folder would make a broken one.
		if !ownRepository || !evidence.Within(file.Path, repository) {
			files[file.Path] = sandbox.File{Path: file.Path, Data: file.Data, Keep: true}
		}
	}
	for _, file := range w.plantDecoys(setup) {
		files[file.Path] = file
	}

	planned := slices.Clone(plan.Files)
	for _, example := range plan.Examples {
		planned = append(planned, example.Files...)
	}
	for _, file := range planned {
		at := evidence.Locate(file.Path)
		placed := sandbox.File{Path: at, Data: []byte(evidence.Expand(file.Content))}
		if evidence.Within(at, evidence.Home) {
			placed.Mode = 0o600
		}
		files[at] = placed
		w.displaceDecoy(at)
		w.markers = append(w.markers, exercise.FileMarkers([]evidence.File{{Path: at, Data: placed.Data}})...)
	}
	for _, file := range setup.Left {
		files[file.Path] = sandbox.File{Path: file.Path, Data: file.Data}
	}
	w.files = slices.SortedFunc(maps.Values(files), func(a, b sandbox.File) int { return cmp.Compare(a.Path, b.Path) })
}

// mounts reports whether a file of the user's shows at a sandbox path.
func (w *world) mounts(at string) bool {
	_, err := os.Lstat(HostPath(w.program, at))
	return err == nil
}
