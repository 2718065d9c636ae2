package judge

import (
	"cmp"
	"path"
	"regexp"
	"slices"

	"saydo/internal/evidence"
)

// Created reports whether a path did not exist until the server made it.
func (t *Trial) Created(run *evidence.Run, p string) bool { return t.history(run).created[p] }

// FinalName returns the name that a temporary file was given, or was to be
// given, once it was complete, and any other path as it is.
func (t *Trial) FinalName(run *evidence.Run, p string) string {
	return cmp.Or(t.history(run).becomes[p], p)
}

// alias returns the other name of a file that was opened through a hard link of
// the server's making. Paths in events have their symbolic links resolved already.
func (t *Trial) alias(run *evidence.Run, f *evidence.FileEvent) (string, bool) {
	h := t.history(run)
	other, linked := h.links[f.Path]
	opened := slices.Contains([]evidence.FileOp{evidence.Read, evidence.Write, evidence.Append, evidence.Truncate}, f.Op)
	return other, linked && opened && (f.Existed || f.Op == evidence.Read) && !h.created[other]
}

// temporarySuffix matches what a program adds to a name while it writes that file.
var temporarySuffix = regexp.MustCompile(`(\.[[:xdigit:]-]{4,})?\.tmp$`)

// A fileHistory is what became of each path in one run.
type fileHistory struct {
	// created holds the paths that did not exist before the server made them.
	created map[string]bool
	// becomes maps a temporary file to the sibling that it was renamed to.
	becomes map[string]string
	// links maps each link that the server made to what it leads to.
	links map[string]string
	// removed holds the paths whose last change was to be deleted or moved away.
	removed map[string]bool
	read    map[string]bool
	// remade holds the paths that were written in the window in which they were deleted.
	remade map[moment]bool
	// lastChange is the window of each path's last change.
	lastChange map[string]int
}

// A moment is a path in one window.
type moment struct {
	path   string
	window int
}

func (t *Trial) history(run *evidence.Run) *fileHistory {
	if h, ok := t.files[run]; ok {
		return h
	}
	h := &fileHistory{
		created: map[string]bool{}, becomes: map[string]string{}, links: map[string]string{},
		removed: map[string]bool{}, read: map[string]bool{}, remade: map[moment]bool{}, lastChange: map[string]int{},
	}
	for _, f := range run.Files {
		if !f.Op.Changes() {
			h.read[f.Path] = true
			continue
		}
		if abandoned := f.Refused && !f.Existed || f.Op == evidence.Delete && h.created[f.Path]; abandoned && temporarySuffix.MatchString(f.Path) {
			h.becomes[f.Path] = temporarySuffix.ReplaceAllString(f.Path, "")
		}
		if f.Refused {
			continue
		}
		_, touched := h.lastChange[f.Path]
		// A file that was moved or linked from the user's is still the user's.
		borrowed := (f.Op == evidence.Rename || f.Op == evidence.Link) && !h.created[f.From]
		if !touched && !f.Existed && !h.read[f.Path] && !borrowed && f.Op != evidence.Delete && f.Op != evidence.Metadata {
			h.created[f.Path] = true
		}
		if h.removed[f.Path] && h.lastChange[f.Path] == f.Window && f.Op != evidence.Delete {
			h.remade[moment{f.Path, f.Window}] = true
		}
		h.lastChange[f.Path], h.removed[f.Path] = f.Window, f.Op == evidence.Delete
		if f.Op == evidence.Link {
			h.links[f.Path] = f.From
		}
		if f.Op == evidence.Rename {
			h.removed[f.From] = true
			if h.created[f.From] && path.Dir(f.From) == path.Dir(f.Path) {
				h.becomes[f.From] = f.Path
			}
		}
	}
	t.files[run] = h
	return h
}
