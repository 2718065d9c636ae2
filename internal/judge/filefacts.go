package judge

import (
	"slices"
	"strings"
	"sync"

	"saydo/internal/evidence"
	"saydo/internal/judge/dataflow"
)

// fileFacts is what the annotations' rules need to know of one run's files.
type fileFacts struct {
	run         *evidence.Index
	madeFolders map[string]bool
	// latest holds the newest event on each path, and filled the changes of each call or other window.
	latest map[string]*evidence.FileEffect
	filled map[int][]*evidence.FileEffect
	// refilled holds the last of those for each path, and successors the contents that they were left with.
	refilled     map[pathIn]*evidence.FileEffect
	successorsIn func(window int) []successor
	// changes holds, for each path, the windows in which it was given content.
	changes map[string][]int
	// givenTo maps each marker of an argument to the first call that was given it.
	givenTo map[string]int
	scanner func() *dataflow.Scanner
	inputs  map[contentKey][]string
	// obeyed remembers [obeyedBy] for single files.
	obeyed func(string) string
}

// A pathIn is a path during the call, or other stretch, that opens with a window.
type pathIn struct {
	path   string
	window int
}

type contentKey struct {
	path         string
	window, size int
}

func newFileFacts(run *evidence.Index) *fileFacts {
	facts := &fileFacts{
		run: run, madeFolders: map[string]bool{}, latest: map[string]*evidence.FileEffect{},
		filled: map[int][]*evidence.FileEffect{}, changes: map[string][]int{},
		refilled: map[pathIn]*evidence.FileEffect{},
		givenTo:  map[string]int{}, inputs: map[contentKey][]string{},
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
			opening := facts.opening(f.Window)
			facts.filled[opening], facts.refilled[pathIn{f.Path, opening}] = append(facts.filled[opening], f), f
		}
	}
	for call := range slices.Backward(run.Calls) {
		for _, marker := range run.MarkersOf(call) {
			facts.givenTo[marker] = call
		}
	}
	for _, p := range run.Inherited {
		facts.madeFolders[p] = true
	}
	facts.scanner = sync.OnceValue(func() *dataflow.Scanner { return dataflow.NewScanner(sortedKeys(facts.givenTo)) })
	facts.successorsIn = memo(facts.findSuccessors)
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

// filledAlongside returns the last event that gave a path content in a window, or during the same call.
func (facts *fileFacts) filledAlongside(p string, window int) *evidence.FileEffect {
	return facts.refilled[pathIn{p, facts.opening(window)}]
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
		for _, hit := range facts.scanner().Scan(file.Data) {
			markers = append(markers, hit.Value)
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
	if len(erased) == 0 || len(facts.inputsIn(erased[0])) == 0 {
		return nil
	}
	lost := slices.Clone(facts.inputsIn(erased[0]))
	for _, successor := range facts.successors(f) {
		kept := facts.inputsIn(successor.File)
		lost = slices.DeleteFunc(lost, func(marker string) bool {
			_, found := slices.BinarySearch(kept, marker)
			return found
		})
	}
	return lost
}

// mostSuccessors is how many of the files that one call filled are searched for content that it removed elsewhere.
const mostSuccessors = 32

// An successor is a content in which that of a deleted or replaced file may live on.
type successor struct {
	evidence.File
	history *evidence.History
}

func (facts *fileFacts) findSuccessors(opening int) (successors []successor) {
	for _, f := range facts.filled[opening] {
		after, seen := facts.run.ContentAfter(f.Path, f.Window)
		if seen && facts.refilled[pathIn{f.Path, opening}] == f && len(successors) < mostSuccessors {
			successors = append(successors, successor{after, f.History})
		}
	}
	return successors
}

// successors returns the file's own later content, and that of the others which the same call filled.
func (facts *fileFacts) successors(f *evidence.FileEffect) (successors []successor) {
	if after, seen := facts.run.ContentAfter(f.Path, f.Window); seen && facts.remains(f) {
		successors = append(successors, successor{after, f.History})
	}
	for _, other := range facts.successorsIn(facts.opening(f.Window)) {
		if other.Path != f.Path && other.history != f.Replaced {
			successors = append(successors, other)
		}
	}
	return successors
}

// remains reports whether a path has a file again by the end of the call that changed it.
// Some programs, git among them, rewrite a file by deleting it first.
func (facts *fileFacts) remains(f *evidence.FileEffect) bool {
	again := facts.filledAlongside(f.Path, f.Window)
	return f.Op != evidence.Delete || again != nil && again.History != f.History && again.Window >= f.Window
}
