// Package target turns what the user names (an npm package, a PyPI package or a
// command) into a program that the sandbox can start.
//
// It runs the user's own package managers and version managers, and never a
// server's code: that includes install scripts, source builds and the
// interpreter of a virtualenv.
package target

import (
	"context"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/home"
	"saydo/internal/problem"
	"saydo/internal/sandbox/contain"
	"saydo/receipt"
)

// A Spec names a server. Exactly one of NPM, PyPI and Command is set.
type Spec struct {
	NPM     string   `json:"npm,omitempty"`
	PyPI    string   `json:"pypi,omitempty"`
	Command []string `json:"command,omitempty"`
	// Bin chooses one of a package's programs.
	Bin string `json:"bin,omitempty"`
	// With holds more PyPI requirements to install beside the package.
	With []string `json:"with,omitempty"`
	Args []string `json:"args,omitempty"`
	// Env holds NAME=VALUE, or NAME for the value that this process has.
	Env []string `json:"env,omitempty"`
	// Mounts holds PATH or PATH:TARGET.
	Mounts []string `json:"mounts,omitempty"`
	// Dir is the current folder; empty means this process's.
	Dir string `json:"dir,omitempty"`
	// Untrusted marks a command that the user did not write. It gets no data file
	// from outside Dir, and no code from elsewhere in the home folder.
	Untrusted bool `json:"untrusted,omitempty"`
}

// Options are the circumstances of a [Resolve].
type Options struct {
	Home home.Folders
	// OnHost prepares for a run with no sandbox: host paths, and no mounts.
	OnHost   bool
	Progress func(string)
	// RunScripts runs a package's install scripts in a sandbox. Without it they
	// are not run.
	RunScripts func(context.Context, contain.Program) (*evidence.Run, error)
}

// A Server is a target that is ready to start.
type Server struct {
	// Subject is empty for a plain command.
	Subject  receipt.Subject
	Artifact receipt.Artifact
	// Bins names a package's programs, the likeliest first.
	Bins []string
	Docs []Doc
	// Install is what the install scripts did, or nil if none ran.
	Install *evidence.Run
	// HeldBack holds bounds such as "name<2" on dependencies whose newest
	// versions keep the package from starting.
	HeldBack []string
	// UserEnv holds the variables that the user gave, as the server gets them.
	UserEnv map[string]string
	// Private maps text that must never be published to a label to show instead.
	Private map[string]string
	// Code holds the host's files and folders that the server reads as its own code.
	Code []CodeTree
	// Notes tell the user where the run differs from what they named. They may
	// hold host paths, and have already gone to Options.Progress.
	Notes []string

	// base lacks only the start of Argv, which starts holds for each bin.
	base    contain.Program
	starts  map[string][]string
	scratch []string
	moved   []move
}

// A Doc is text in which a server explains how to run it.
type Doc struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Program returns what to start for one of Bins, or for the likeliest if bin is
// empty. The caller may change the result.
func (s *Server) Program(bin string) (contain.Program, error) {
	if bin == "" && len(s.Bins) > 0 {
		bin = s.Bins[0]
	}
	start, ok := s.starts[bin]
	if !ok {
		return contain.Program{}, noSuchBin(s.Subject.Name, bin, s.Bins)
	}
	p := s.base
	p.Argv = slices.Concat(start, p.Argv)
	p.Env, p.Mounts, p.Code = slices.Clone(p.Env), slices.Clone(p.Mounts), slices.Clone(p.Code)
	return p, nil
}

// Close removes what was made for this Server alone: the copy of a package that
// runs with no sandbox, or a compiled Go program.
func (s *Server) Close() {
	for _, dir := range s.scratch {
		RemoveTree(dir)
	}
}

func noSuchBin(name, bin string, bins []string) error {
	return problem.Inputf("%s has no program named %q", name, bin).
		WithHint("its programs are: %s", strings.Join(bins, ", "))
}

// A resolver holds the state of one call of [Resolve].
type resolver struct {
	Options
	spec   Spec
	host   host
	layout layout
	server *Server
	// search holds folders that a launcher puts ahead of the user's PATH.
	search []string
	// pythonPath holds the host folders that Python searches beside the script's own.
	pythonPath []string
	// entered says that spec.Dir is resolved, so only a launcher changes it.
	entered bool
}

// Resolve prepares a server, and installs it into the cache if it is not there.
func Resolve(ctx context.Context, spec Spec, o Options) (*Server, error) {
	if err := spec.check(); err != nil {
		return nil, err
	}
	if o.Progress == nil {
		o.Progress = func(string) {}
	}
	r := &resolver{Options: o, spec: spec, host: thisHost(o.Home), layout: layout{onHost: o.OnHost}}
	r.server = &Server{UserEnv: map[string]string{}, Private: map[string]string{}, starts: map[string][]string{}}
	if err := r.resolve(ctx); err != nil {
		r.server.Close()
		return nil, err
	}
	return r.server, nil
}

func (s Spec) check() error {
	named := 0
	for _, set := range []bool{s.NPM != "", s.PyPI != "", len(s.Command) > 0} {
		if set {
			named++
		}
	}
	const hint = `give one of --npm PKG, --pypi PKG, --command "STRING" or -- PROGRAM ARGS...`
	switch {
	case named == 0:
		return problem.Inputf("no server was named").WithHint(hint)
	case named > 1:
		return problem.Inputf("more than one server was named").WithHint(hint)
	}
	return nil
}

func (r *resolver) resolve(ctx context.Context) error {
	if err := r.enter(r.spec.Dir); err != nil {
		return err
	}
	if err := r.readEnv(r.spec.Env); err != nil {
		return err
	}
	if err := r.mountNamed(); err != nil {
		return err
	}
	call, err := r.unwrap(ctx)
	if err != nil {
		return err
	}
	r.keepArgsPrivate(call.args, r.spec.Args)
	call.args = slices.Concat(call.args, r.spec.Args)
	if call.program != "" {
		err = r.command(ctx, call)
	} else {
		err = r.pkg(ctx, call)
	}
	if err != nil {
		return err
	}
	r.addToolchains(ctx)
	for _, name := range slices.Sorted(maps.Keys(r.server.UserEnv)) {
		r.server.UserEnv[name] = r.variable(name, r.server.UserEnv[name])
	}
	r.server.base = r.layout.program(r.server.base.Argv, r.server.UserEnv)
	r.server.Code = r.codeTrees()
	r.keepPathsPrivate()
	r.noteMoves()
	return ctx.Err()
}

// enter makes dir the current folder of the command.
func (r *resolver) enter(dir string) error {
	abs, err := filepath.Abs(dir)
	if err == nil {
		r.keepPath(abs, "<folder>")
		abs, err = filepath.EvalSymlinks(abs)
	}
	if err != nil || !isDir(abs) {
		return problem.Inputf("the folder %s does not exist", dir).WithHint("start the server from a folder that does")
	}
	if r.spec.Untrusted && r.entered && !within(r.spec.Dir, abs) {
		return notGranted(dir)
	}
	r.keepPath(abs, "<folder>")
	r.spec.Dir, r.entered = abs, true
	return nil
}

func (r *resolver) readEnv(settings []string) error {
	for _, setting := range settings {
		name, value, given := strings.Cut(setting, "=")
		if name == "" || strings.ContainsAny(name, " \t\r\n\x00") {
			// The text is not repeated, since it may be a misplaced secret.
			return problem.Inputf("--env needs a variable's name").WithHint("write --env NAME or --env NAME=VALUE")
		}
		if !given {
			if value, given = os.LookupEnv(name); !given {
				return problem.Inputf("--env %s: that variable is not set", name).
					WithHint("export it, or write --env %s=VALUE", name)
			}
		}
		r.server.UserEnv[name] = value
		r.keepValue(name, value, "<$"+name+">")
	}
	return nil
}

func notGranted(path string) error {
	return problem.Inputf("a command from a project's config cannot be given %s, which is outside that project", path).
		WithHint("if you trust the command, give it to `saydo verify` yourself")
}

// granted returns an error if an untrusted command names code of the user's
// other projects.
func (r *resolver) granted(file string) error {
	file = realPath(file)
	inProject := within(r.spec.Dir, file) && !r.host.personal(r.spec.Dir)
	if !r.spec.Untrusted || inProject || !withinAny(r.host.homes, file) || len(r.toolchainTrees(file)) > 0 {
		return nil
	}
	if onPath, err := exec.LookPath(filepath.Base(file)); err == nil && realPath(onPath) == file {
		return nil
	}
	return notGranted(file)
}

func (r *resolver) note(text string) {
	if !slices.Contains(r.server.Notes, text) {
		r.server.Notes = append(r.server.Notes, text)
		r.Progress(text)
	}
}
