// Package pypi is the kind of target that names a Python package: one in an index, or a wheel, a
// source archive, a folder or a repository. Start at [Package.Prepare]. An [Environment] is
// packages with no subject among them, for `uv run`.
//
// The user's own uv or pip unpacks wheels into a plain folder, so that their index
// and login apply. They are never given source code: that is copied to a scratch folder
// (gather.go), and built into a wheel in the sandbox (build.go). The virtualenv is put around
// the folder afterwards, and its interpreter never starts outside the sandbox while installing.
package pypi

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/home"
	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/target/cache"
	"saydo/internal/target/host"
	"saydo/internal/target/kind"
	"saydo/internal/target/pypi/pyproject"
	"saydo/receipt"
)

// A Package is a Python package as the user named it.
type Package struct {
	// Name may have extras and version limits, or be a path or a git address.
	Name string
	// Bin chooses one of its programs, if it is not "".
	Bin string
	// With holds more requirements to install beside it.
	With []string
	// Launcher, if a command named the package, has its own rule for which program starts.
	Launcher Launcher
	Settings Settings
}

// A Launcher is a program that installs a package and starts it.
type Launcher string

// The launchers.
const (
	UVX  Launcher = "uvx"
	Pipx Launcher = "pipx"
)

// Cached implements [kind.Cacheable].
func (p Package) Cached(folders home.Folders) bool {
	s, err := parse(p.Name, p.With, p.Settings)
	return err == nil && len(s.locals) == 0 && cache.Has(folders, s)
}

// Prepare implements [kind.Target].
func (p Package) Prepare(ctx context.Context, job *kind.Job, args []string) (*kind.Result, error) {
	job.MarkArguments(nil, args)
	s, err := parse(p.Name, p.With, p.Settings)
	if err != nil {
		return nil, err
	}
	if p.Launcher == "" && s.isFromIndex() {
		job.NoteNamesake(p.Name, pyproject.File)
	}
	e, err := s.obtain(ctx, job)
	if err != nil {
		if s.isFromIndex() && !s.settings.otherIndex {
			job.Missed(subjectOf(s.name, s.exact()), receipt.PyPI)
		}
		return nil, err
	}
	e, err = s.holdBackAtOnce(ctx, job, e)
	if err != nil {
		return nil, err
	}
	installed, err := show(job, e)
	if err != nil {
		return nil, err
	}
	bin, err := p.chooseProgram(job, installed)
	if err != nil {
		return nil, err
	}
	result, err := e.Describe(bin)
	if err != nil {
		return nil, err
	}
	for _, bin := range result.Bins {
		result.Starts[bin] = installed.startWords(job.Layout, bin)
	}
	result.Args = job.Layout.Arguments(args)
	result.Repair = func(ctx context.Context, log string) (*kind.Repair, error) { return s.holdBack(ctx, job, e, log) }
	return result, nil
}

var nameAsWritten = regexp.MustCompile(`^\s*([A-Za-z0-9][\w.-]*)\s*(?:$|[\[@=<>!~(;])`)

// verbatimName returns the name that a requirement begins with, or "". It is the program that uvx starts.
func verbatimName(text string) string {
	if m := nameAsWritten.FindStringSubmatch(text); m != nil && !archiveName.MatchString(m[1]) {
		return m[1]
	}
	return ""
}

// chooseProgram returns the one program that may start, or "" if the search may choose.
func (p Package) chooseProgram(job *kind.Job, i *Installation) (string, error) {
	e := i.entry
	name := e.Subject.Name
	if p.Launcher == "" {
		if p.Bin == "" && slices.Contains(e.Own, name) && e.Own[0] != name {
			const note = "of its programs, %s looks most like a server and is tried first; `uvx %s` starts %[2]s, " +
				"which --bin %[2]s chooses"
			job.Note(fmt.Sprintf(note, e.Own[0], name))
		}
		return p.Bin, nil
	}
	bin := cmp.Or(p.Bin, verbatimName(p.Name), name)
	// SayDo's own script for `python -m` has no owner.
	own := slices.DeleteFunc(slices.Clone(e.Own), func(bin string) bool { return i.ownerOfProgram(bin) == "" })
	site := siteOf(i.tree)
	entryPoints := string(host.ReadInside(site, distInfo(site, name)+"/entry_points.txt", limits.DocBytes))
	switch {
	case p.Launcher == Pipx && strings.Contains(entryPoints, "[pipx.run]"):
		return "", kind.OutOfReachf("%s has an entry point of its own for pipx, which SayDo cannot follow", name).
			WithHint("name the package with --pypi, and its program with --bin")
	case host.IsPython(bin) && p.Bin != "":
		return "python", nil
	case i.ownerOfProgram(bin) != "":
		return bin, nil
	case p.Launcher == Pipx && pyproject.NormalName(bin) == name && len(own) == 1:
		return own[0], nil
	}
	refusal := problem.Inputf("%s has no program named %q, so %s would not start it", name, bin, p.Launcher)
	if len(own) == 0 {
		return "", refusal.WithHint("it has none; its README should name the package or command of the server")
	}
	return "", refusal.WithHint("name one of its programs after `%s %s`: %s",
		map[Launcher]string{UVX: "uvx --from", Pipx: "pipx run --spec"}[p.Launcher], name, strings.Join(own, ", "))
}
