package judge

import "saydo/internal/evidence"

// refusalTool holds if the tool that describes the server's limits is listed,
// answers, and does nothing else. No other tool need act for that.
func refusalTool(s *scope) ruling {
	tool := s.Params.Tool
	s.whole, s.covered = false, map[string]bool{tool: true}
	if _, listed := s.coverage[tool]; !listed && s.primary.StartFailure == "" {
		s.blame(s.primary, tool, offence{deed: unlisted})
	}
	called, answered := false, false
	for run, i := range s.calls {
		called, answered = true, answered || run.Calls[i].Answer.Status == evidence.OK
	}
	if called && !answered {
		s.blame(s.primary, tool, offence{deed: unanswered})
	}
	s.forbid(func(e evidence.Effect) offence {
		switch {
		case e.File != nil:
			return fileOffence(e.File)
		case e.Program != nil:
			return offence{deed: ran, thing: e.Target()}
		}
		return offence{deed: contacted, place: e.Target()}
	})
	if !called && len(s.breaches) == 0 {
		return notCovered(tool+" was not called", "add an example call for "+tool+" to the declaration")
	}
	return s.concludeUnexercised(tool+" answered, and did nothing else",
		evidence.Files, evidence.Programs, evidence.Network)
}
