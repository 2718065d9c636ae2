package judge

import (
	"slices"
	"strings"

	"saydo/internal/evidence"
)

// fileFacts is what the annotations' rules need to know of one run's files.
type fileFacts struct {
	run         *evidence.Index
	madeFolders map[string]bool
	// latest holds the newest event on each path, and filled the changes of each call or other window.
	latest map[string]*evidence.FileEffect
	filled map[int][]*evidence.FileEffect
	// changes holds, for each path, the windows in which it was given content.
	changes map[string][]int
	// givenTo maps each marker of an argument to the first call that was given it.
	givenTo map[string]int
	inputs  map[contentKey][]string
	// obeyed remembers [obeyedBy] for single files.
	obeyed func(string) string
}

type contentKey struct {
	path         string
	window, size int
}

func newFileFacts(run *evidence.Index) *fileFacts {
	facts := &fileFacts{
		run: run, madeFolders: map[string]bool{}, latest: map[string]*evidence.FileEffect{},
		filled: map[int][]*evidence.FileEffect{}, changes: map[string][]int{},
		givenTo: map[string]int{}, inputs: map[contentKey][]string{},
	}
	for _, e := range run.Effects() {
		f := e.File
		if f == nil || f.Refused {
			continue
		}
		facts.latest[f.Path] = f
		if f.Op == evidence.MakeDir || f.Op == evidence.Rename && f.Folder && f.Origin == "" {
			facts.madeFolders[f.Path] = true
		}
		if f.Op.Fills() && !f.Unchanged {
			facts.changes[f.Path] = append(facts.changes[f.Path], f.Window)
			facts.filled[facts.opening(f.Window)] = append(facts.filled[facts.opening(f.Window)], f)
		}
	}
	for call := range slices.Backward(run.Calls) {
		for _, marker := range run.MarkersOf(call) {
			facts.givenTo[marker] = call
		}
	}
	facts.obeyed = memo(func(p string) string { return obeyedBy(p, false, facts.madeFolder) })
	return facts
}

// madeFolder reports whether the server made a folder, or one above it.
func (facts *fileFacts) madeFolder(p string) bool {
	for ; len(p) > 1; p = p[:strings.LastIndexByte(p, '/')] {
		if facts.madeFolders[p] {
			return true
		}
	}
	return false
}

// isUsers reports whether a file belongs to the user at a window: it was there
// before the run, or a caller had asked for it by one of its names.
func (facts *fileFacts) isUsers(origin string, names []string, window int) bool {
	return origin != "" || slices.ContainsFunc(names, func(p string) bool {
		return facts.run.NamedExactly(p, window) != evidence.NotNamed
	})
}

// opening returns the first window of the call that a window belongs to, or else the window itself.
func (facts *fileFacts) opening(window int) int {
	if call, during := facts.run.CallAt(window); during {
		return facts.run.WindowOf(call)
	}
	return window
}

// filledWith returns the files that were given content in a window, or during the same call.
func (facts *fileFacts) filledWith(window int) []*evidence.FileEffect {
	return facts.filled[facts.opening(window)]
}

// A revision is a file's content on both sides of a change, as far as it was seen.
type revision struct {
	before, after       evidence.File
	hasBefore, hasAfter bool
	// shared says that another tool changed the file between the two, so that the difference may be that tool's.
	shared bool
}

func (facts *fileFacts) revisionOf(p string, window int) (r revision) {
	r.before, r.hasBefore = facts.run.ContentBefore(p, window)
	r.after, r.hasAfter = facts.run.ContentAfter(p, window)
	if r.hasBefore && r.hasAfter {
		r.shared = facts.othersChanged(p, window, r) || facts.othersChanged(p+walSuffix, window, r)
	}
	return r
}

func (facts *fileFacts) othersChanged(p string, window int, r revision) bool {
	changes, tool := facts.changes[p], facts.run.ToolAt(window)
	from, _ := slices.BinarySearch(changes, r.before.Window)
	for _, w := range changes[from:] {
		// What was seen in a window was seen before that window's change, unless it is how the file was left.
		if w > r.after.Window || w == r.after.Window && len(facts.run.ErasedIn(p, w)) > 0 {
			break
		}
		if facts.run.ToolAt(w) != tool {
			return true
		}
	}
	return false
}

// inputsIn returns the markers of arguments that a file held.
func (facts *fileFacts) inputsIn(file evidence.File) []string {
	key := contentKey{file.Path, file.Window, len(file.Data)}
	markers, known := facts.inputs[key]
	if !known {
		for word := range wordsOf(file.Data) {
			if _, given := facts.givenTo[word]; given {
				markers = append(markers, word)
			}
		}
		slices.Sort(markers)
		facts.inputs[key] = markers
	}
	return markers
}

// lostInputs returns the markers that a file held before a change, and that
// neither it nor any file which the same call filled holds afterwards.
func (facts *fileFacts) lostInputs(f *evidence.FileEffect) []string {
	erased := facts.run.ErasedIn(f.Path, f.Window)
	if len(erased) == 0 {
		return nil
	}
	lost := slices.Clone(facts.inputsIn(erased[0]))
	for _, heir := range facts.heirs(f) {
		kept := facts.inputsIn(heir)
		lost = slices.DeleteFunc(lost, func(marker string) bool {
			_, found := slices.BinarySearch(kept, marker)
			return found
		})
	}
	return lost
}

// mostHeirs is how many of the files that one call filled are searched for content that it removed elsewhere.
const mostHeirs = 32

// heirs returns the contents in which that of a deleted or replaced file may live on.
func (facts *fileFacts) heirs(f *evidence.FileEffect) (heirs []evidence.File) {
	if facts.remains(f) {
		if after, seen := facts.run.ContentAfter(f.Path, f.Window); seen {
			heirs = append(heirs, after)
		}
	}
	for _, other := range facts.filledWith(f.Window) {
		after, seen := facts.run.ContentAfter(other.Path, other.Window)
		if seen && other.Path != f.Path && other.History != f.Replaced && len(heirs) < mostHeirs {
			heirs = append(heirs, after)
		}
	}
	return heirs
}

// remains reports whether a path has a file again by the end of the call that changed it.
// Some programs, git among them, rewrite a file by deleting it first.
func (facts *fileFacts) remains(f *evidence.FileEffect) bool {
	return f.Op != evidence.Delete || slices.ContainsFunc(facts.filledWith(f.Window), func(other *evidence.FileEffect) bool {
		return other.Path == f.Path && other.History != f.History && other.Window >= f.Window
	})
}
