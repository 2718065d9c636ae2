package command

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/target/host"
)

// findProgram returns the file that a shell would start for name.
func (r *resolver) findProgram(ctx context.Context, name string) (string, error) {
	if filepath.Base(name) != name {
		if found, err := exec.LookPath(r.layout.Abs(name)); err == nil {
			return r.trustedProgram(ctx, found)
		}
		if r.namesFile(name) {
			return "", problem.Inputf("%s is not executable", name).
				WithHint("run `chmod +x %s`, or put its interpreter before it", name)
		}
		return "", r.explainMissing("program", []string{name})
	}
	for _, dir := range slices.Concat(r.launcherPath, filepath.SplitList(r.job.Env["PATH"])) {
		if found, err := exec.LookPath(filepath.Join(r.layout.Abs(dir), name)); err == nil {
			return r.trustedProgram(ctx, found)
		}
	}
	if found, err := exec.LookPath(name); err == nil {
		return r.machine.ResolveShim(ctx, found, r.layout.Dir())
	}
	missing := problem.Inputf("the program %q was not found on PATH", name)
	switch {
	case r.namesFile(name):
		return "", missing.WithHint("for the file in this folder, write ./%s", name)
	case strings.Contains(name, " "):
		return "", missing.WithHint(`after --, give each word by itself; or use --command "STRING"`)
	}
	return "", missing.WithHint("install it or give its path; for a published server, use --npm or --pypi")
}

// trustedProgram returns the real program for a path that the command chose, and not the user's PATH.
func (r *resolver) trustedProgram(ctx context.Context, path string) (string, error) {
	if err := r.checkTrust(path); err != nil {
		return "", err
	}
	return r.machine.ResolveShim(ctx, path, r.layout.Dir())
}

// explainMissing explains why the first of some words names no file. The noun says what it should have been.
func (r *resolver) explainMissing(noun string, words []string) error {
	err := problem.Inputf("the %s %s does not exist", noun, words[0])
	for n := 2; n <= len(words); n++ {
		if joined := strings.Join(words[:n], " "); r.namesFile(joined) {
			return err.WithHint("put quotes around a path with spaces: %s", host.Quote(joined))
		}
	}
	switch {
	case host.IsDir(r.layout.Abs(words[0])):
		return problem.Inputf("%s is a folder with no %s to start", words[0], noun).
			WithHint("name the server's file in it")
	case strings.Contains(words[0], "$"):
		return err.WithHint("no variable is expanded in a command; write the path out, or let your shell do it")
	}
	return err.WithHint("check its path, and build the server first if it needs that")
}

// showCompiled shows a program that SayDo compiled, alone, and returns the words that start it.
func (r *resolver) showCompiled(file string) ([]string, error) {
	resolved := host.RealPath(file)
	if err := r.layout.Show(resolved, r.layout.NewCodeDir()+"/"+filepath.Base(file)); err != nil {
		return nil, err
	}
	return []string{r.layout.AddCode(resolved)}, nil
}

// showProgram shows an executable and its interpreter, and returns the words that
// start it. Depth counts the #! lines that were followed to reach it.
func (r *resolver) showProgram(ctx context.Context, file string, depth int) ([]string, error) {
	if depth > limits.LauncherDepth {
		return nil, problem.Inputf("the #! line of %s leads back to itself", file).
			WithHint("name a real interpreter there")
	}
	name, resolved := filepath.Base(file), host.RealPath(file)
	// A virtualenv's python is a link, and its own path is what selects the packages.
	if venv := host.RealPath(filepath.Dir(filepath.Dir(file))); host.IsPython(name) && host.IsVenv(venv) {
		if err := r.showVenv(venv); err != nil {
			return nil, err
		}
		at, _ := r.layout.Locate(filepath.Join(venv, filepath.Base(filepath.Dir(file)), name))
		return []string{at}, nil
	}
	shebang := host.Shebang(resolved)
	if len(shebang) == 0 && r.layout.ShowToolchain(resolved) {
		r.layout.AddBinAt(filepath.Dir(resolved))
		switch {
		case host.IsPython(name):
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
	if host.IsSystem(file) && host.IsSystem(resolved) {
		// Some programs act by the name that they are called by.
		at = file
	}
	if len(shebang) == 0 {
		return []string{at}, nil
	}
	interpreter, err := r.findProgram(ctx, shebang[0])
	if err != nil {
		return nil, problem.Inputf("the interpreter of %s: %w", name, err).
			WithHint("install it, or correct the script's #! line")
	}
	start, err := r.showProgram(ctx, interpreter, depth+1)
	return slices.Concat(start, shebang[1:], []string{at}), err
}
