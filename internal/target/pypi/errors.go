package target

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/problem"
)

var (
	pipMissing  = regexp.MustCompile(`satisfies the requirement ([\w.-]+)`)
	pipTooNew   = regexp.MustCompile(`(\S+) Requires-Python`)
	pipVersions = regexp.MustCompile(`Available versions: (.*)`)
)

// explain turns a failure of pip or uv into its cause and the next step.
func (in *installer) explain(ctx context.Context, e *toolError) error {
	p := in.pkg
	switch {
	case e.says("not a wheel from the index", "URL dependencies", "cannot depend on packages which are not also hosted"):
		return notFromRegistry(in.pkg)
	case e.says("401 Unauthorized", "403 Forbidden", "401 Error", "403 Client Error", "lack of valid authentication"):
		return problem.Harnessf("the package index refused to give %s", p).WithHint("check the login in %s's configuration", in.name())
	case e.says("no such option: --report", "no such option: --dry-run", "addaudithook"):
		return problem.Harnessf("this pip or its Python %s is too old", in.python.Version).WithHint("use Python 3.8 and pip 22.2 or later, or install uv")
	case e.says("Retrying (", "Failed to fetch", "Could not fetch URL", "Network connectivity is disabled", "network was disabled"):
	case e.says("requires a different Python", "does not satisfy Python", "requires Python"):
		return in.pythonTooOld()
	case e.says("no usable wheels", "has no wheels", "have no wheels"):
		return in.noWheel(p.String())
	case e.says("not found in the package registry", "there is no version of", "there are no versions of", "is available"):
		if !e.says("because "+p.name+" was not found", "no version of "+p.name+"=", "no version of "+p.name+"[", "versions of "+p.name+" ", "only "+p.name) {
			return in.unsatisfiable(e)
		}
		return in.unknown(e.says("not found in the package registry"))
	case pipMissing.MatchString(e.said):
		return in.explainMissing(ctx, e, normalName(pipMissing.FindStringSubmatch(e.said)[1]))
	case e.says("ResolutionImpossible", "No solution found"):
		return in.unsatisfiable(e)
	}
	return problem.Harnessf("%s could not fetch %s: %w", in.name(), p, e).WithHint("check the network, and the index in %s's configuration", in.name())
}

// explainMissing tells apart the causes that pip reports in the same words.
func (in *installer) explainMissing(ctx context.Context, e *toolError, name string) error {
	p := in.pkg
	wanted := func(version string) bool {
		return name != p.name || p.pinned() == "" || p.key(version) == p.key(p.pinned())
	}
	for _, m := range pipTooNew.FindAllStringSubmatch(e.said, -1) {
		if wanted(m[1]) {
			return in.pythonTooOld()
		}
	}
	// This list includes versions that have only a source archive.
	var all []string
	out, _ := runTool(ctx, in.dir, nil, in.python.Executable, "-m", "pip", "index", "versions", "--pre", "--no-input", name)
	if m := pipVersions.FindSubmatch(out); m != nil {
		all = strings.Split(strings.TrimSpace(string(m[1])), ", ")
	}
	switch {
	case slices.ContainsFunc(all, wanted) && (name == p.name && p.pinned() != "" || e.says("from versions: none")):
		return in.noWheel(name)
	case name != p.name:
		return in.unsatisfiable(e)
	}
	return in.unknown(len(all) == 0)
}

func (in *installer) unknown(wholly bool) error {
	if wholly {
		return problem.Inputf("the package index has no package named %s", in.pkg.name).
			WithHint("check the spelling; a private package needs its index and login in %s's configuration", in.name())
	}
	return problem.Inputf("the package index has no version %s of %s", strings.TrimPrefix(in.pkg.versions, "=="), in.pkg.name).
		WithHint("see `pip index versions %s`", in.pkg.name)
}

func (in *installer) pythonTooOld() error {
	return problem.Harnessf("%s does not run on Python %s", in.pkg, in.python.Version).
		WithHint("put a newer python3 first on PATH, or with uv set UV_PYTHON")
}

func (in *installer) noWheel(name string) error {
	return problem.Inputf("%s or a package that it needs has no wheel for this machine and Python %s, and building one would run its code outside the sandbox", name, in.python.Version).
		WithHint("try another version; or, if you trust it that far, install it into a virtualenv and name its command")
}

func (in *installer) unsatisfiable(e *toolError) error {
	return problem.Inputf("the dependencies of %s cannot be met with wheels from the index: %w", in.pkg, e).WithHint("try another version")
}
