package pypi

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"saydo/internal/sandbox/contain"
	"saydo/internal/target/cache"
	"saydo/internal/target/host"
	"saydo/internal/target/kind"
	"saydo/internal/target/layout"
)

// Python packages seldom bound their dependencies from above, so a release stops
// working when one of them changes its interface. The newest dependencies come
// first, because they are what a user gets. Only a package that cannot start
// with them is installed again with older ones, and its receipts say so.

var (
	requiresDist = regexp.MustCompile(`(?im)^Requires-Dist: *(` + namePattern + `)([^;\n]*)`)
	lowerBound   = regexp.MustCompile(`>=? *(\d+)`)
	// changedInterface matches the last line of a traceback that a new major version can cause.
	changedInterface = regexp.MustCompile(`(?m)^[\s|]*(ImportError|ModuleNotFoundError|AttributeError|TypeError): .*`)
)

// startBriefly runs a script with no input, and ends one that waits for something else.
const startBriefly = `import runpy, signal, sys; signal.alarm(15); sys.argv.pop(0); ` +
	`runpy.run_path(sys.argv[0], run_name="__main__")`

// holdBack returns upper bounds for the dependencies that keep an installed package
// from starting, or nil if it starts. With no sandbox to try it in, it marks e so that
// a later run with one installs it again.
func holdBack(ctx context.Context, job *kind.Job, e *cache.Entry, tree, metadata string) ([]string, error) {
	outgrown, unbounded := majorBounds(e, metadata)
	if len(outgrown)+len(unbounded) == 0 || len(e.Own) == 0 {
		return nil, nil
	}
	if job.RunScripts == nil {
		e.Unbuilt = true
		return nil, nil
	}
	log, err := tryToStart(ctx, job, e, tree)
	failure := changedInterface.FindString(log)
	if err != nil || failure == "" {
		return nil, err
	}
	named := slices.DeleteFunc(slices.Concat(outgrown, unbounded), func(bound string) bool {
		name, _, _ := strings.Cut(bound, "<")
		return !strings.Contains(failure, "'"+strings.ReplaceAll(name, "-", "_"))
	})
	if len(named) > 0 {
		return named, nil
	}
	return outgrown, nil
}

// tryToStart starts the package's likeliest program in the sandbox, and returns what it printed.
func tryToStart(ctx context.Context, job *kind.Job, e *cache.Entry, tree string) (string, error) {
	l := layout.ForInstall(job.Machine, tree, contain.Throwaway)
	l.ShowToolchain(e.Python)
	python, script := cache.SandboxPath(e.Bins["python"]), cache.SandboxPath(e.Bins[e.Own[0]])
	run, err := job.RunScripts(ctx, l.Program([]string{python, "-c", startBriefly, script}, nil))
	if err != nil {
		return "", err
	}
	var log strings.Builder
	for _, output := range run.Log {
		log.WriteString(output.Text)
	}
	return log.String(), nil
}

// majorBounds returns bounds such as "name<2" on the package's direct dependencies.
// An outgrown one is installed at a later major version than the package names, and
// is held to that. An unbounded one has no version named, and is held one major version back.
func majorBounds(e *cache.Entry, metadata string) (outgrown, unbounded []string) {
	installed := map[string]int{}
	for _, dependency := range e.Artifact.Dependencies {
		major, _, _ := strings.Cut(dependency.Version, ".")
		installed[dependency.Name], _ = strconv.Atoi(major) // What is no number counts as 0, which nothing is below.
	}
	for _, m := range requiresDist.FindAllStringSubmatch(metadata, -1) {
		name, bounds := normalName(m[1]), m[2]
		if installed[name] == 0 || strings.ContainsAny(bounds, "<~") || strings.Contains(bounds, "==") {
			continue
		}
		if lower := lowerBound.FindStringSubmatch(bounds); lower == nil {
			unbounded = host.AppendNew(unbounded, fmt.Sprintf("%s<%d", name, installed[name]))
		} else if major, _ := strconv.Atoi(lower[1]); major < installed[name] {
			outgrown = host.AppendNew(outgrown, fmt.Sprintf("%s<%d", name, major+1))
		}
	}
	return outgrown, unbounded
}
