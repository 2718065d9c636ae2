package target

import (
	"slices"
	"strings"

	"saydo/internal/credential"
	"saydo/internal/evidence"
	"saydo/internal/problem"
	"saydo/internal/sandbox/contain"
	"saydo/internal/target/host"
	"saydo/internal/target/kind"
	"saydo/internal/target/layout"
	"saydo/internal/target/remote"
	"saydo/receipt"
)

// A Server is a target that is ready to start.
type Server struct {
	// Subject is empty for a plain command.
	Subject  receipt.Subject
	Artifact receipt.Artifact
	// Remote is set for a remote server, which has no program. Its Subject has only a PURL.
	Remote *remote.Server
	// Bins names a package's programs, the likeliest first.
	Bins []string
	Docs []Doc
	// Install is what the install scripts did, or nil if none ran.
	Install *evidence.Run
	// Build is what the build of a folder or a checkout did, or nil if there was none.
	Build *evidence.Run
	// HeldBack holds bounds such as "name<2" on dependencies whose newest
	// versions keep the package from starting.
	HeldBack []string
	// Omitted says what code of a command's its digest is known to leave out, if any. LeavesOut reports
	// whether a path in the evidence is of such code; it is nil where the digest is of a whole archive.
	Omitted   string
	LeavesOut func(at string) bool
	// UserEnv holds the variables that the user or a bundle's manifest gave, as the server gets them.
	UserEnv map[string]string
	// Sensitive holds values that are credentials, whatever the server gets them as.
	Sensitive []credential.Setting
	// Own holds the arguments and values of variables that the publisher chose. See [Server.IsOwn].
	Own []string
	// Needs names the variables that the publisher says a user must give.
	Needs []string
	// Private maps text that must never be published to a label to show instead.
	Private map[string]string
	// Code holds the host's files and folders that the server reads as its own code.
	Code []CodeTree
	// Packages holds the folders of the cache entries that it runs from.
	Packages []string
	// Notes tell the user where the run differs from what they named. They may
	// hold host paths, and have already gone to Options.Progress.
	Notes []string

	// base lacks only the first words of Argv, which starts holds for each bin.
	base    contain.Program
	starts  map[string][]string
	scratch []string
	moves   []layout.Move
	locate  func(string) string
	// job is set if it was prepared at its real paths.
	job *kind.Job

	// spec and options are what it was resolved from.
	spec    Spec
	options Options
	repair  kind.RepairFunc
	// confirm is set if it comes from [Server.Repaired].
	confirm func(started bool, log string) bool
}

// A Doc is text in which a server explains how to run it.
type Doc = kind.Doc

func newServer(job *kind.Job, result *kind.Result, env map[string]string) *Server {
	base := job.Layout.Program(result.Args, env)
	if result.LeavesOut != nil {
		base.Own = job.Layout.OwnFolders()
	}
	result.Artifact.Built = result.Build != nil
	s := &Server{
		Subject:   result.Subject,
		Artifact:  result.Artifact,
		Bins:      result.Bins,
		Docs:      result.Docs,
		Install:   result.Install,
		Build:     result.Build,
		HeldBack:  result.HeldBack,
		Omitted:   result.Omitted,
		LeavesOut: result.LeavesOut,
		UserEnv:   env,
		Sensitive: result.Sensitive,
		Own:       result.Own,
		Needs:     result.Needs,
		Private:   job.Private,
		Code:      append(codeTrees(job.Layout.HostCode(), result.Subject), namedTrees(result)...),
		Packages:  job.Obtained,
		Notes:     job.Notes,
		base:      base,
		starts:    result.Starts,
		scratch:   job.Layout.ScratchDirs(),
		moves:     job.Layout.Moves(),
		locate:    result.Locate,
		repair:    result.Repair,
	}
	if job.Layout.HasRealPaths() {
		s.job = job
		for bin, words := range s.starts {
			s.starts[bin] = job.Layout.RealWords(words)
		}
	}
	return s
}

// Program returns what to start for one of Bins, or for the likeliest if bin is
// empty. The caller may change the result.
func (s *Server) Program(bin string) (contain.Program, error) {
	if bin == "" && len(s.Bins) > 0 {
		bin = s.Bins[0]
	}
	start, ok := s.starts[bin]
	if !ok {
		// A launcher or --bin may have chosen another of the package's programs.
		return contain.Program{}, problem.Inputf("the plan is for the program %q, which this target does not start", bin).
			WithHint("verify the package with that as --bin, or use a declaration of the program that it starts")
	}
	p := s.base
	p.Argv = slices.Concat(start, p.Argv)
	p.Env = slices.Clone(p.Env)
	p.Mounts = slices.Clone(p.Mounts)
	p.Code = slices.Clone(p.Code)
	return p, nil
}

// IsOwn reports whether the publisher chose the value of a variable or an argument. It then counts as
// part of the code: a host in it is none that the user chose, and a report need not hide it.
func (s *Server) IsOwn(value string) bool {
	holds := func(own string) bool { return own == value || strings.HasSuffix(own, "="+value) }
	return slices.ContainsFunc(s.Own, holds)
}

// Moves returns the host paths that the server knows by another name.
func (s *Server) Moves() []layout.Move { return s.moves }

// Close removes what was made for this Server alone: the copy of a package that
// runs with no sandbox, or a compiled Go program.
func (s *Server) Close() { removeTrees(s.scratch) }

func removeTrees(dirs []string) {
	for _, dir := range dirs {
		host.RemoveTree(dir)
	}
}
