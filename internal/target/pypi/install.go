package target

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/package-url/packageurl-go"

	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/receipt"
)

// A requirement is a PyPI name with extras and version limits, normalised.
type requirement struct{ name, extras, versions string }

const (
	pyName   = `[a-z0-9](?:[a-z0-9._-]*[a-z0-9])?`
	pyClause = `(?:==|~=|!=|<=?|>=?)v?[0-9][a-z0-9.*+!_-]*`
)

var (
	pyRequirement = regexp.MustCompile(`^(` + pyName + `)(?:\[(` + pyName + `(?:,` + pyName + `)*)\])?(` + pyClause + `(?:,` + pyClause + `)*)?$`)
	pyVersion     = regexp.MustCompile(`^v?[0-9][a-z0-9.+!_-]*$`)
	pySpacing     = regexp.MustCompile(`\s*([\[\],=<>~!@])\s*`)
	pyArchive     = regexp.MustCompile(`\.(whl|zip|tar|tgz|tbz|txz|tlz|gz|bz2|xz|lz|lzma|zst|egg)(\[|$)`)
	pySeparators  = regexp.MustCompile(`[-_.]+`)
	leadingZeros  = regexp.MustCompile(`(^v|^|\D)0*(\d+)`)
	trailingZeros = regexp.MustCompile(`^([\d.!]*?\d)(\.0)*($|[^\d.]|\.\D)`)
)

func normalName(name string) string { return pySeparators.ReplaceAllString(strings.ToLower(name), "-") }

func parseRequirement(text string) (requirement, error) {
	tidy := pySpacing.ReplaceAllString(strings.ToLower(strings.TrimSpace(text)), "$1")
	// uvx writes a version after @.
	tidy = strings.Replace(strings.TrimSuffix(tidy, "@latest"), "@", "==", 1)
	m := pyRequirement.FindStringSubmatch(tidy)
	if m == nil || len(tidy) > 200 || pyArchive.MatchString(tidy) {
		return requirement{}, problem.Inputf("%q is not the name of a package on PyPI", addresses.ReplaceAllString(text, "<address>")).
			WithHint("write NAME, NAME==VERSION or NAME[EXTRA]==VERSION; for code from a folder, URL or git, install it yourself and name its command")
	}
	q := requirement{name: normalName(m[1]), versions: m[3]}
	if m[2] != "" {
		extras := strings.Split(normalName(m[2]), ",")
		slices.Sort(extras)
		q.extras = "[" + strings.Join(slices.Compact(extras), ",") + "]"
	}
	return q, nil
}

func (q requirement) String() string { return q.name + q.extras + q.versions }

// A pypiPackage is a requirement, and others to install beside it.
type pypiPackage struct {
	requirement
	with []string
}

func parsePyPI(text string, with []string) (*pypiPackage, error) {
	q, err := parseRequirement(text)
	if err != nil {
		return nil, err
	}
	p := &pypiPackage{requirement: q}
	for _, text := range with {
		if q, err = parseRequirement(text); err != nil {
			return nil, err
		}
		p.with = append(p.with, q.String())
	}
	return p, nil
}

func (p *pypiPackage) shelf() string { return filepath.Join("pypi", p.name) }

// key gives one name to versions that PEP 440 holds equal, such as 1.02 and 1.2.0.
func (p *pypiPackage) key(version string) string {
	key := leadingZeros.ReplaceAllString(strings.TrimPrefix(strings.ToLower(version), "v"), "$1$2")
	key = trailingZeros.ReplaceAllString(key, "$1$3")
	if p.extras != "" || len(p.with) > 0 {
		key += "~" + shortHash(append([]string{p.extras}, p.with...)...)
	}
	return key
}

func (p *pypiPackage) pinned() string {
	if version, ok := strings.CutPrefix(p.versions, "=="); ok && pyVersion.MatchString(version) {
		return version
	}
	return ""
}

func (p *pypiPackage) latest(ctx context.Context, r *resolver, stage string) (string, error) {
	in, err := r.findInstaller(ctx, stage, p)
	if err != nil {
		return "", err
	}
	wheels, err := in.lookUp(ctx, p.name+p.versions)
	if err != nil {
		return "", err
	}
	if len(wheels) != 1 || !pyVersion.MatchString(wheels[0].version) {
		return "", problem.Harnessf("%s did not say which version of %s it found", in.name(), p.name).WithHint("update it, or name a version")
	}
	return wheels[0].version, nil
}

func (p *pypiPackage) install(ctx context.Context, r *resolver, stage, version string) (*entry, error) {
	in, err := r.findInstaller(ctx, stage, p)
	if err != nil {
		return nil, err
	}
	tree := filepath.Join(stage, treeDir)
	e, err := p.installInto(ctx, r, in, tree, version, nil)
	if err != nil {
		return nil, err
	}
	site := filepath.Join(tree, in.python.sitePackages())
	bounds, err := r.holdBack(ctx, e, tree, string(readInside(site, distInfo(site, p.name)+"/METADATA", limits.DocBytes)))
	if err != nil || len(bounds) == 0 {
		return e, err
	}
	r.Progress("it does not start with its newest dependencies; installing it with " + strings.Join(bounds, ", "))
	RemoveTree(tree)
	if e, err = p.installInto(ctx, r, in, tree, version, bounds); err == nil {
		e.HeldBack = bounds
		return e, nil
	}
	// Those versions do not go together. The run will show how the newest fail.
	RemoveTree(tree)
	return p.installInto(ctx, r, in, tree, version, nil)
}

func (p *pypiPackage) installInto(ctx context.Context, r *resolver, in *installer, tree, version string, bounds []string) (*entry, error) {
	site := filepath.Join(tree, in.python.sitePackages())
	wheels, err := in.install(ctx, site, slices.Concat([]string{p.name + p.extras + "==" + version}, p.with, bounds))
	if err != nil {
		return nil, err
	}
	e := &entry{Artifact: receipt.Artifact{Source: receipt.PyPI}, Python: realPath(in.python.Base)}
	for _, w := range wheels {
		if w.name != p.name {
			e.Artifact.Dependencies = append(e.Artifact.Dependencies, receipt.Dependency{Name: w.name, Version: w.version, Integrity: w.digest})
			continue
		}
		purl := packageurl.NewPackageURL(packageurl.TypePyPi, "", p.name, w.version, nil, "")
		e.Subject, e.Artifact.Digest = receipt.Subject{Name: p.name, Version: w.version, PURL: purl.ToString()}, w.digest
	}
	slices.SortFunc(e.Artifact.Dependencies, func(a, b receipt.Dependency) int { return strings.Compare(a.Name, b.Name) })
	info := distInfo(site, p.name)
	if e.Subject.Name == "" || info == "" {
		return nil, problem.Harnessf("%s did not install %s", in.name(), p).WithHint("check its configuration for options that change what is installed")
	}
	if e.Artifact.Digest == "" {
		r.note(fmt.Sprintf("the index gives no SHA-256 for %s, so no digest is recorded", p.name))
	}
	for _, file := range matches(site, "*.dist-info/direct_url.json") {
		if err := os.Remove(file); err != nil {
			return nil, cacheProblem(err)
		}
	}
	if err := makeVenv(e, tree, site, info, in.python); err != nil {
		return nil, cacheProblem(err)
	}
	in.python.compile(ctx, filepath.Dir(tree), site)
	return e, nil
}
