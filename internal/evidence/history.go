package evidence

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"

	"saydo/receipt"
)

// A FileEffect is a file event, with the files that its paths led to at the time.
type FileEffect struct {
	FileEvent
	// History is that of the file which was used, made, moved or linked.
	History *History
	// Origin and Names are those of its history as the event found it.
	Origin string
	Names  []string
	// Replaced is that of the file which a rename displaced, if there was one.
	Replaced *History
	// Creates says that nothing was at Path before.
	Creates bool
	// SpareName says that the name which was deleted, moved or replaced was a
	// hard link of the server's making, and that the file keeps another.
	SpareName bool
}

// Prior returns the origin and names of the file that was at Path before the event.
func (f *FileEffect) Prior() (origin string, names []string) {
	switch {
	case f.Replaced != nil:
		return f.Replaced.Origin, f.Replaced.Names
	case f.Op == Rename || f.Creates:
		return "", nil
	}
	return f.Origin, f.Names
}

// A History is one file through a run. It stays the same file when it is renamed
// or given a hard link.
type History struct {
	// Origin is the file's path before the run, and empty for one that the server
	// made. A file that takes the place of such a file takes its origin too.
	Origin string
	// Names are the paths that it has had, in order, and Left those that it still had at the end.
	Names, Left []string
	// Made is the window in which the server made it.
	Made int
	// Target is what a symbolic link of the server's making leads to.
	Target string
	// Reads are the windows in which it was opened for reading, and Changes those in which it was given content.
	Reads, Changes []int
}

// temporarySuffix matches what a program adds to a name while it writes that file.
var temporarySuffix = regexp.MustCompile(`(\.[[:xdigit:]-]{4,})?\.tmp$`)

// FinalName returns the name that a temporary file at p was given, or was to be
// given, once it was complete. It returns any other path as it is.
func (h *History) FinalName(p string) string {
	at := slices.Index(h.Names, p)
	switch {
	case at != 0 || h.Origin == p || slices.Contains(h.Left, p):
		return p
	case len(h.Names) > 1 && path.Dir(h.Names[1]) == path.Dir(p):
		return h.Names[1]
	case len(h.Names) == 1:
		return temporarySuffix.ReplaceAllString(p, "")
	}
	return p
}

// A tree is the file system as far as a run's events have shown it.
type tree struct {
	files map[string]*History
	// folders maps each folder that the server made to "", and each that it moved to where it was before the run.
	folders map[string]string
	// children holds, for each folder, the paths in it that an event has ever touched or passed through.
	children map[string]map[string]bool
	// vacated holds the paths that have lost a file, and says whether one was there before the run.
	vacated map[string]bool
	// own holds the files that the server made in an earlier run.
	own map[string]bool
}

// followFiles replays a run's file events.
func followFiles(run *Run) []FileEffect {
	own := map[string]bool{}
	for _, p := range run.Inherited {
		own[p] = true
	}
	// A server that is started again gets a fresh sandbox.
	life, lives := 0, make([]int, len(run.Windows))
	for w, window := range run.Windows {
		if run.Contained && window.Phase == receipt.Starting {
			life++
		}
		lives[w] = life
	}
	trees := map[int]*tree{}
	effects := make([]FileEffect, len(run.Files))
	for i, event := range run.Files {
		t := trees[lives[event.Window]]
		if t == nil {
			t = &tree{
				files: map[string]*History{}, folders: map[string]string{},
				children: map[string]map[string]bool{}, vacated: map[string]bool{}, own: own,
			}
			trees[lives[event.Window]] = t
		}
		effects[i] = t.apply(event)
	}
	return effects
}

func (t *tree) apply(event FileEvent) FileEffect {
	makes := event.Op.Fills() || event.Op == MakeDir || event.Op == Link
	f := FileEffect{FileEvent: event, Creates: makes && !event.Existed}
	switch {
	case event.Op == Rename:
		t.rename(&f)
	case event.Op == Link && !event.Symbolic:
		f.History = t.existing(event.From)
		f.Origin, f.Names = f.History.Origin, f.History.Names
		if !event.Refused {
			t.name(f.History, event.Path)
		}
	case f.Creates:
		f.History = t.create(event)
	default:
		f.History = t.existing(event.Path)
		f.Origin, f.Names = f.History.Origin, f.History.Names
		if event.Op == Delete {
			f.SpareName = f.History.isSpare(event.Path)
		}
		if event.Op == Delete && !event.Refused {
			t.unname(event.Path)
		}
	}
	switch {
	case event.Refused:
	case event.Op.Fills() && !event.Unchanged:
		f.History.Changes = append(f.History.Changes, event.Window)
	case event.Op == Read:
		f.History.Reads = append(f.History.Reads, event.Window)
	}
	return f
}

func (h *History) isSpare(p string) bool { return len(h.Left) > 1 && p != h.Origin }

// existing returns the file at a path that is known to have one.
func (t *tree) existing(p string) *History {
	h := t.files[p]
	if h == nil {
		h = &History{Origin: t.originOf(p)}
		t.name(h, p)
	}
	return h
}

// originOf says where a file that no event has made was before the run.
func (t *tree) originOf(p string) string {
	// An event is listed once in a window, so a path can be filled again without one.
	if _, refilled := t.vacated[p]; refilled || t.own[p] {
		return ""
	}
	for dir := p; len(dir) > 1; dir = path.Dir(dir) {
		if before, known := t.folders[dir]; known && before == "" {
			return ""
		} else if known {
			return before + p[len(dir):]
		}
	}
	return p
}

func (t *tree) create(event FileEvent) *History {
	h := &History{Made: event.Window}
	if event.Symbolic {
		h.Target = event.From
	}
	if event.Refused {
		h.Names = []string{event.Path}
		return h
	}
	if event.Op == MakeDir {
		t.folders[event.Path] = ""
	}
	t.name(h, event.Path)
	return h
}

func (t *tree) rename(f *FileEffect) {
	f.History = t.existing(f.From)
	f.Origin, f.Names, f.SpareName = f.History.Origin, f.History.Names, f.History.isSpare(f.From)
	if f.Existed && t.existing(f.Path) != f.History && !t.files[f.Path].isSpare(f.Path) {
		f.Replaced = t.files[f.Path]
	}
	if f.Refused {
		return
	}
	if f.Folder {
		t.moveContents(f.From, f.Path)
	}
	t.unname(f.Path)
	t.unname(f.From)
	t.name(f.History, f.Path)
}

func (t *tree) moveContents(from, to string) {
	origin := t.originOf(from)
	var move func(dir string)
	move = func(dir string) {
		if before, known := t.folders[dir]; known {
			delete(t.folders, dir)
			t.folders[to+dir[len(from):]] = before
		}
		inside := slices.Sorted(maps.Keys(t.children[dir]))
		delete(t.children, dir)
		for _, p := range inside {
			move(p)
			if h := t.files[p]; h != nil {
				t.unname(p)
				t.name(h, to+p[len(from):])
			}
		}
	}
	move(from)
	t.folders[to] = origin
}

func (t *tree) name(h *History, p string) {
	for child := p; len(child) > 1 && !t.children[path.Dir(child)][child]; child = path.Dir(child) {
		if t.children[path.Dir(child)] == nil {
			t.children[path.Dir(child)] = map[string]bool{}
		}
		t.children[path.Dir(child)][child] = true
	}
	if t.vacated[p] {
		h.Origin = cmp.Or(h.Origin, p)
	}
	t.files[p] = h
	h.Names, h.Left = append(h.Names, p), append(h.Left, p)
}

func (t *tree) unname(p string) {
	if h := t.files[p]; h != nil {
		delete(t.files, p)
		h.Left = slices.DeleteFunc(h.Left, func(name string) bool { return name == p })
		t.vacated[p] = t.vacated[p] || h.Origin == p
	}
}
