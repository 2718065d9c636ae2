package target

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/sandbox/contain"
)

// Python packages seldom bound their dependencies from above, so a release stops
// working when one of them changes its interface. The newest dependencies come
// first, because they are what a user gets. Only a package that cannot start
// with them is installed again with older ones, and its receipts say so.

var (
	requiresDist = regexp.MustCompile(`(?im)^Requires-Dist: *(` + pyName + `)([^;\n]*)`)
	lowerBound   = regexp.MustCompile(`>=? *(\d+)`)
	// changedInterface matches the last line of a traceback that a new major version can cause.
	changedInterface = regexp.MustCompile(`(?m)^[\s|]*(ImportError|ModuleNotFoundError|AttributeError|TypeError): .*`)
)

// startBriefly runs a script with no input, and ends one that waits for something else.
const startBriefly = `import runpy, signal, sys; signal.alarm(15); sys.argv.pop(0); runpy.run_path(sys.argv[0], run_name="__main__")`

// holdBack returns upper bounds for the dependencies that keep an installed
// package from starting, or nil if it starts.
func (r *resolver) holdBack(ctx context.Context, e *entry, tree, metadata string) ([]string, error) {
	outgrown, unbounded := majorBounds(e, metadata)
	if len(outgrown)+len(unbounded) == 0 || len(e.Own) == 0 {
		return nil, nil
	}
	if !r.canRunScripts() {
		e.Unbuilt = true
		return nil, nil
	}
	trial := &resolver{Options: r.Options, host: r.host}
	trial.layout.mount(contain.Mount{Source: tree, Target: evidence.PackageDir, Mode: contain.Throwaway})
	trial.layout.addCode(tree)
	trial.mountToolchain(e.Python)
	argv := []string{inPackageDir(e.Bins["python"]), "-c", startBriefly, inPackageDir(e.Bins[e.Own[0]])}
	run, err := r.RunScripts(ctx, trial.layout.program(argv, nil))
	if err != nil {
		return nil, err
	}
	var log strings.Builder
	for _, output := range run.Log {
		log.WriteString(output.Text)
	}
	failure := changedInterface.FindString(log.String())
	if failure == "" {
		return nil, nil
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

// majorBounds returns bounds such as "name<2" for the direct dependencies that
// have outgrown the major version that the package names, and one major version
// back for those that it names no version of.
func majorBounds(e *entry, metadata string) (outgrown, unbounded []string) {
	installed := map[string]int{}
	for _, dependency := range e.Artifact.Dependencies {
		major, _, _ := strings.Cut(dependency.Version, ".")
		installed[dependency.Name], _ = strconv.Atoi(major) // An odd version counts as 0, which nothing is below.
	}
	for _, m := range requiresDist.FindAllStringSubmatch(metadata, -1) {
		name, bounds := normalName(m[1]), m[2]
		if installed[name] == 0 || strings.ContainsAny(bounds, "<~") || strings.Contains(bounds, "==") {
			continue
		}
		if lower := lowerBound.FindStringSubmatch(bounds); lower == nil {
			unbounded = appendNew(unbounded, fmt.Sprintf("%s<%d", name, installed[name]))
		} else if major, _ := strconv.Atoi(lower[1]); major < installed[name] {
			outgrown = appendNew(outgrown, fmt.Sprintf("%s<%d", name, major+1))
		}
	}
	return outgrown, unbounded
}
