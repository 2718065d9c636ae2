package judge

import (
	"saydo/declaration"
	"saydo/internal/evidence"
)

func init() {
	register(rule{
		kind:     declaration.NoWrite,
		channels: []evidence.Channel{evidence.Files},
		check:    noWrite,
	})
}

// noWrite holds if no file is opened for writing or otherwise changed.
func noWrite(s *scope) conclusion {
	s.forbid(func(e evidence.Effect) offence {
		if e.File == nil || !e.File.Op.Changes() {
			return offence{}
		}
		return fileOffence(e.File)
	})
	return s.conclude("no file was written")
}
