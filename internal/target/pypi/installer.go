package target

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"saydo/internal/limits"
	"saydo/internal/problem"
)

// An installer is the user's uv or, without it, their pip.
type installer struct {
	uv     string
	python python
	// dir is an empty folder to run in.
	dir string
	pkg *pypiPackage
}

// A wheel is a package that an installer chose.
type wheel struct{ name, version, digest string }

func (in *installer) name() string {
	if in.uv != "" {
		return "uv"
	}
	return "pip"
}

func (r *resolver) findInstaller(ctx context.Context, stage string, p *pypiPackage) (*installer, error) {
	in := &installer{dir: filepath.Join(stage, "empty"), pkg: p}
	// uv reads the nearest uv.toml and none above it, besides the user's own.
	if err := writeFiles(in.dir, map[string]string{"uv.toml": ""}); err != nil {
		return nil, err
	}
	var candidates []string
	if in.uv, _ = exec.LookPath("uv"); in.uv != "" {
		// --no-config also keeps a .python-version in a folder above from choosing.
		if out, err := runTool(ctx, in.dir, nil, in.uv, "python", "find", "--system", "--no-project", "--no-config"); err == nil {
			candidates = append(candidates, strings.TrimSpace(string(out)))
		}
	}
	for _, name := range []string{"python3", "python"} {
		if program, err := r.userTool(ctx, name); err == nil {
			candidates = append(candidates, program)
		}
	}
	for _, program := range candidates {
		// An active virtualenv may hold the very server under test, and starting
		// its interpreter would run the .pth files there.
		if isVenv(filepath.Dir(filepath.Dir(program))) {
			program = realPath(program)
		}
		if found, ok := inspectPython(ctx, in.dir, program); ok && (in.uv != "" || found.HasPip) {
			in.python = found
			return in, nil
		}
	}
	return nil, problem.Harnessf("%s is not in the cache, and no Python with uv or pip was found on PATH", p).
		WithHint("install Python 3 with pip, or uv and then `uv python install`")
}

// lookUp returns the wheel that a requirement means, and installs nothing.
func (in *installer) lookUp(ctx context.Context, requirement string) ([]wheel, error) {
	if in.uv == "" {
		return in.pip(ctx, "--dry-run", "--no-deps", "--no-cache-dir", "--retries=1", "--", requirement)
	}
	packages, err := in.uvLock(ctx, []string{requirement}, "--no-deps", "--refresh")
	var wheels []wheel
	for _, p := range packages {
		wheels = append(wheels, wheel{name: p.Name, version: p.Version})
	}
	return wheels, err
}

// install unpacks wheels into a plain folder.
func (in *installer) install(ctx context.Context, site string, requirements []string) ([]wheel, error) {
	if in.uv == "" {
		return in.pip(ctx, append([]string{"--no-compile", "--target", site, "--"}, requirements...)...)
	}
	packages, err := in.uvLock(ctx, requirements)
	if err != nil {
		return nil, err
	}
	// uv checks each download against these, so the digest recorded is of what runs.
	var pins strings.Builder
	for _, p := range packages {
		fmt.Fprintf(&pins, "\n%s==%s", p.Name, p.Version)
		for _, w := range p.Wheels {
			if w.Hashes.SHA256 != "" {
				pins.WriteString(" --hash=sha256:" + w.Hashes.SHA256)
			}
		}
	}
	if err := writeFiles(in.dir, map[string]string{"pins.txt": pins.String()}); err != nil {
		return nil, err
	}
	if err := in.runUV(ctx, "install", "--no-deps", "--link-mode=copy", "--no-compile-bytecode", "--target", site, "-r", "pins.txt"); err != nil {
		return nil, err
	}
	var wheels []wheel
	for _, p := range packages {
		if info := distInfo(site, p.Name); info != "" {
			wheels = append(wheels, wheel{p.Name, p.Version, p.digestFor(string(readInside(site, info+"/WHEEL", limits.DocBytes)))})
		}
	}
	return wheels, nil
}

// guardedPip runs pip unable to start any program but a password helper. Whatever
// --only-binary says, pip builds a dependency that is given by URL, and every
// build and checkout is a program.
const guardedPip = `import os, runpy, sys
def guard(event, args):
    if event == "subprocess.Popen" and os.path.basename(str(args[0] or args[1])).split(".")[0] != "keyring":
        raise PermissionError("a dependency is not a wheel from the index")
sys.addaudithook(guard)
runpy.run_module("pip", run_name="__main__", alter_sys=True)`

func (in *installer) pip(ctx context.Context, args ...string) ([]wheel, error) {
	file := filepath.Join(in.dir, "report.json")
	args = append([]string{"-c", guardedPip, "install", "--only-binary=:all:", "--ignore-installed", "--no-user", "--no-input",
		"--disable-pip-version-check", "--progress-bar=off", "--report", file}, args...)
	if _, err := runTool(ctx, in.dir, []string{"PIP_REQUIRE_VIRTUALENV=0", "PIP_BREAK_SYSTEM_PACKAGES=1"}, in.python.Executable, args...); err != nil {
		return nil, in.explain(ctx, err)
	}
	var report struct {
		Install []struct {
			Direct   bool `json:"is_direct"`
			Metadata struct{ Name, Version string }
			Download struct {
				Archive struct {
					Hash   string
					Hashes struct{ SHA256 string }
				} `json:"archive_info"`
			} `json:"download_info"`
		}
	}
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &report)
	}
	if err != nil {
		return nil, problem.Harnessf("pip left no record of what it installed: %w", err).WithHint("update pip, or install uv")
	}
	var wheels []wheel
	for _, item := range report.Install {
		if item.Direct {
			return nil, notFromRegistry(in.pkg)
		}
		w := wheel{name: normalName(item.Metadata.Name), version: strings.ToLower(item.Metadata.Version)}
		if archive := item.Download.Archive; archive.Hashes.SHA256 != "" {
			w.digest = "sha256:" + archive.Hashes.SHA256
		} else if sum, ok := strings.CutPrefix(archive.Hash, "sha256="); ok {
			w.digest = "sha256:" + sum
		}
		wheels = append(wheels, w)
	}
	return wheels, nil
}

// A lockedWheels is one package of a pylock.toml (PEP 751).
type lockedWheels struct {
	Name, Version string
	Wheels        []struct {
		Name, URL, Path string
		Hashes          struct{ SHA256 string }
	}
}

func (in *installer) uvLock(ctx context.Context, requirements []string, flags ...string) ([]lockedWheels, error) {
	file := filepath.Join(in.dir, "pylock.toml")
	// uv would prefer the versions in an earlier lock.
	_ = os.Remove(file)
	if err := writeFiles(in.dir, map[string]string{"wanted.in": strings.Join(requirements, "\n")}); err != nil {
		return nil, err
	}
	if err := in.runUV(ctx, "compile", append(flags, "--generate-hashes", "-o", "pylock.toml", "wanted.in")...); err != nil {
		return nil, err
	}
	var lock struct{ Packages []lockedWheels }
	data, err := os.ReadFile(file)
	if err == nil {
		err = toml.Unmarshal(data, &lock)
	}
	if err != nil {
		return nil, problem.Harnessf("uv left no record of what it chose").WithHint("update uv to 0.7 or later")
	}
	if slices.ContainsFunc(lock.Packages, func(p lockedWheels) bool { return len(p.Wheels) == 0 }) {
		return nil, notFromRegistry(in.pkg)
	}
	return lock.Packages, nil
}

func (in *installer) runUV(ctx context.Context, verb string, args ...string) error {
	args = append([]string{"pip", verb, "--only-binary=:all:", "--no-python-downloads", "--python", in.python.Base}, args...)
	if _, err := runTool(ctx, in.dir, nil, in.uv, args...); err != nil {
		return in.explain(ctx, err)
	}
	return nil
}

// digestFor returns the digest of the wheel whose tags are those in an installed
// WHEEL file, or "" if that does not single one out.
func (p lockedWheels) digestFor(installed string) string {
	var want []string
	for line := range strings.Lines(installed) {
		if tag, ok := strings.CutPrefix(line, "Tag:"); ok {
			want = append(want, tagParts(tag)...)
		}
	}
	slices.Sort(want)
	want = slices.Compact(want)
	var digests []string
	for _, w := range p.Wheels {
		address, _, _ := strings.Cut(w.URL+w.Path, "#")
		fields := strings.Split(strings.TrimSuffix(path.Base(address), ".whl"), "-")
		if w.Hashes.SHA256 != "" && (len(p.Wheels) == 1 || slices.Equal(want, tagParts(strings.Join(fields[max(0, len(fields)-3):], "-")))) {
			digests = appendNew(digests, "sha256:"+w.Hashes.SHA256)
		}
	}
	if len(digests) != 1 {
		return ""
	}
	return digests[0]
}

func tagParts(tag string) []string {
	parts := strings.FieldsFunc(strings.TrimSpace(tag), func(r rune) bool { return r == '-' || r == '.' })
	slices.Sort(parts)
	return slices.Compact(parts)
}
