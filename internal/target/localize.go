package target

import (
	"os"
	"path"
	"path/filepath"
	"slices"

	"saydo/declaration"
	"saydo/internal/evidence"
)

// Localize returns a declaration's invariants, each path of this machine in their
// scopes joined by where the server finds it. Without that, a server that is told
// to keep its files in a folder would be blamed for using that folder's stand-in.
func (s *Server) Localize(invariants []declaration.Invariant) []declaration.Invariant {
	widen := func(paths []string) []string {
		all := slices.Clone(paths)
		for _, p := range paths {
			all = appendNew(all, s.places(p)...)
		}
		return all
	}
	invariants = slices.Clone(invariants)
	for i := range invariants {
		params := &invariants[i].Params
		params.Paths, params.AlsoAllowed = widen(params.Paths), widen(params.AlsoAllowed)
	}
	return invariants
}

func (s *Server) places(hostPath string) []string {
	if !filepath.IsAbs(hostPath) {
		return nil
	}
	hostPath = realPath(filepath.Clean(hostPath))
	var places []string
	for _, m := range s.moved {
		switch {
		case within(m.from, hostPath):
			places = appendNew(places, path.Join(m.to, below(m.from, hostPath)))
		case m.given && within(hostPath, m.from):
			places = appendNew(places, m.to)
		}
	}
	return places
}

// A move is a host path that the server knows by another name.
type move struct {
	from, to string
	// given says that the user passed it to the server, in an argument or a variable.
	given bool
}

// noteMoves records the mounts that are not at their own paths.
func (r *resolver) noteMoves() {
	if r.OnHost {
		// Evidence calls the folder that a command runs in the workspace.
		if r.layout.dir != "" {
			r.server.moved = []move{{from: r.layout.dir, to: evidence.Workspace}}
		}
		return
	}
	for _, m := range r.layout.mounts {
		if m.Source != m.Target && !Trivial(m.Source) {
			r.server.moved = append(r.server.moved, move{from: m.Source, to: m.Target})
		}
	}
}

// given records that the server gets at in place of a host path, and returns at.
func (r *resolver) given(hostPath, at string) string {
	r.server.moved = append(r.server.moved, move{from: realPath(hostPath), to: at, given: true})
	return at
}

// variable returns the value of one of the user's variables as the server gets it.
func (r *resolver) variable(name, value string) string {
	if r.OnHost || !filepath.IsAbs(value) || len(filepath.SplitList(value)) > 1 {
		return r.layout.rewrite(value)
	}
	named := filepath.Clean(value)
	if _, seen := r.layout.inside(realPath(named)); seen {
		return r.given(named, r.layout.rewrite(value))
	}
	if r.meansSandboxPath(named) {
		return value
	}
	if isFile(named) || isDir(named) && !isEmpty(named) {
		r.noteHidden(value)
	}
	if at := r.makeRoom(named, "<$"+name+">"); at != named {
		return r.given(named, at)
	}
	return value
}

// makeRoom returns where the server can keep what the user would have it keep
// at a host path that it does not see, and makes its folder, empty.
// Whatever lay in the home folder lies in the sandbox's.
func (r *resolver) makeRoom(named, label string) string {
	r.keepPath(named, label)
	if r.host.secret(named) {
		// At that place in the sandbox's home lies a decoy, which nobody asked the server to use.
		return named
	}
	at := named
	if i := slices.IndexFunc(r.host.homes, func(home string) bool { return home != "/" && within(home, named) }); i >= 0 {
		at = path.Join(evidence.Home, below(r.host.homes[i], named))
		if at != evidence.Home {
			r.server.Private[at] = label // It repeats the end of the host's path.
		}
	}
	folder := at
	if !isDir(named) {
		folder = path.Dir(at)
	}
	supplied := slices.Concat(systemDirs, []string{"/etc", "/dev", "/proc", "/sys", "/run", "/nix"})
	covers := within(folder, evidence.Home) || within(folder, evidence.PackageDir) || within(folder, "/var/tmp")
	if !covers && !withinAny(supplied, folder) {
		r.layout.folders = appendNew(r.layout.folders, folder)
	}
	return at
}

func isEmpty(dir string) bool {
	f, err := os.Open(dir)
	if err != nil {
		return true
	}
	defer f.Close()
	names, _ := f.Readdirnames(1)
	return len(names) == 0
}
