package pypi

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/package-url/packageurl-go"

	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/target/cache"
	"saydo/internal/target/host"
	"saydo/internal/target/kind"
	"saydo/receipt"
)

func (s *source) Latest(ctx context.Context, job *kind.Job, stage string) (string, error) {
	in, err := findInstaller(ctx, job.Machine, stage, s)
	if err != nil {
		return "", err
	}
	wheels, err := in.lookUp(ctx, s.name+s.versions)
	if err != nil {
		return "", err
	}
	if len(wheels) != 1 || !exactVersion.MatchString(wheels[0].version) {
		return "", problem.Harnessf("%s did not say which version of %s it found", in.name(), s.name).
			WithHint("update it, or name a version")
	}
	return wheels[0].version, nil
}

func (s *source) Install(ctx context.Context, job *kind.Job, stage, version string) (*cache.Entry, error) {
	in, err := findInstaller(ctx, job.Machine, stage, s)
	if err != nil {
		return nil, err
	}
	tree := filepath.Join(stage, cache.TreeDir)
	installWith := func(bounds []string) (*cache.Entry, error) {
		host.RemoveTree(tree)
		requirements := slices.Concat([]string{s.name + s.extras + "==" + version}, s.with, bounds)
		return s.installInto(ctx, job, in, tree, requirements)
	}
	e, err := installWith(nil)
	if err != nil {
		return nil, err
	}
	site := filepath.Join(tree, in.python.sitePackages())
	metadata := host.ReadInside(site, distInfo(site, s.name)+"/METADATA", limits.DocBytes)
	bounds, err := holdBack(ctx, job, e, tree, string(metadata))
	if err != nil || len(bounds) == 0 {
		return e, err
	}
	job.Progress("it does not start with its newest dependencies; installing it with " + strings.Join(bounds, ", "))
	e, err = installWith(bounds)
	if err != nil {
		// Those versions do not go together. The run will show how the newest fail.
		return installWith(nil)
	}
	e.HeldBack = bounds
	return e, nil
}

// installInto makes tree a virtualenv that meets the requirements.
func (s *source) installInto(
	ctx context.Context, job *kind.Job, in *installer, tree string, requirements []string,
) (*cache.Entry, error) {
	site := filepath.Join(tree, in.python.sitePackages())
	wheels, err := in.install(ctx, site, requirements)
	if err != nil {
		return nil, err
	}
	e := &cache.Entry{Python: host.RealPath(in.python.Base)}
	e.Subject, e.Artifact = s.describe(wheels)
	info := distInfo(site, s.name)
	if e.Subject.Name == "" || info == "" {
		return nil, problem.Harnessf("%s did not install %s", in.name(), s).
			WithHint("check its configuration for options that change what is installed")
	}
	if e.Artifact.Digest == "" {
		job.Note(fmt.Sprintf("the index gives no SHA-256 for %s, so no digest is recorded", s.name))
	}
	// These may hold the address of the user's index.
	for _, file := range host.Glob(site, "*.dist-info/direct_url.json") {
		if err := os.Remove(file); err != nil {
			return nil, host.CacheProblem(err)
		}
	}
	if err := makeVenv(e, tree, info, in.python); err != nil {
		return nil, host.CacheProblem(err)
	}
	e.Docs = []kind.Doc{kind.ReadDoc(site, info+"/METADATA")}
	e.Docs = append(e.Docs, kind.ReadDocs(site, strings.ReplaceAll(s.name, "-", "_"))...)
	in.python.compile(ctx, filepath.Dir(tree), site)
	return e, nil
}

// describe tells the package's own wheel from those of its dependencies.
func (s *source) describe(wheels []wheel) (subject receipt.Subject, artifact receipt.Artifact) {
	artifact.Source = receipt.PyPI
	for _, w := range wheels {
		if w.name != s.name {
			dependency := receipt.Dependency{Name: w.name, Version: w.version, Integrity: w.digest}
			artifact.Dependencies = append(artifact.Dependencies, dependency)
			continue
		}
		purl := packageurl.NewPackageURL(packageurl.TypePyPi, "", s.name, w.version, nil, "")
		subject = receipt.Subject{Name: s.name, Version: w.version, PURL: purl.ToString()}
		artifact.Digest = w.digest
	}
	slices.SortFunc(artifact.Dependencies, func(a, b receipt.Dependency) int { return strings.Compare(a.Name, b.Name) })
	return subject, artifact
}

// distInfo returns the name of a package's metadata folder, or "".
func distInfo(site, name string) string {
	for _, dir := range host.Glob(site, "*.dist-info") {
		stem := strings.TrimSuffix(filepath.Base(dir), ".dist-info")
		if i := strings.LastIndexByte(stem, '-'); i > 0 && normalName(stem[:i]) == name {
			return filepath.Base(dir)
		}
	}
	return ""
}
