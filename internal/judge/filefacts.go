package judge

import (
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/evidence/taint"
	"saydo/internal/limits"
)

// fileFacts is what the rules need to know of one run's files, beyond its index.
//
// A step is a call with the settling after it, or else a single window. It is known by its first window.
type fileFacts struct {
	run         *evidence.Index
	madeFolders map[string]bool
	// latest holds the newest event on each path.
	latest map[string]*evidence.FileEffect
	// filled holds, for each step, the events that gave a file content.
	filled map[int][]*evidence.FileEffect
	// refilled holds the last of those for each path.
	refilled map[pathIn]*evidence.FileEffect
	// successorsIn returns the contents that a step left in those files.
	successorsIn func(step int) []successor
	// changes holds, for each path, the windows in which it was given content.
	changes map[string][]int
	// givenTo maps each marker of an argument to the first call that was given it.
	givenTo map[string]int
	// scanner finds those markers, and inputs remembers which each content held.
	scanner *latestScanner
	inputs  map[contentKey][]string
	// obeyed remembers [obeyedBy] for single files.
	obeyed func(string) string
}

// A pathIn is a path during a step.
type pathIn struct {
	path string
	step int
}

type contentKey struct {
	path         string
	window, size int
}

// A latestScanner keeps the scanner of one run at a time. Each takes a megabyte, and the runs are judged in turn.
type latestScanner struct {
	owner   *fileFacts
	scanner *taint.Scanner
}

func (l *latestScanner) of(facts *fileFacts) *taint.Scanner {
	if l.owner != facts {
		l.owner, l.scanner = facts, taint.NewScanner(sortedKeys(facts.givenTo))
	}
	return l.scanner
}

func newFileFacts(run *evidence.Index, scanner *latestScanner) *fileFacts {
	facts := &fileFacts{
		run:         run,
		scanner:     scanner,
		madeFolders: map[string]bool{},
		latest:      map[string]*evidence.FileEffect{},
		filled:      map[int][]*evidence.FileEffect{},
		refilled:    map[pathIn]*evidence.FileEffect{},
		changes:     map[string][]int{},
		givenTo:     map[string]int{},
		inputs:      map[contentKey][]string{},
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
			step := facts.stepOf(f.Window)
			facts.filled[step] = append(facts.filled[step], f)
			facts.refilled[pathIn{f.Path, step}] = f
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

// stepOf returns the step that a window belongs to.
func (facts *fileFacts) stepOf(window int) int {
	if call, during := facts.run.CallAt(window); during {
		return facts.run.WindowOf(call)
	}
	return window
}

// filledAlongside returns the last event that gave a path content in a window, or during the same call.
func (facts *fileFacts) filledAlongside(p string, window int) *evidence.FileEffect {
	return facts.refilled[pathIn{p, facts.stepOf(window)}]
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

// othersChanged reports whether another tool than the one at a window changed a path within a revision.
func (facts *fileFacts) othersChanged(p string, window int, r revision) bool {
	changes, tool := facts.changes[p], facts.run.ToolAt(window)
	from, _ := slices.BinarySearch(changes, r.before.Window)
	for _, w := range changes[from:] {
		// A content that was erased in a window predates that window's change. One that was left does not.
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
		for _, hit := range facts.scanner.of(facts).Scan(file.Data) {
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

// A successor is a file to which the content of a deleted or replaced one may have been copied.
type successor struct {
	evidence.File
	history *evidence.History
}

func (facts *fileFacts) findSuccessors(step int) (successors []successor) {
	for _, f := range facts.filled[step] {
		after, seen := facts.run.ContentAfter(f.Path, f.Window)
		if seen && facts.refilled[pathIn{f.Path, step}] == f && len(successors) < limits.SuccessorFiles {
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
	for _, other := range facts.successorsIn(facts.stepOf(f.Window)) {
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
