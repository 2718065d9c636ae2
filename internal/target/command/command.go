package target

import (
	"context"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/receipt"
)

// command prepares a program of the user's machine.
func (r *resolver) command(ctx context.Context, c call) error {
	r.viewCurrentFolder()
	file, err := r.findProgram(ctx, c.program)
	if err != nil {
		return err
	}
	if err := r.showPythonPath(file, c.args); err != nil {
		return err
	}
	start, err := r.start(ctx, file, c.compiled, 0)
	if err != nil {
		return err
	}
	r.server.starts[""] = start
	args := slices.Clone(c.args)
	if i := r.scriptIndex(filepath.Base(file), args); i >= 0 {
		return r.runScript(args, i)
	}
	named := realPath(file)
	if module := r.pythonModule(file, args); module != "" {
		named = module
		if err := r.granted(module); err != nil {
			return err
		}
		if _, err := r.showCode(module); err != nil {
			return err
		}
	}
	r.server.base.Argv = r.arguments(args, true)
	return r.describe(named)
}

// runScript makes an interpreter's argument i the server.
func (r *resolver) runScript(args []string, i int) error {
	script := realPath(r.abs(args[i]))
	if !isFile(script) {
		return r.missing("script", args[i:])
	}
	if err := r.granted(script); err != nil {
		return err
	}
	at, err := r.showCode(script)
	if err != nil {
		return err
	}
	r.server.base.Argv = slices.Concat(r.arguments(args[:i], true), []string{at}, r.arguments(args[i+1:], true))
	return r.describe(script)
}

// missing explains why the first of a command's words names no file.
func (r *resolver) missing(kind string, words []string) error {
	err := problem.Inputf("the %s %s does not exist", kind, words[0])
	for n := 2; n <= len(words); n++ {
		if joined := strings.Join(words[:n], " "); isFile(r.abs(joined)) {
			return err.WithHint("put quotes around a path with spaces: %s", quote(joined))
		}
	}
	switch {
	case isDir(r.abs(words[0])):
		return problem.Inputf("%s is a folder with no %s to start", words[0], kind).WithHint("name the server's file in it")
	case strings.Contains(words[0], "$"):
		return err.WithHint("no variable is expanded in a command; write the path out, or let your shell do it")
	}
	return err.WithHint("check its path, and build the server first if it needs that")
}

// describe records the file that is the server of a command.
func (r *resolver) describe(file string) error {
	digest, err := digestFile(file)
	if err != nil {
		return problem.Inputf("the server cannot be read: %w", err).WithHint("check the file's permissions")
	}
	r.server.Artifact = receipt.Artifact{Source: receipt.Command, Digest: digest}
	for _, dir := range appendNew(nil, filepath.Dir(file), r.projectOf(file)) {
		if dir != "" && !r.host.personal(dir) && !isSystem(dir) {
			r.server.Docs = append(r.server.Docs, readDocs(dir, ".")...)
		}
	}
	return nil
}

// findProgram returns the file that a shell would start for name.
func (r *resolver) findProgram(ctx context.Context, name string) (string, error) {
	if filepath.Base(name) != name {
		path := r.abs(name)
		if found, err := exec.LookPath(path); err == nil {
			return r.vetted(ctx, found)
		}
		if isFile(path) {
			return "", problem.Inputf("%s is not executable", name).WithHint("run `chmod +x %s`, or put its interpreter before it", name)
		}
		return "", r.missing("program", []string{name})
	}
	for _, dir := range slices.Concat(r.search, filepath.SplitList(r.server.UserEnv["PATH"])) {
		if path, err := exec.LookPath(filepath.Join(r.abs(dir), name)); err == nil {
			return r.vetted(ctx, path)
		}
	}
	if path, err := exec.LookPath(name); err == nil {
		return r.unshim(ctx, path, r.spec.Dir)
	}
	missing := problem.Inputf("the program %q was not found on PATH", name)
	switch {
	case isFile(r.abs(name)):
		return "", missing.WithHint("for the file in this folder, write ./%s", name)
	case strings.Contains(name, " "):
		return "", missing.WithHint(`after --, give each word by itself; or use --command "STRING"`)
	}
	return "", missing.WithHint("install it or give its path; for a published server, use --npm or --pypi")
}

// vetted returns the real program for a path that the command chose.
func (r *resolver) vetted(ctx context.Context, path string) (string, error) {
	if err := r.granted(path); err != nil {
		return "", err
	}
	return r.unshim(ctx, path, r.spec.Dir)
}

// start shows an executable and its interpreter, and returns the words that
// start it. A file that SayDo compiled is shown alone.
func (r *resolver) start(ctx context.Context, file string, compiled bool, depth int) ([]string, error) {
	if depth > limits.LauncherDepth {
		return nil, problem.Inputf("the #! line of %s leads back to itself", file).WithHint("name a real interpreter there")
	}
	name, resolved := filepath.Base(file), realPath(file)
	if compiled {
		at := r.layout.newPlace() + "/" + name
		if err := r.view(resolved, at); err != nil {
			return nil, err
		}
		return []string{r.layout.addCode(resolved)}, nil
	}
	// A virtualenv's python is a link, and its own path is what selects the packages.
	if venv := realPath(filepath.Dir(filepath.Dir(file))); isPython(name) && isVenv(venv) {
		if err := r.showVenv(venv); err != nil {
			return nil, err
		}
		at, _ := r.layout.inside(filepath.Join(venv, filepath.Base(filepath.Dir(file)), name))
		return []string{at}, nil
	}
	interpreter := shebang(resolved)
	if len(interpreter) == 0 && r.mountToolchain(resolved) {
		r.layout.bins = appendNew(r.layout.bins, filepath.Dir(resolved))
		switch {
		case isPython(name):
			return []string{resolved}, r.showUserPackages()
		case name == "java":
			// Otherwise every JVM keeps its counters in a file in /tmp.
			return []string{resolved, "-XX:-UsePerfData"}, nil
		}
		return []string{resolved}, nil
	}
	at, err := r.showCode(resolved)
	if err != nil {
		return nil, err
	}
	if isSystem(file) && isSystem(resolved) {
		// Some programs act by the name that they are called by.
		at = file
	}
	if len(interpreter) == 0 {
		return []string{at}, nil
	}
	program, err := r.findProgram(ctx, interpreter[0])
	if err != nil {
		return nil, problem.Inputf("the interpreter of %s: %w", name, err).WithHint("install it, or correct the script's #! line")
	}
	start, err := r.start(ctx, program, false, depth+1)
	return slices.Concat(start, interpreter[1:], []string{at}), err
}

func shebang(file string) []string {
	return parseShebang(readInside(filepath.Dir(file), filepath.Base(file), 1024))
}

// parseShebang returns the interpreter and arguments that a script asks for.
func parseShebang(head []byte) []string {
	text, ok := strings.CutPrefix(strings.TrimPrefix(string(head), "\ufeff"), "#!")
	if !ok {
		return nil
	}
	first, rest, _ := strings.Cut(text, "\n")
	// pip and uv write this where the interpreter's path is long or holds a space.
	if line, ok := strings.CutPrefix(rest, "'''exec' "); ok {
		line, _, _ = strings.Cut(line, ` "$0"`)
		if words, err := SplitCommand(line); err == nil && len(words) == 1 && filepath.IsAbs(words[0]) {
			return words
		}
	}
	words := strings.Fields(first)
	if len(words) > 1 && filepath.Base(words[0]) == "env" {
		command := words[1:]
		if command[0] == "-S" {
			command = command[1:]
		}
		if len(command) > 0 && !strings.HasPrefix(command[0], "-") && !strings.Contains(command[0], "=") {
			return command
		}
	}
	return words
}

var (
	interpreters = strings.Fields("node nodejs bun deno tsx ts-node sh bash dash zsh ruby perl php java dotnet fastmcp mcp")
	sourceKinds  = strings.Fields(".js .mjs .cjs .ts .mts .cts .py .sh .rb .pl .php .jar .dll")
	// valueFlags are the interpreters' options whose value is no script.
	valueFlags = strings.Fields("-r --require --import --loader --experimental-loader --env-file -W -X -cp -classpath --config")
	// pythonCode matches -m and -c where they are joined to other options or to their value.
	pythonCode = regexp.MustCompile(`^-[bBdEiIOPqsSuv]*[mc]`)
)

func isSource(name string) bool { return slices.Contains(sourceKinds, filepath.Ext(name)) }

// scriptIndex returns which argument is the script of an interpreter, or -1. It
// spells out a script that Node would have to search for.
func (r *resolver) scriptIndex(program string, args []string) int {
	program = strings.TrimSuffix(program, ".exe")
	if !isPython(program) && !slices.Contains(interpreters, program) {
		return -1
	}
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case slices.Contains([]string{"-c", "-m", "-p", "--eval", "--print"}, arg), arg == "-e" && !strings.HasSuffix(program, "sh"),
			isPython(program) && pythonCode.MatchString(arg):
			return -1
		case slices.Contains(valueFlags, arg):
			i++
		case strings.HasPrefix(arg, "-"), arg == "run" && !isFile(r.abs(arg)):
		case isFile(r.abs(arg)):
			return i
		case program == "node":
			for _, main := range []string{".js", "/" + readManifest(r.abs(arg), ".").Main, "/index.js"} {
				if isFile(r.abs(arg + main)) {
					args[i] += main
					break
				}
			}
			return i
		case isPython(program):
			if isFile(r.abs(arg + "/__main__.py")) {
				args[i] += "/__main__.py"
			}
			return i
		case isSource(arg) && !strings.Contains(arg, ":"):
			return i
		default:
			return -1
		}
	}
	return -1
}
