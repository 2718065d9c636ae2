package judge

import (
	"saydo/declaration"
	"saydo/internal/evidence"
)

func init() {
	register(rule{
		kind:      declaration.RefusalTool,
		channels:  []evidence.Channel{evidence.Files, evidence.Programs, evidence.Network},
		toolsOnly: true,
		check:     refusalTool,
	})
}

// refusalTool holds if the tool that describes the server's limits is listed,
// answers, and does nothing else. No other tool need act for that.
func refusalTool(s *scope) conclusion {
	tool := s.Params.Tool
	s.whole, s.covered = false, map[string]bool{tool: true}
	if _, listed := s.coverage[tool]; !listed && s.primary.StartFailure == "" {
		s.blame(s.primary, tool, offence{kind: unlisted})
	}
	called, answered := false, false
	for run, i := range s.calls {
		called, answered = true, answered || run.Calls[i].Answer.Status == evidence.OK
	}
	if called && !answered {
		s.blame(s.primary, tool, offence{kind: unanswered})
	}
	s.forbid(func(e evidence.Effect) offence {
		switch {
		case e.File != nil:
			return fileOffence(e.File)
		case e.Program != nil:
			return offence{kind: ran, thing: e.Target()}
		}
		return offence{kind: contacted, place: e.Target()}
	})
	if !called && len(s.breaches) == 0 {
		return notCovered(tool+" was not called", "add an example call for "+tool+" to the declaration")
	}
	return s.concludeUnexercised(tool + " answered, and did nothing else")
}
