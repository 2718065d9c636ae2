package layout

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/sandbox/contain"
	"saydo/internal/target/host"
)

// This file turns the host paths in arguments and variables into sandbox paths.
// docs/reference/commands.md has the rules as a table.

func (s sandboxPaths) argument(arg pathArgument, showFiles bool) string {
	looksLikePath := arg.absolute || strings.Contains(arg.word, "/") || arg.word == ".."
	if !looksLikePath && !host.IsFile(arg.source) {
		// A subcommand stays one, even beside a folder of the same name.
		return arg.word
	}
	switch at, seen := s.locate(arg.source); {
	case seen:
		return s.seenArgument(arg, at)
	case arg.absolute && s.meansSandboxPath(arg.named), !arg.absolute && !arg.exists:
		return arg.word
	case host.IsDir(arg.source):
		return s.unseenFolder(arg, showFiles)
	case !arg.exists:
		return s.missingFile(arg)
	}
	return s.unseenFile(arg, showFiles)
}

// seenArgument translates a path that lies in a mount or a system folder.
func (s sandboxPaths) seenArgument(arg pathArgument, at string) string {
	if host.IsSystem(arg.named) && host.IsSystem(at) {
		return arg.word
	}
	hasOwnMount := slices.ContainsFunc(s.l.mounts, func(m contain.Mount) bool { return m.Source == arg.source })
	if arg.exists && !hasOwnMount && s.l.machine.IsSecret(arg.source) {
		s.l.NoteHidden(arg.word)
	}
	if !arg.absolute && at == path.Join(evidence.Workspace, arg.word) {
		return arg.word
	}
	return s.substitute(arg.named, at)
}

func (s sandboxPaths) unseenFolder(arg pathArgument, showFiles bool) string {
	if arg.absolute && showFiles && host.IsEmpty(arg.source) && !s.l.machine.IsSecret(arg.source) {
		// Nothing of the user's is in it, so the server can have one just like it.
		return s.substitute(arg.named, s.makeEmptyFolder(arg.named, "<path>"))
	}
	s.l.config.Private.AddPath(arg.named, "<path>")
	const note = "the server gets the workspace in place of %s; add --mount %s to show it that folder"
	s.l.config.Note(fmt.Sprintf(note, arg.word, arg.word))
	return s.substitute(arg.named, evidence.Workspace)
}

func (s sandboxPaths) missingFile(arg pathArgument) string {
	s.l.config.Private.AddPath(arg.named, "<path>")
	if host.Within(arg.source, s.l.dir) || s.l.machine.IsSecret(arg.named) {
		return s.substitute(arg.named, path.Join(evidence.Workspace, filepath.Base(arg.named)))
	}
	return s.substitute(arg.named, s.makeEmptyFolder(arg.named, "<path>"))
}

func (s sandboxPaths) unseenFile(arg pathArgument, showFiles bool) string {
	l, name := s.l, filepath.Base(arg.named)
	l.config.Private.AddPath(arg.named, "<path>")
	if !showFiles || !s.mayShow(arg) {
		l.NoteHidden(arg.word)
		if !arg.absolute && host.Within(arg.named, l.dir) {
			return arg.word
		}
		return s.substitute(arg.named, path.Join(evidence.Workspace, name))
	}
	at := path.Join("/mnt", strconv.Itoa(len(l.mounts)), name)
	if host.Within(arg.source, l.dir) {
		at = path.Join(evidence.Workspace, host.Relative(arg.source, l.dir))
	}
	l.mount(contain.Mount{Source: arg.source, Target: at, Mode: contain.Throwaway})
	return s.substitute(arg.named, at)
}

// mayShow reports whether the server may have a file because an argument names it.
func (s sandboxPaths) mayShow(arg pathArgument) bool {
	l := s.l
	inFolder := host.Within(arg.source, l.dir)
	switch {
	case !host.IsFile(arg.source), l.machine.IsSecret(arg.source), l.machine.IsSecret(arg.named):
		return false
	case !inFolder && host.Within(arg.named, l.dir):
		// A link in the current folder must not fetch a file from outside it.
		return false
	case l.config.Untrusted:
		return inFolder && !l.machine.IsBroad(l.dir)
	}
	return true
}

func (s sandboxPaths) variable(name, value string) string {
	if !filepath.IsAbs(value) || len(filepath.SplitList(value)) > 1 {
		return s.translateList(value)
	}
	named := filepath.Clean(value)
	if s.l.Sees(host.RealPath(named)) {
		return s.substitute(named, s.translateList(value))
	}
	if s.meansSandboxPath(named) {
		return value
	}
	if host.IsFile(named) || host.IsDir(named) && !host.IsEmpty(named) {
		s.l.NoteHidden(value)
	}
	if at := s.makeEmptyFolder(named, "<$"+name+">"); at != named {
		return s.substitute(named, at)
	}
	return value
}

// translateList translates a value that is a host path, or a list of them, as far
// as the server sees them.
func (s sandboxPaths) translateList(value string) string {
	parts := filepath.SplitList(value)
	for i, part := range parts {
		if !filepath.IsAbs(part) || host.IsSystem(part) {
			continue
		}
		if at, seen := s.locate(host.RealPath(filepath.Clean(part))); seen {
			parts[i] = at
		}
	}
	return strings.Join(parts, string(os.PathListSeparator))
}

// substitute records that the server gets at in place of a host path, and returns at.
func (s sandboxPaths) substitute(hostPath, at string) string {
	s.l.given = append(s.l.given, Move{From: host.RealPath(hostPath), To: at, Given: true})
	return at
}

// sandboxTrees hold paths that the user can only have meant as the sandbox's.
var sandboxTrees = []string{"/dev", "/proc", evidence.Workspace, evidence.Home, evidence.PackageDir}

// meansSandboxPath reports whether an absolute path that no mount translates is
// better left for the sandbox to interpret.
func (s sandboxPaths) meansSandboxPath(named string) bool {
	switch {
	case slices.ContainsFunc(s.l.mounts, func(m contain.Mount) bool { return host.Within(named, m.Target) }):
		return true
	case s.l.machine.InHome(named):
		return false
	case host.WithinAny(named, sandboxTrees):
		return true
	}
	// If only / or /tmp exists of it, it is no path of this machine in particular.
	for dir := range host.Upward(named) {
		if _, err := os.Stat(dir); err == nil {
			return dir == "/" || dir == evidence.TempDir
		}
	}
	return true
}

// suppliedTrees are filled by the sandbox, so no folder is made in them.
var suppliedTrees = slices.Concat(host.SystemDirs, []string{"/etc", "/dev", "/proc", "/sys", "/run", "/nix"})

// makeEmptyFolder serves a host path that the server is told to use, but does not
// see. It returns the sandbox path to use instead, and has the folder for it made,
// empty. That is the same path, except that the user's home folder becomes the sandbox's.
func (s sandboxPaths) makeEmptyFolder(named, label string) string {
	l := s.l
	l.config.Private.AddPath(named, label)
	if l.machine.IsSecret(named) {
		// At that place in the sandbox's home lies a decoy, which nobody asked the server to use.
		return named
	}
	at := s.inSandboxHome(named, label)
	folder := at
	if !host.IsDir(named) {
		folder = path.Dir(at)
	}
	for _, needed := range []string{evidence.Home, evidence.PackageDir, "/var/tmp"} {
		if host.Within(needed, folder) {
			return at // An empty folder there would cover it.
		}
	}
	if !host.WithinAny(folder, suppliedTrees) {
		l.emptyDirs = host.AppendNew(l.emptyDirs, folder)
	}
	return at
}

// inSandboxHome moves a path in the user's home folder to the sandbox's, and returns any other as it is.
func (s sandboxPaths) inSandboxHome(named, label string) string {
	for _, home := range s.l.machine.Homes {
		if home == "/" || !host.Within(named, home) {
			continue
		}
		at := path.Join(evidence.Home, host.Relative(named, home))
		if at != evidence.Home {
			s.l.config.Private[at] = label // It repeats the end of the host's path.
		}
		return at
	}
	return named
}
