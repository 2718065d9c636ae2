package judge

import (
	"saydo/internal/attribute"
	"saydo/internal/evidence"
)

// refusalTool holds if the tool that describes the server's limits is listed,
// answers, and does nothing else. No other tool need act for that.
func refusalTool(s *scope) ruling {
	tool := s.Params.Tool
	s.whole, s.covered = false, map[string]bool{tool: true}
	if _, listed := s.coverage[tool]; !listed && s.primary.StartFailure == "" {
		s.blame(tool, "is not listed")
	}
	called, answered := false, false
	for run, i := range s.calls {
		called, answered = true, answered || run.Calls[i].Answer.Status == evidence.OK
	}
	if called && !answered {
		s.blame(tool, "did not answer")
	}
	s.forbid(func(e attribute.Effect) string {
		switch {
		case e.File != nil:
			return describe(e.File)
		case e.Program != nil:
			return "ran " + e.Target()
		}
		return "→ " + e.Target()
	})
	if !called && !s.broken() {
		return notCovered(tool+" was not called", "add an example call for "+tool+" to the declaration")
	}
	return s.concludeUnexercised(tool+" answered, and did nothing else", evidence.Files, evidence.Programs, evidence.Network)
}
