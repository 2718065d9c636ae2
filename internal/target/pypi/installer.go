package pypi

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"

	"saydo/internal/problem"
	"saydo/internal/target/cache"
	"saydo/internal/target/host"
)

// An installer is the user's uv or, without it, their pip.
type installer struct {
	// uv is the path of uv, or "".
	uv     string
	python python
	// dir is an empty folder to run in.
	dir    string
	source *source
}

// A wheel is a package that an installer chose.
type wheel struct{ name, version, digest string }

func findInstaller(ctx context.Context, machine *host.Machine, stage string, s *source) (*installer, error) {
	in := &installer{dir: filepath.Join(stage, "empty"), source: s}
	// uv reads the nearest uv.toml and none above it, besides the user's own.
	if err := cache.WriteFile(filepath.Join(in.dir, "uv.toml"), ""); err != nil {
		return nil, err
	}
	in.uv, _ = exec.LookPath("uv")
	for _, program := range in.pythonCandidates(ctx, machine) {
		// An active virtualenv may hold the very server under test, and starting
		// its interpreter would run the .pth files there.
		if host.IsVenv(filepath.Dir(filepath.Dir(program))) {
			program = host.RealPath(program)
		}
		if found, ok := inspectPython(ctx, in.dir, program); ok && (in.uv != "" || found.HasPip) {
			in.python = found
			return in, nil
		}
	}
	return nil, problem.Harnessf("%s is not in the cache, and no Python with uv or pip was found on PATH", s).
		WithHint("install Python 3 with pip, or uv and then `uv python install`")
}

// pythonCandidates returns the interpreter that uv prefers, and then those on PATH.
func (in *installer) pythonCandidates(ctx context.Context, machine *host.Machine) []string {
	var candidates []string
	if in.uv != "" {
		// --no-config also keeps a .python-version in a folder above from choosing.
		out, err := host.Run(ctx, in.dir, nil, in.uv, "python", "find", "--system", "--no-project", "--no-config")
		if err == nil {
			candidates = append(candidates, strings.TrimSpace(string(out)))
		}
	}
	for _, name := range []string{"python3", "python"} {
		if program, err := machine.FindTool(ctx, name); err == nil {
			candidates = append(candidates, program)
		}
	}
	return candidates
}

func (in *installer) name() string {
	if in.uv != "" {
		return "uv"
	}
	return "pip"
}

// lookUp returns the wheel that a requirement means, and installs nothing.
func (in *installer) lookUp(ctx context.Context, requirement string) ([]wheel, error) {
	if in.uv != "" {
		return in.uvLookUp(ctx, requirement)
	}
	return in.pipInstall(ctx, "--dry-run", "--no-deps", "--no-cache-dir", "--retries=1", "--", requirement)
}

// install unpacks wheels into a plain folder.
func (in *installer) install(ctx context.Context, site string, requirements []string) ([]wheel, error) {
	if in.uv != "" {
		return in.uvInstall(ctx, site, requirements)
	}
	return in.pipInstall(ctx, append([]string{"--no-compile", "--target", site, "--"}, requirements...)...)
}
