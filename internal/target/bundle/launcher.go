package bundle

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"saydo/internal/problem"
	"saydo/internal/target/host"
	"saydo/internal/target/kind"
	"saydo/internal/target/npm"
	"saydo/internal/target/pypi"
	"saydo/receipt"
)

// This file and uv.go do the work of a launcher that a manifest starts. They know fewer options than
// package command, which reads a command's words as paths of the user's machine.

// An installed is what a launcher would start.
type installed struct {
	*kind.Result
	// args are the manifest's words that follow the program, not yet expanded.
	args []string
}

// install fetches the code that a bundle leaves to its client. It returns nil if the bundle leaves none.
func (l *launch) install(ctx context.Context) (*installed, error) {
	launcher := host.ProgramName(cmp.Or(l.command, "uv"))
	if l.ownProgram() != "" || !slices.Contains([]string{"uv", "uvx", "npx"}, launcher) {
		return nil, nil
	}
	for _, name := range slices.Sorted(maps.Keys(l.env)) {
		if kind.ChoosesCode(name) {
			return nil, l.cannotFollow(launcher, "variable "+name)
		}
	}
	l.job.Untrusted, l.job.Reach = true, l.tree
	l.job.Machine = l.job.Machine.WithUnpacked(l.tree)
	switch {
	case l.command == "":
		return l.uvRun(ctx, []string{"run", l.entryPoint})
	case launcher == "npx":
		return l.npx(ctx, l.args)
	case launcher == "uvx":
		return l.uvx(ctx, l.args)
	case len(l.args) > 1 && l.args[0] == "tool" && l.args[1] == "run":
		return l.uvx(ctx, l.args[2:])
	}
	return l.uvRun(ctx, l.args)
}

func (l *launch) cannotFollow(launcher, what string) error {
	const cause = "%s has its code installed by %s, whose %s SayDo cannot follow"
	return problem.Inputf(cause, quote(l.Name), launcher, quote(what)).
		WithHint("if you trust it that far, unpack it and name its command")
}

// options reads the options at the start of args into found, and returns the rest. Known
// lists them with spaces between, and with "=" after each that takes a value.
func (l *launch) options(launcher, known string, args []string, found map[string][]string) ([]string, error) {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		flag, value, joined := strings.Cut(args[0], "=")
		args = args[1:]
		switch takesValue := slices.Contains(strings.Fields(known), flag+"="); {
		case flag == "--":
			return args, nil
		case takesValue && !joined && len(args) > 0:
			value, args = args[0], args[1:]
		case takesValue && joined, slices.Contains(strings.Fields(known), flag):
		default:
			return nil, l.cannotFollow(launcher, "option "+flag)
		}
		found[flag] = append(found[flag], value)
	}
	if len(args) == 0 {
		return nil, problem.Inputf("%s gives %s nothing to start", quote(l.Name), launcher).WithHint(publisherHint)
	}
	return args, nil
}

func (l *launch) npx(ctx context.Context, args []string) (*installed, error) {
	flags := map[string][]string{}
	args, err := l.options("npx", "-y --yes -q --quiet --prefer-online -p= --package=", args, flags)
	if err != nil {
		return nil, err
	}
	p := npm.Package{Name: args[0], Launcher: npm.NPX}
	if named := slices.Concat(flags["-p"], flags["--package"]); len(named) > 0 {
		p.Name, p.With, p.Bin = named[0], named[1:], args[0]
	}
	for _, name := range append(slices.Clone(p.With), p.Name) {
		if !npm.IsName(name) {
			return nil, l.cannotFollow("npx", "package "+name)
		}
	}
	return l.installPackage(ctx, p, args[1:])
}

func (l *launch) uvx(ctx context.Context, args []string) (*installed, error) {
	flags := map[string][]string{}
	args, err := l.options("uvx", uvOptions+" --from=", args, flags)
	if err != nil {
		return nil, err
	}
	p := pypi.Package{Name: args[0], Launcher: pypi.UVX, With: l.requirements(flags["--with"])}
	if from := l.requirements(flags["--from"]); len(from) > 0 {
		p.Name, p.Bin = from[0], args[0]
	}
	if err := l.followPython(flags, &p.Settings); err != nil {
		return nil, err
	}
	return l.installPackage(ctx, p, args[1:])
}

// installPackage prepares the package that a bundle only starts. The bundle's digest leaves its code out.
func (l *launch) installPackage(ctx context.Context, p kind.Target, args []string) (*installed, error) {
	result, err := p.Prepare(ctx, l.job, nil)
	if err != nil {
		return nil, err
	}
	name, version := result.Subject.Name, result.Subject.Version
	const note = "%s starts the package %s %s, which its digest does not cover"
	l.job.Note(fmt.Sprintf(note, quote(l.Name), name, version))
	own := receipt.Dependency{Name: name, Version: version, Integrity: result.Artifact.Digest}
	result.Artifact.Dependencies = append([]receipt.Dependency{own}, result.Artifact.Dependencies...)
	// A repair would name an entry of the package's, where the bundle's is looked for.
	result.Artifact.Partial, result.Repair = true, nil
	return &installed{Result: result, args: args}, nil
}
