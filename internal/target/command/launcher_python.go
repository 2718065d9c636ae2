package command

import (
	"path/filepath"
	"strings"

	"saydo/internal/problem"
	"saydo/internal/target/host"
	"saydo/internal/target/pypi"
)

var (
	uvxFlags = knownFlags{
		switches: `-q --quiet -v --verbose -n --no-cache --isolated --refresh --offline --native-tls --no-progress
			-U --upgrade`,
		valued: "--from --spec -w --with -p --python --refresh-package --color --link-mode",
	}
	// uvFlags may stand before the word "run", and uvRunFlags after it.
	uvFlags = knownFlags{
		switches: `-q --quiet --frozen --locked --no-sync --offline --no-dev --active --all-extras --script
			--native-tls --no-progress`,
		valued: "--directory -C --project -p --python --extra --group --package --with",
	}
	uvRunFlags = knownFlags{switches: uvFlags.switches, valued: uvFlags.valued + " -m --module"}
)

func pypiCall(p pypi.Package, args []string) call {
	if p.Name == "" {
		return call{}
	}
	return call{pkg: p, args: args}
}

// uvx replaces uvx and its like with a PyPI package.
func uvx(args []string) (call, error) {
	flags, args, err := uvxFlags.parse("uvx", args)
	if err != nil || len(args) == 0 {
		return call{}, err
	}
	p := pypi.Package{Name: args[0], With: flags.all("-w", "--with")}
	if from := flags.first("--from", "--spec"); from != "" {
		p.Name, p.Bin = from, args[0]
	}
	return pypiCall(p, args[1:]), nil
}

// uvRun replaces `uv run` and its like with a command in the project's virtualenv.
func (r *resolver) uvRun(manager string, args []string) (call, error) {
	outerFlags, args, err := uvFlags.parse(manager, args)
	if err != nil {
		return call{}, err
	}
	if len(args) > 1 && args[0] == "tool" && args[1] == "run" {
		return uvx(args[2:])
	}
	if len(args) == 0 || args[0] != "run" {
		return call{}, problem.Inputf("this use of %s starts no server", manager).
			WithHint("write `%s run PROGRAM`", manager)
	}
	flags, args, err := uvRunFlags.parse(manager+" run", args[1:])
	if err != nil {
		return call{}, err
	}
	for flag, values := range outerFlags {
		flags[flag] = append(flags[flag], values...)
	}
	if module := flags.first("-m", "--module"); module != "" {
		args = append([]string{"python", "-m", module}, args...)
	}
	if err := r.changeDir(flags.first("--directory", "-C")); err != nil || len(args) == 0 {
		return call{}, err
	}
	if strings.HasSuffix(args[0], ".py") {
		args = append([]string{"python"}, args...)
	}
	return r.inProjectVenv(r.layout.Abs(flags.first("--project")), flags["--with"], args)
}

// inProjectVenv returns the call that runs words in the nearest .venv at or above
// project, or else among the packages of --with. It makes no .venv: that would build
// the project, which runs its code.
func (r *resolver) inProjectVenv(project string, with, words []string) (call, error) {
	for dir := range host.Upward(project) {
		venv := filepath.Join(dir, ".venv")
		if !host.IsVenv(venv) {
			continue
		}
		r.launcherPath = append(r.launcherPath, filepath.Join(venv, "bin"), filepath.Join(venv, "Scripts"))
		if len(with) > 0 {
			r.job.Note("--with is not applied: the server runs in the project's virtualenv as it is")
		}
		return plainCall(words), nil
	}
	if len(with) > 0 {
		return pypiCall(pypi.Package{Name: with[0], With: with[1:], Bin: words[0]}, words[1:]), nil
	}
	const cause = "%s has no virtualenv named .venv, and making one would run the project's code"
	return call{}, problem.Inputf(cause, r.layout.Dir()).
		WithHint("make it yourself (`uv sync`), or name a virtualenv's python in the command")
}
