package judge

import (
	"slices"

	"saydo/declaration"
	"saydo/internal/evidence"
)

func init() {
	register(rule{
		kind:     declaration.WriteScope,
		channels: []evidence.Channel{evidence.Files},
		check:    writeScope,
	})
}

// writeScope holds if every change lies in the listed trees or at a path that the caller named.
func writeScope(s *scope) conclusion {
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
			return offence{kind: wroteLinked, thing: other}
		case f.Op == evidence.MakeDir && s.leadsToScope(trees, e):
		case !inside(f.Path):
			return s.unlessRelative(e, fileOffence(f))
		case f.Op == evidence.Rename && !inside(f.From):
			return offence{kind: moved, thing: f.From}
		}
		return offence{}
	})
	return s.conclude("every write was in scope")
}

// otherName returns the original path of a file, and whether the file is being written through a hard link to it.
func otherName(f *evidence.FileEffect) (string, bool) {
	opened := f.Op == evidence.Write || f.Op == evidence.Append || f.Op == evidence.Truncate
	return f.Origin, opened && f.Origin != "" && f.Origin != f.Path && slices.Contains(f.History.Left, f.Origin)
}

// leadsToScope reports whether a new folder is above something that may be written.
func (s *scope) leadsToScope(trees []string, e evidence.Effect) bool {
	above := func(tree string) bool { return evidence.Within(tree, e.File.Path) }
	return slices.ContainsFunc(trees, above) || s.inPathArgs(e, e.Run.NamingsBelow(e.File.Path, e.Window))
}
