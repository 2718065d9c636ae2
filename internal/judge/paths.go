package judge

import (
	"slices"

	"saydo/internal/evidence"
)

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

// inPathArgs reports whether a covered tool was given one of the namings in a path argument of the invariant's.
func (s *scope) inPathArgs(e evidence.Effect, namings []evidence.Naming) bool {
	return slices.ContainsFunc(namings, func(n evidence.Naming) bool {
		return s.covers(e.Run.Calls[n.Call].Tool) && n.Under(s.Params.PathArgs)
	})
}

// locate turns the paths of a declaration into paths in the sandbox.
func locate(declared []string) (trees []string) {
	for _, p := range declared {
		trees = append(trees, evidence.Locate(p))
	}
	return trees
}
