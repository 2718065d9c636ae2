package target

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"saydo/internal/limits"
	"saydo/internal/problem"
)

// A call is a server with its launchers taken off: a program or a package.
type call struct {
	program string
	// compiled says that program is the output of the Go compiler.
	compiled bool

	npm, pypi, bin string
	with           []string

	args []string
}

func plainCall(words []string) call { return call{program: words[0], args: words[1:]} }

// SplitCommand divides a command line into words as a POSIX shell would, but
// expands nothing.
func SplitCommand(line string) ([]string, error) {
	if filepath.Separator == '\\' {
		line = strings.ReplaceAll(line, `\`, "/")
	}
	parser := shellwords.NewParser()
	words, err := parser.Parse(line)
	switch {
	case err != nil:
		return nil, problem.Inputf("the command has an unclosed quote or an unquoted bracket").WithHint("quote it as for a shell, or give its words after --")
	case parser.Position >= 0:
		return nil, problem.Inputf("the command holds a shell operator, and no shell runs it").WithHint(`name the server alone, or write -- sh -c "STRING"`)
	case len(words) == 0:
		return nil, problem.Inputf("the command is empty").WithHint(`write --command "PROGRAM ARGS..."`)
	}
	return words, nil
}

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// unwrap takes launchers off the command, so that their work is not charged to
// the server.
func (r *resolver) unwrap(ctx context.Context) (call, error) {
	if len(r.spec.Command) == 0 {
		return call{npm: r.spec.NPM, pypi: r.spec.PyPI, bin: r.spec.Bin, with: r.spec.With}, nil
	}
	c := plainCall(r.spec.Command)
	for range limits.LauncherDepth {
		inner, err := r.unwrapOnce(ctx, c)
		if err != nil || inner.program == "" || inner.compiled || inner.program == c.program && slices.Equal(inner.args, c.args) {
			if err == nil && inner.program+inner.npm+inner.pypi == "" {
				err = problem.Inputf("the command names no program").WithHint("put the server's program or package in it")
			}
			return inner, err
		}
		c = inner
	}
	return c, problem.Inputf("the command's launchers call each other without end").WithHint("name the server's own program")
}

// LauncherName returns a program's name without its folder and Windows ending.
func LauncherName(program string) string {
	name := strings.ToLower(program[strings.LastIndexAny(program, `/\`)+1:])
	return strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
}

func (r *resolver) unwrapOnce(ctx context.Context, c call) (call, error) {
	if name, _, ok := strings.Cut(c.program, "="); ok && variableName.MatchString(name) {
		return r.env(append([]string{c.program}, c.args...))
	}
	name := LauncherName(c.program)
	after := func(launchers ...string) ([]string, bool) {
		for _, launcher := range launchers {
			words := strings.Fields(launcher)
			if n := len(words) - 1; words[0] == name && len(c.args) >= n && slices.Equal(c.args[:n], words[1:]) {
				return c.args[n:], true
			}
		}
		return nil, false
	}
	if args, ok := after("npx", "pnpx", "bunx", "npm exec", "npm x", "pnpm dlx", "pnpm exec", "yarn dlx", "bun x"); ok {
		return r.npx(args)
	}
	if args, ok := after("uvx", "uv tool run", "pipx run"); ok {
		return uvx(args)
	}
	if args, ok := after("go run"); ok {
		return r.goRun(ctx, args)
	}
	if args, ok := after("cmd /c", "cmd /C", "exec"); ok && len(args) > 0 {
		return plainCall(args), nil
	}
	if args, ok := after("sh -c", "bash -c", "zsh -c", "bash -lc", "zsh -lc"); ok && len(args) == 1 && !strings.ContainsAny(args[0], "$`*?{#\n") {
		return r.shellLine(c, args[0])
	}
	switch name {
	case "env":
		return r.env(c.args)
	case "uv", "poetry", "pdm":
		return r.projectRun(name, c.args)
	case "npm", "pnpm", "yarn":
		return r.npmRun(name, c.args)
	case "docker", "podman":
		return c, problem.Inputf("a server in a container runs outside SayDo's sandbox, where it cannot be watched").
			WithHint("name its package with --npm or --pypi, or its own program")
	}
	return c, nil
}

// shellLine does the work of a shell whose line only prepares for one program,
// as in `cd app && . .venv/bin/activate && python server.py`. Any other line
// stays the shell's.
func (r *resolver) shellLine(shell call, line string) (call, error) {
	var steps [][]string
	for part := range strings.SplitSeq(line, "&&") {
		words, err := SplitCommand(part)
		if err != nil {
			return shell, nil //nolint:nilerr // A real shell can read it.
		}
		steps = append(steps, words)
	}
	steps, last := steps[:len(steps)-1], steps[len(steps)-1]
	var preparations []func() error
	for _, step := range steps {
		switch {
		case len(step) != 2:
			return shell, nil
		case step[0] == "cd":
			preparations = append(preparations, func() error { return r.enter(r.abs(step[1])) })
		case step[0] == "export" && strings.Contains(step[1], "="):
			preparations = append(preparations, func() error { return r.readEnv(step[1:]) })
		case (step[0] == "." || step[0] == "source") && strings.HasSuffix(step[1], "/bin/activate"):
			preparations = append(preparations, func() error { return r.activate(step[1]) })
		default:
			return shell, nil
		}
	}
	for _, prepare := range preparations {
		if err := prepare(); err != nil {
			return call{}, err
		}
	}
	return plainCall(last), nil
}

func (r *resolver) activate(script string) error {
	bin := filepath.Dir(r.abs(script))
	if !isVenv(filepath.Dir(bin)) {
		return problem.Inputf("%s belongs to no virtualenv", script).WithHint("check its path, and make the virtualenv first if it needs that")
	}
	r.search = append(r.search, bin)
	return nil
}

func (r *resolver) env(args []string) (call, error) {
	_, args, err := launcherOptions("env", args, "-i --ignore-environment", "-u --unset")
	for ; err == nil && len(args) > 0 && strings.Contains(args[0], "="); args = args[1:] {
		err = r.readEnv(args[:1])
	}
	if err != nil || len(args) == 0 {
		return call{}, err
	}
	return plainCall(args), nil
}

// options maps a launcher's flags to their values.
type options map[string][]string

func (o options) all(flags ...string) []string {
	var values []string
	for _, flag := range flags {
		values = append(values, o[flag]...)
	}
	return values
}

func (o options) first(flags ...string) string { return cmp.Or(o.all(flags...)...) }

// launcherOptions reads the flags at the start of args. One that is not listed is
// refused, since it could change which code runs.
func launcherOptions(launcher string, args []string, switches, valued string) (options, []string, error) {
	found := options{}
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		flag, value, joined := strings.Cut(args[0], "=")
		args = args[1:]
		switch {
		case flag == "--":
			return found, args, nil
		case slices.Contains(strings.Fields(switches), flag):
		case !slices.Contains(strings.Fields(valued), flag) || !joined && len(args) == 0:
			return nil, nil, problem.Inputf("SayDo does the work of %s itself, and cannot follow its option %s", launcher, flag).
				WithHint("leave it out, or name the package or program directly; a mirror belongs in the package manager's own configuration")
		case joined:
			found[flag] = append(found[flag], value)
		default:
			found[flag], args = append(found[flag], args[0]), args[1:]
		}
	}
	return found, args, nil
}

func (r *resolver) npx(args []string) (call, error) {
	o, args, err := launcherOptions("npx", args,
		"-y --yes --no --no-install -q --quiet -s --silent --bun --prefer-online --prefer-offline --offline --ignore-existing --ignore-scripts --no-update-notifier",
		"-p --package --loglevel --cache")
	if err != nil || len(args) == 0 {
		return call{}, err
	}
	name, rest := args[0], args[1:]
	if len(rest) > 0 && rest[0] == "--" {
		rest = rest[1:]
	}
	switch packages := o.all("-p", "--package"); len(packages) {
	case 0:
	case 1:
		return call{npm: packages[0], bin: name, args: rest}, nil
	default:
		return call{}, problem.Inputf("the command installs several packages").WithHint("name the server's package with --npm")
	}
	// Like npx, prefer the project's own programs.
	if own := r.projectBin(name); own != "" {
		return call{program: own, args: rest}, nil
	}
	return call{npm: name, args: rest}, nil
}

func uvx(args []string) (call, error) {
	o, args, err := launcherOptions("uvx", args,
		"-q --quiet -v --verbose -n --no-cache --isolated --refresh --offline --native-tls --no-progress -U --upgrade",
		"--from --spec -w --with -p --python --refresh-package --color --link-mode")
	if err != nil || len(args) == 0 {
		return call{}, err
	}
	c := call{pypi: args[0], with: o.all("-w", "--with"), args: args[1:]}
	if from := o.first("--from", "--spec"); from != "" {
		c.pypi, c.bin = from, args[0]
	}
	return c, nil
}
