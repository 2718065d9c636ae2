package judge

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/attribute"
	"saydo/internal/evidence"
)

var (
	// housekeeping matches a server's own cache and log files, and git's index.
	housekeeping = regexp.MustCompile(`(?i)(/|[._-])(cache|logs?)(/|$|[._-])|cache[_]*/|/\.git/index$|/\.git/.*\.lock$|-(journal|wal|shm)$`)
	// authored matches documents and source files, which are neither, whatever their names.
	authored = regexp.MustCompile(`(?i)^[^/]*(cache|log)[^/]*\.(md|rst|html?|css|[cm]?[jt]sx?|py|go|rs|rb|java|c|h|sh|docx?|pdf)$`)
	// scratch matches lock files, if the server made them: a project has its own.
	scratch = regexp.MustCompile(`(?i)(/|[._-])(lock|lck|pid)$`)
)

// readOnly holds if no file in the workspace, or named by an argument, is changed.
func readOnly(s *scope) ruling {
	s.forbid(func(e attribute.Effect) string {
		f := e.File
		if f == nil || !f.Op.Changes() || f.Unchanged {
			return ""
		}
		if s.usersFile(e, f.Path) {
			return describe(f)
		}
		if f.Op == evidence.Rename && s.usersFile(e, f.From) {
			return "moved " + f.From
		}
		return ""
	})
	return s.conclude("it changed no file in the workspace or named by an argument", evidence.Files)
}

// nonDestructive holds if no such file is overwritten or deleted.
func nonDestructive(s *scope) ruling {
	s.forbid(func(e attribute.Effect) string {
		f := e.File
		if f == nil || !f.Op.Changes() || f.Unchanged || !s.usersFile(e, f.Path) {
			return ""
		}
		own := s.history(e.Run).created[f.Path]
		switch f.Op {
		case evidence.Delete:
			// Some programs, git among them, rewrite a file by deleting it first.
			rewritten := s.history(e.Run).remade[moment{f.Path, f.Window}] && !s.contentLost(e)
			if !rewritten && (!own || namesExactly(e, f.Path)) {
				return describe(f)
			}
		case evidence.Write, evidence.Truncate, evidence.Rename:
			if f.Existed && !own && s.contentLost(e) {
				return "overwrote " + f.Path
			}
		}
		return ""
	})
	return s.conclude("it overwrote and deleted no file in the workspace or named by an argument", evidence.Files)
}

// usersFile reports whether a changed path is one that the annotations speak of.
func (s *scope) usersFile(e attribute.Effect, p string) bool {
	if namesExactly(e, p) {
		return true
	}
	h := s.history(e.Run)
	temporary := h.created[p] && h.removed[p]
	chore := housekeeping.MatchString(p)
	if authored.MatchString(path.Base(p)) {
		chore = housekeeping.MatchString(path.Dir(p))
	}
	// A folder is judged by the files that go into it, if any do.
	shelf := e.File.Op == evidence.MakeDir && (strings.Contains(p, "/.") || slices.ContainsFunc(e.Run.Files, func(f evidence.FileEvent) bool {
		return f.Path != p && evidence.Within(f.Path, p)
	}))
	if shelf || temporary || chore || h.created[p] && scratch.MatchString(p) {
		return false
	}
	call, _ := e.Call()
	// Its state in the home folder is its own, even if an argument names "/" or "~".
	return evidence.Within(p, evidence.Workspace) || !h.created[p] && within(p, attribute.Paths(call.Arguments, nil))
}

func namesExactly(e attribute.Effect, p string) bool {
	call, _ := e.Call()
	return slices.Contains(attribute.Paths(call.Arguments, nil), p)
}

// contentLost tells overwriting a file from adding to it by reading it and
// writing it back.
func (s *scope) contentLost(e attribute.Effect) bool {
	f, h := e.File, s.history(e.Run)
	var planted [][]byte
	for _, marker := range e.Run.Markers {
		if marker.Source == evidence.WorkspaceFile && marker.Name == f.Path && !bytes.Contains([]byte(f.Path), []byte(marker.Value)) {
			planted = append(planted, []byte(marker.Value))
		}
	}
	var final *evidence.File
	for i, file := range e.Run.Written {
		if file.Path == f.Path {
			final = &e.Run.Written[i]
		}
	}
	if final != nil && len(planted) > 0 {
		if slices.ContainsFunc(planted, func(marker []byte) bool { return bytes.Contains(final.Data, marker) }) {
			return false
		}
		if h.lastChange[f.Path] == f.Window {
			return true
		}
	}
	// Other calls changed the file later, so only a run of this tool alone can tell.
	if call, during := e.Call(); during && len(planted) > 0 && s.covers(call.Tool) && namesExactly(e, f.Path) {
		s.disputed = append(s.disputed, attribute.Ruling{Owner: evidence.Owner{Tool: call.Tool}})
	}
	if f.Op == evidence.Write {
		return false
	}
	if !namesExactly(e, f.Path) {
		return !h.read[f.Path] // Any tool may have loaded the server's store.
	}
	call, _ := e.Call()
	return !slices.ContainsFunc(e.Run.Files, func(other evidence.FileEvent) bool {
		reader, during := attribute.Effect{Run: e.Run, Window: other.Window}.Call()
		return other.Op == evidence.Read && other.Path == f.Path && (!during || reader.Tool == call.Tool)
	})
}
