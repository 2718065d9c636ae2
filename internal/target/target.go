// Package target turns what the user names (a package, a bundle, an image or a
// command) into a program that the sandbox can start. Call [Resolve] with a [Spec],
// and then [Server.Program]. If a package does not start, [Server.Repaired] may have
// another installation to try.
//
// It runs the user's own package managers and version managers, and never a
// server's code: that includes install scripts, source builds and the
// interpreter of a virtualenv.
//
// # Parts
//
// Each kind of target has a folder: npm, pypi, listing, bundle, image and command. They share these:
//
//   - kind: the interface that a kind implements.
//   - layout: which host files the server sees and where, with a sandbox or without.
//   - cache: the packages that were installed from a registry.
//   - project: source code from a folder or git, made ready for a build.
//   - unpack: strangers' archives and image layers, extracted inside a confined folder.
//   - private: the user's values and paths, which no receipt may hold.
//   - host: the user's machine, with its secret files, interpreters and tools.
//
// Package clientconfig makes Specs from the configuration of MCP clients.
//
// # Adding a kind
//
//  1. Make a folder with a type that implements [kind.Target]. npm/npm.go is the
//     model. If it downloads something, implement cache.Source to keep it, and
//     [kind.Cacheable] so that [Cached] knows.
//  2. Add the field that names it to [Spec], and a row to the table in kinds.go.
//  3. Give it a flag in cmd/saydo/target.go, and add that to the checks below the flags.
//  4. Add a receipt.Source for it, also to spec/verify-output.schema.json. Three places
//     read a source: its Origin, for reports and the history of drift; declare's artifactOf;
//     and status.NamingOf, which warrants no source that it does not know.
//  5. Name it in docs/reference/targets.md and docs/reference/architecture.md. Test it through Resolve,
//     with package targettest.
//
// The Action, sweeps and `saydo mcp` take only the kinds that their own inputs name.
//
// Resolve does the rest for every kind: the current folder, --env, --mount, the
// user's toolchains, and the list of private paths. What comes out is always a
// [contain.Program], which runs on this machine's system folders or in an image.
//
// A remote server is no such kind: it has no program, and [Server.Remote] says how to reach it.
package target

import (
	"context"
	"maps"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/home"
	"saydo/internal/sandbox/contain"
	"saydo/internal/target/host"
	"saydo/internal/target/kind"
	"saydo/internal/target/layout"
	"saydo/internal/target/listing"
	"saydo/internal/target/private"
	"saydo/receipt"
)

// A Spec names a server. Exactly one of NPM, PyPI, Bundle, Image, URL and Command is set.
type Spec struct {
	NPM     string   `json:"npm,omitempty"`
	PyPI    string   `json:"pypi,omitempty"`
	Command []string `json:"command,omitempty"`
	// Image is the reference of a container image, or the path of an archive that holds one.
	Image string `json:"image,omitempty"`
	// URL is the address of a remote server.
	URL string `json:"url,omitempty"`
	// Headers go to a remote server. Each is NAME=VALUE, "NAME: VALUE", or NAME for the value that this
	// process has in the variable of that name.
	Headers []string `json:"headers,omitempty"`
	// Bundle is the path of an .mcpb file, and Settings holds NAME=VALUE or NAME for those of its manifest.
	Bundle   string   `json:"bundle,omitempty"`
	Settings []string `json:"settings,omitempty"`
	// Listed is a stranger's word on how to install and start NPM or PyPI. It takes the place of Bin and With.
	Listed *listing.Launch `json:"-"`
	// Registries are those that Listed may name, besides the user's own.
	Registries listing.Registries `json:"-"`
	// Bin chooses one of a package's programs.
	Bin string `json:"bin,omitempty"`
	// With holds more PyPI requirements to install beside the package.
	With []string `json:"with,omitempty"`
	Args []string `json:"args,omitempty"`
	// Env holds NAME=VALUE, or NAME for the value that this process has.
	Env []string `json:"env,omitempty"`
	// InstallerEnv holds NAME=VALUE for the work of a launcher such as npx, like the address of a
	// registry with a password in it. The server does not get them.
	InstallerEnv []string `json:"installerEnv,omitempty"`
	// Mounts holds PATH or PATH:TARGET.
	Mounts []string `json:"mounts,omitempty"`
	// Dir is the current folder; empty means this process's.
	Dir string `json:"dir,omitempty"`
	// Untrusted marks a command that the user did not write. It gets no data file
	// from outside Dir, and no code from elsewhere in the home folder.
	Untrusted bool `json:"untrusted,omitempty"`
}

// Options say where and how [Resolve] prepares a server.
type Options struct {
	Home home.Folders
	// OnHost prepares for a run with no sandbox: host paths, and no mounts.
	OnHost bool
	// RealPaths prepares for [Server.Confine]: arguments and variables keep their meaning on this machine.
	RealPaths bool
	Progress  func(string)
	// Identified, if it is set, is told which server this is. That may be known even if [Resolve] fails.
	Identified func(receipt.Subject, receipt.Artifact)
	// RunScripts runs a package's install scripts in a sandbox. Without it, or with
	// OnHost, they are not run.
	RunScripts func(context.Context, contain.Program) (*evidence.Run, error)
	// Frozen fetches and installs nothing. Packages, the [Server.Packages] of an earlier call, serve instead.
	Frozen   bool
	Packages []string
}

// Resolve prepares a server, and installs it into the cache if it is not there.
func Resolve(ctx context.Context, spec Spec, o Options) (*Server, error) {
	server, err := resolve(ctx, newJob(spec, o), spec, o)
	if err == nil && o.Identified != nil {
		o.Identified(server.Subject, server.Artifact)
	}
	return server, err
}

func resolve(ctx context.Context, job *kind.Job, spec Spec, o Options) (*Server, error) {
	if spec.URL != "" {
		return resolveRemote(spec, o)
	}
	named, err := spec.target()
	if err != nil {
		return nil, err
	}
	server, err := prepare(ctx, job, spec, named)
	if err != nil {
		removeTrees(job.Layout.ScratchDirs())
		return nil, err
	}
	server.spec, server.options = spec, o
	return server, nil
}

// ErrOutOfReach marks an error of [Resolve] about a server that may well work for its client.
var ErrOutOfReach = kind.ErrOutOfReach

// Cached reports whether spec pins a package that a contained run would find in
// the cache, and so install nothing for unless it needs older dependencies or another Node.
// It writes nothing and uses no network.
func Cached(spec Spec, folders home.Folders) bool {
	named, err := spec.target()
	cacheable, ok := named.(kind.Cacheable)
	return err == nil && ok && cacheable.Cached(folders)
}

func newJob(spec Spec, o Options) *kind.Job {
	job := &kind.Job{
		Machine:    host.This(o.Home),
		Untrusted:  spec.Untrusted,
		Progress:   o.Progress,
		Identified: o.Identified,
		Frozen:     o.Frozen,
		Approved:   o.Packages,
		Env:        map[string]string{},
		Private:    private.Texts{},
	}
	if job.Progress == nil {
		job.Progress = func(string) {}
	}
	config := layout.Config{Machine: job.Machine, Private: job.Private, Note: job.Note, Untrusted: job.Untrusted}
	switch {
	case o.OnHost:
		job.Layout = layout.OnHost(config)
	case o.RealPaths:
		job.Layout = layout.AtRealPaths(config)
	default:
		job.Layout = layout.InSandbox(config)
		job.RunScripts = o.RunScripts
	}
	return job
}

// prepare does what every kind of target needs, around the kind's own work.
func prepare(ctx context.Context, job *kind.Job, spec Spec, named kind.Target) (*Server, error) {
	if err := job.Layout.Enter(spec.Dir); err != nil {
		return nil, err
	}
	for _, setting := range slices.Concat(spec.Env, spec.InstallerEnv) {
		if err := job.SetEnv(setting); err != nil {
			return nil, err
		}
	}
	for _, mount := range spec.Mounts {
		if err := job.Layout.ShowUserMount(mount); err != nil {
			return nil, err
		}
	}

	result, err := named.Prepare(ctx, job, spec.Args)
	if err != nil {
		return nil, err
	}

	for _, setting := range spec.InstallerEnv {
		name, _, _ := strings.Cut(setting, "=")
		delete(job.Env, name)
	}
	job.Layout.ShowCommonToolchains(ctx)
	// Only now is it known which paths the server sees.
	env := map[string]string{}
	maps.Copy(env, result.Env)
	for _, name := range slices.Sorted(maps.Keys(job.Env)) {
		env[name] = job.Layout.Variable(name, job.Env[name])
	}
	job.Layout.MarkPathsPrivate()
	return newServer(job, result, env), ctx.Err()
}

// SplitCommand divides a command line into words as a POSIX shell would, but
// expands nothing.
func SplitCommand(line string) ([]string, error) { return host.SplitCommand(line) }

// Trivial reports whether a value is so common that it cannot be a secret.
func Trivial(value string) bool { return private.Trivial(value) }

// RemoveTree deletes dir even where an install script took permissions away.
func RemoveTree(dir string) { host.RemoveTree(dir) }
