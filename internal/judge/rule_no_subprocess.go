package judge

import (
	"saydo/declaration"
	"saydo/internal/evidence"
)

func init() {
	register(rule{
		kind:     declaration.NoSubprocess,
		channels: []evidence.Channel{evidence.Programs},
		check:    noSubprocess,
	})
}

// noSubprocess holds if no child process is started.
func noSubprocess(s *scope) conclusion {
	s.forbid(func(e evidence.Effect) offence {
		switch {
		case e.Program == nil:
			return offence{}
		case e.Program.Forked:
			return offence{kind: forked}
		}
		return offence{kind: ran, thing: e.Target()}
	})
	return s.conclude("no program was started")
}
