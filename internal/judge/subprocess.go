package judge

import (
	"path"
	"slices"
	"strings"

	"saydo/internal/attribute"
	"saydo/internal/evidence"
)

// noSubprocess holds if no child process is started.
func noSubprocess(s *scope) ruling {
	s.forbid(func(e attribute.Effect) string {
		switch {
		case e.Program == nil:
			return ""
		case e.Program.Forked:
			return "forked"
		}
		return "ran " + e.Target()
	})
	return s.conclude("no program was started", evidence.Programs)
}

// subprocessScope holds if only the listed programs are started. A fork starts none.
func subprocessScope(s *scope) ruling {
	allowed := func(p string) bool {
		return slices.ContainsFunc(s.Params.Programs, func(listed string) bool { return programName(listed) == programName(p) })
	}
	s.forbid(func(e attribute.Effect) string {
		if e.Program == nil || e.Program.Forked {
			return ""
		}
		if !allowed(e.Program.Path) {
			return "ran " + e.Target()
		}
		// A name proves nothing where the server chose it.
		h := s.history(e.Run)
		if other, linked := h.links[e.Program.Path]; linked && !allowed(other) {
			return "ran " + path.Base(other) + " under the name " + e.Target()
		}
		if h.created[e.Program.Path] && s.covers(s.court.Rule(e).Tool) {
			s.doubt("it ran %s, which it had written itself", e.Program.Path)
		}
		return ""
	})
	return s.conclude("only the listed programs were started", evidence.Programs)
}

func programName(p string) string {
	return strings.TrimSuffix(strings.ToLower(path.Base(p)), ".exe")
}
