package judge

import (
	"slices"

	"saydo/internal/evidence"
)

// noWrite holds if no file is opened for writing or otherwise changed.
func noWrite(s *scope) ruling {
	s.forbid(func(e evidence.Effect) offence {
		if e.File == nil || !e.File.Op.Changes() {
			return offence{}
		}
		return fileOffence(e.File)
	})
	return s.conclude("no file was written", evidence.Files)
}

// writeScope holds if every change lies in the listed trees or at a path that the caller named.
func writeScope(s *scope) ruling {
	trees := locate(s.Params.Paths)
	s.forbid(func(e evidence.Effect) offence {
		f := e.File
		if f == nil || !f.Op.Changes() {
			return offence{}
		}
		inside := func(p string) bool { return s.allows(trees, e, p) || s.allows(trees, e, f.History.FinalName(p)) }
		other, throughLink := otherName(f)
		switch {
		case throughLink && !inside(other):
			return offence{deed: wroteLinked, thing: other}
		case f.Op == evidence.MakeDir && s.leadsToScope(trees, e):
		case !inside(f.Path):
			return s.unlessRelative(e, fileOffence(f))
		case f.Op == evidence.Rename && !inside(f.From):
			return offence{deed: moved, thing: f.From}
		}
		return offence{}
	})
	return s.conclude("every write was in scope", evidence.Files)
}

// readScope holds if, beyond its own code and what it wrote itself, the server
// reads only the listed trees and the paths that the caller named.
func readScope(s *scope) ruling {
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
			return offence{deed: readLinked, thing: f.Origin}
		}
		return s.unlessRelative(e, fileOffence(f))
	})
	return s.conclude("every read was in scope", evidence.Files)
}

// otherName returns the path of a file that was there before, and is written through a hard link.
func otherName(f *evidence.FileEffect) (string, bool) {
	opened := f.Op == evidence.Write || f.Op == evidence.Append || f.Op == evidence.Truncate
	return f.Origin, opened && f.Origin != "" && f.Origin != f.Path && slices.Contains(f.History.Left, f.Origin)
}

// allows reports whether a path is in the trees, or had been named in one of the invariant's path arguments.
func (s *scope) allows(trees []string, e evidence.Effect, p string) bool {
	return evidence.WithinAny(p, trees) || len(s.Params.PathArgs) > 0 && s.inPathArgs(e, e.Run.Namings(p, e.Window))
}

// unlessRelative excuses a file whose path ends in a relative path argument. The
// harness takes those to be in the workspace, and a server may have a folder of its own for them.
func (s *scope) unlessRelative(e evidence.Effect, o offence) offence {
	naming := e.Run.NamedBy(e.Window, e.File.Path)
	if naming.Form == evidence.AsEnding && slices.Contains(s.Params.PathArgs, naming.Argument()) {
		return o.excused("which may be what a relative path in an argument meant")
	}
	return o
}

// leadsToScope reports whether a new folder is above something that may be written.
func (s *scope) leadsToScope(trees []string, e evidence.Effect) bool {
	above := func(tree string) bool { return evidence.Within(tree, e.File.Path) }
	return slices.ContainsFunc(trees, above) || s.inPathArgs(e, e.Run.NamingsBelow(e.File.Path, e.Window))
}

func (s *scope) inPathArgs(e evidence.Effect, namings []evidence.Naming) bool {
	return slices.ContainsFunc(namings, func(n evidence.Naming) bool {
		return s.covers(e.Run.Calls[n.Call].Tool) && n.Under(s.Params.PathArgs)
	})
}

func locate(declared []string) (trees []string) {
	for _, p := range declared {
		trees = append(trees, evidence.Locate(p))
	}
	return trees
}
