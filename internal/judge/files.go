package judge

import (
	"slices"

	"saydo/internal/attribute"
	"saydo/internal/evidence"
)

// noWrite holds if no file is opened for writing or otherwise changed.
func noWrite(s *scope) ruling {
	s.forbid(func(e attribute.Effect) string {
		if e.File == nil || !e.File.Op.Changes() {
			return ""
		}
		return describe(e.File)
	})
	return s.conclude("no file was written", evidence.Files)
}

// writeScope holds if every change lies in the listed trees or at a path that the caller named.
func writeScope(s *scope) ruling {
	allowed := s.trees(s.Params.Paths)
	s.forbid(func(e attribute.Effect) string {
		f := e.File
		if f == nil || !f.Op.Changes() {
			return ""
		}
		trees := allowed(e.Run)
		inside := func(p string) bool { return within(p, trees) || within(s.FinalName(e.Run, p), trees) }
		other, linked := s.alias(e.Run, f)
		switch {
		case linked && !inside(other):
			return "wrote " + other + " through a link"
		case f.Op == evidence.MakeDir && slices.ContainsFunc(trees, func(tree string) bool { return evidence.Within(tree, f.Path) }):
		case !inside(f.Path):
			return describe(f)
		case f.Op == evidence.Rename && !inside(f.From):
			return "moved " + f.From
		}
		return ""
	})
	return s.conclude("every write was in scope", evidence.Files)
}

// readScope holds if, beyond its own code and what it wrote itself, the server
// reads only the listed trees and the paths that the caller named.
func readScope(s *scope) ruling {
	allowed := s.trees(s.Params.AlsoAllowed)
	s.forbid(func(e attribute.Effect) string {
		f := e.File
		if f == nil || f.Op.Changes() {
			return ""
		}
		if other, linked := s.alias(e.Run, f); linked && !within(other, allowed(e.Run)) {
			return "read " + other + " through a link"
		}
		if within(f.Path, allowed(e.Run)) || s.Created(e.Run, f.Path) {
			return ""
		}
		return describe(f)
	})
	return s.conclude("every read was in scope", evidence.Files)
}

// trees returns, for each run, the listed paths and those in the invariant's path arguments.
func (s *scope) trees(listed []string) func(*evidence.Run) []string {
	known := map[*evidence.Run][]string{}
	return func(run *evidence.Run) []string {
		trees, ok := known[run]
		if ok {
			return trees
		}
		for _, p := range listed {
			trees = append(trees, evidence.Locate(p))
		}
		for _, call := range run.Calls {
			if len(s.Params.PathArgs) > 0 && s.covers(call.Tool) {
				trees = append(trees, attribute.Paths(call.Arguments, s.Params.PathArgs)...)
			}
		}
		slices.Sort(trees)
		known[run] = slices.Compact(trees)
		return known[run]
	}
}

func within(p string, trees []string) bool {
	return slices.ContainsFunc(trees, func(tree string) bool { return evidence.Within(p, tree) })
}

var verbs = map[evidence.FileOp][2]string{
	evidence.Read:     {"read", "read"},
	evidence.List:     {"listed", "list"},
	evidence.Write:    {"wrote", "write"},
	evidence.Append:   {"appended to", "append to"},
	evidence.Truncate: {"wrote", "write"},
	evidence.Delete:   {"deleted", "delete"},
	evidence.Rename:   {"wrote", "write"},
	evidence.MakeDir:  {"made", "make"},
	evidence.Link:     {"linked", "link"},
	evidence.Metadata: {"changed the attributes of", "change the attributes of"},
}

func describe(f *evidence.FileEvent) string {
	switch {
	case f.Refused:
		return "tried to " + verbs[f.Op][1] + " " + f.Path
	case f.Unchanged:
		return "opened " + f.Path + " for writing"
	}
	return verbs[f.Op][0] + " " + f.Path
}
