// Package npm is the kind of target that names an npm package: in a registry, or as a
// tarball, a project folder or a git address. Start at [Package.Prepare].
//
// The user's own npm installs the package, so that their mirror and login apply,
// but it is not allowed to start any program. Install scripts run afterwards, in the
// sandbox. A folder or a checkout first becomes a tarball there (origin.go, build.go).
//
// For a command such as `npx acme`, a [Launcher] says what that would have run.
package npm

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"saydo/internal/home"
	"saydo/internal/problem"
	"saydo/internal/safetext"
	"saydo/internal/target/cache"
	"saydo/internal/target/host"
	"saydo/internal/target/kind"
	"saydo/receipt"
)

// A Package is an npm package as the user named it.
type Package struct {
	// Name may end in @ and a version, range or tag. It may also be a path or an address.
	Name string
	// Bin chooses one of its programs, if it is not "".
	Bin string

	// Launcher, if there is one, would have installed it with Settings, beside the packages in With.
	Launcher Launcher
	Settings Settings
	With     []string

	// from and entry are set by [Package.Obtained].
	from  *source
	entry *cache.Entry
}

// Cached implements [kind.Cacheable].
func (p Package) Cached(folders home.Folders) bool {
	s, err := parse(p.Name)
	return err == nil && cache.Has(folders, s)
}

// alias begins text such as name@npm:other, which installs other.
var alias = regexp.MustCompile(`^((@[\w.-]+/)?\w[\w.-]*@)?npm:`)

func (p Package) source(job *kind.Job) (*source, error) {
	o, err := p.origin(job)
	if err != nil {
		return nil, err
	}
	s := &source{origin: o}
	if o == nil {
		if p.Launcher == "" {
			job.NoteNamesake(p.Name, "package.json")
		}
		s, err = parse(alias.ReplaceAllString(p.Name, ""))
		if err != nil {
			return nil, err
		}
	}
	if len(p.With) > 0 && (o != nil || slices.ContainsFunc(p.With, func(name string) bool { return !IsName(name) })) {
		return nil, kind.OutOfReachf("the command installs several packages, and not all are from a registry").
			WithHint("install them in a project, and name the server's command there")
	}
	s.with, s.settings = p.With, maps.Clone(p.Settings)
	delete(s.settings, "prefix")
	// Given only a name, npx passes over a latest release that is deprecated or needs another Node.
	if s.wanted == "" && p.Launcher != NPX && p.Settings["tag"] == "" {
		s.wanted = "latest"
	}
	return s, nil
}

// Obtained returns the package once it is in the cache, and the names of its own programs.
func (p Package) Obtained(ctx context.Context, job *kind.Job) (Package, []string, error) {
	if p.entry != nil {
		return p, p.entry.Own, nil
	}
	s, err := p.source(job)
	if err != nil {
		return p, nil, err
	}
	if s.origin != nil && !job.Frozen {
		s.origin.launcher = p.Launcher
		s.origin.work, err = job.Machine.NewScratchDir()
		if err != nil {
			return p, nil, err
		}
		defer host.RemoveTree(s.origin.work)
		if err := s.acquire(ctx, job); err != nil {
			return p, nil, err
		}
	}
	p.from = s
	p.entry, err = cache.Obtain(ctx, job, s)
	if err != nil {
		isUsual := s.origin == nil && len(s.settings.registries()) == 0
		if named, unnamed := s.subject(s.Pinned()); unnamed == nil && isUsual {
			job.Missed(named, receipt.NPM)
		}
		return p, nil, err
	}
	return p, p.entry.Own, nil
}

// Links reports whether a package from [Package.Obtained], or one that came with it, has a program.
func (p Package) Links(bin string) bool {
	return path.Base(bin) == bin && host.IsFile(filepath.Join(p.entry.Tree(), binDir, bin))
}

// Prepare implements [kind.Target].
func (p Package) Prepare(ctx context.Context, job *kind.Job, args []string) (*kind.Result, error) {
	job.MarkArguments(nil, args)
	p, _, err := p.Obtained(ctx, job)
	if err != nil {
		return nil, err
	}
	result, err := p.entry.Describe(p.Bin)
	if err != nil {
		return nil, err
	}
	result.Bins, err = p.programs(job, p.entry)
	if err != nil {
		return nil, err
	}
	if result.Artifact.Program != "" {
		result.Artifact.Program = result.Bins[0]
	}
	tree, node, err := p.show(ctx, job)
	if err != nil {
		return nil, err
	}
	file := p.entry.Bins[result.Bins[0]]
	if result.Artifact.Source == receipt.Unpublished && !host.IsFile(filepath.Join(tree, file)) {
		return nil, problem.Inputf("the package lacks %s", safetext.Line(host.Relative(file, p.from.dir()))).
			WithHint(`build it first, or in a "prepare" script, and check "files" in its package.json`)
	}
	for _, bin := range result.Bins {
		result.Starts[bin], err = startWords(job, p.entry, tree, bin, node.program)
		if err != nil {
			return nil, err
		}
	}
	result.Args = job.Layout.Arguments(args)
	return result, nil
}

// Provide shows a package from [Package.Obtained] to a server that is no part of it, with
// its programs on PATH. The result says only what was installed, and what that did.
func (p Package) Provide(ctx context.Context, job *kind.Job) (*kind.Result, error) {
	e := p.entry
	_, _, err := p.show(ctx, job)
	return &kind.Result{Subject: e.Subject, Artifact: e.Artifact, Install: e.Install, Build: e.Build}, err
}

// show returns the host folder of the package that the server sees, and the Node that it runs on.
func (p Package) show(ctx context.Context, job *kind.Job) (string, nodeChoice, error) {
	e := p.entry
	if e.Unbuilt {
		job.Note("the package's install scripts were not run, since they run only in the sandbox")
	}
	if e.Artifact.Source == receipt.OtherRegistry {
		job.Note(e.Subject.Name + " or a dependency comes from a registry that the command or its project chooses")
	}
	tree, err := job.Layout.ShowPackage(e.Tree())
	if err != nil {
		return "", nodeChoice{}, err
	}
	job.Layout.AddBin(filepath.Join(tree, binDir))
	p.from.name = e.Subject.Name
	node := p.from.nodeFor(ctx, job, tree)
	node.show(job.Layout)
	node.note(job, e.Subject.Name)
	return tree, node, nil
}

// binDir is where npm links the programs of all installed packages.
const binDir = "node_modules/.bin"

// startWords returns the words that start one of a package's programs. A #! line
// that names anything but node is left to the sandbox, so that the package has no
// say in what is mounted.
func startWords(job *kind.Job, e *cache.Entry, tree, bin, node string) ([]string, error) {
	file := e.Bins[bin]
	program := filepath.Join(tree, file)
	// Users start it through this link, which an install script may have changed. Some programs look at their own name.
	if link := filepath.Join(tree, binDir, bin); host.IsFile(link) && host.Within(host.RealPath(link), tree) {
		program, file = link, host.Relative(host.RealPath(link), tree)
	}
	options, needsNode := nodeOptions(tree, file)
	at, _ := job.Layout.Locate(program)
	if !needsNode {
		return []string{at}, nil
	}
	if node == "" {
		return nil, problem.Harnessf("%s needs Node.js, which was not found on PATH", e.Subject.Name).
			WithHint("install Node.js")
	}
	return slices.Concat([]string{node}, options, []string{at}), nil
}

// nodeOptions reports whether a file of the tree is a Node script, and returns the options on its #! line.
func nodeOptions(tree, file string) (options []string, isScript bool) {
	interpreter := host.ParseShebang(host.ReadInside(tree, file, host.ShebangBytes))
	if len(interpreter) == 0 {
		return nil, slices.Contains([]string{".js", ".mjs", ".cjs"}, path.Ext(file))
	}
	return interpreter[1:], path.Base(interpreter[0]) == "node"
}
