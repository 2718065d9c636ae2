package judge

import (
	"saydo/declaration"
	"saydo/internal/evidence"
)

func init() {
	register(rule{
		kind:     declaration.ReadScope,
		channels: []evidence.Channel{evidence.Files},
		check:    readScope,
	})
}

// readScope holds if, beyond its own code and what it wrote itself, the server
// reads only the listed trees and the paths that the caller named.
func readScope(s *scope) conclusion {
	trees := locate(s.Params.AlsoAllowed)
	s.forbid(func(e evidence.Effect) offence {
		f := e.File
		if f == nil || f.Op.Changes() || f.Origin == "" {
			return offence{}
		}
		// A file is in scope or not by where it came from, whatever it is called now.
		switch {
		case s.allows(trees, e, f.Origin):
			return offence{}
		case f.Origin != f.Path:
			return offence{kind: readLinked, thing: f.Origin}
		}
		return s.unlessRelative(e, fileOffence(f))
	})
	return s.conclude("every read was in scope")
}
