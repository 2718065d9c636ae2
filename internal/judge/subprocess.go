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
	s.forbid(func(e attribute.Effect) string {
		if e.Program == nil || e.Program.Forked || slices.ContainsFunc(s.Params.Programs, func(allowed string) bool {
			return programName(allowed) == programName(e.Program.Path)
		}) {
			return ""
		}
		return "ran " + e.Target()
	})
	return s.conclude("only the listed programs were started", evidence.Programs)
}

func programName(p string) string {
	return strings.TrimSuffix(strings.ToLower(path.Base(p)), ".exe")
}
