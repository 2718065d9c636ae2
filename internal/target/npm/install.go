package target

import (
	"context"
	"crypto/sha1"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"errors"
	"hash"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/package-url/packageurl-go"

	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/receipt"
)

// An npmPackage is a name with a version, range or tag.
type npmPackage struct {
	name, wanted string
	// archive is the tarball, once it has been downloaded.
	archive string
}

var (
	npmName    = regexp.MustCompile(`^(@[A-Za-z0-9][\w.-]*/[\w][\w.-]*|[A-Za-z0-9][\w.-]*)$`)
	npmRange   = regexp.MustCompile(`^[\w^~<>=*][\w.+^~<>=*| -]*$`)
	npmExact   = regexp.MustCompile(`^=?v?(\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?)(\+[0-9A-Za-z.-]+)?$`)
	npmArchive = regexp.MustCompile(`(?i)\.(tgz|tar.gz|tar)$`)
)

func parseNPM(text string) (*npmPackage, error) {
	text = strings.TrimSpace(text)
	p := &npmPackage{name: text, wanted: "latest"}
	if i := strings.LastIndexByte(text, '@'); i > 0 {
		p.name, p.wanted = text[:i], text[i+1:]
	}
	if len(text) > 214 || !npmName.MatchString(p.name) || !npmRange.MatchString(p.wanted) || npmArchive.MatchString(text) {
		return nil, problem.Inputf("%q is not the name of a package in the npm registry", addresses.ReplaceAllString(text, "<address>")).
			WithHint("write NAME or NAME@VERSION; for code from a folder, URL or git, install it yourself and name its command")
	}
	return p, nil
}

func (p *npmPackage) String() string { return p.name + "@" + p.wanted }

func (p *npmPackage) shelf() string {
	return filepath.Join("npm", caseSafe(strings.ReplaceAll(p.name, "/", "+")))
}

func (p *npmPackage) key(version string) string { return caseSafe(version) }

func (p *npmPackage) pinned() string {
	if m := npmExact.FindStringSubmatch(p.wanted); m != nil {
		return m[1]
	}
	return ""
}

// noPrograms is loaded into npm. Before 11.10 it has no switch for git
// dependencies, and prepares them by running their scripts whatever
// --ignore-scripts says. An install from a registry starts no program.
const noPrograms = `require("child_process").ChildProcess.prototype.spawn = () => {
  throw Object.assign(new Error("a dependency is not from the registry"), { code: "EALLOWGIT" });
};
`

// npm runs the user's npm in the stage's tree. The package.json there and
// --workspaces=false keep it from looking for a project further up.
func (p *npmPackage) npm(ctx context.Context, stage string, args ...string) ([]byte, error) {
	npm, err := exec.LookPath("npm")
	if err != nil {
		return nil, problem.Harnessf("npm was not found on PATH, and %s is not in the cache", p).WithHint("install Node.js, which comes with npm")
	}
	if err := writeFiles(stage, map[string]string{treeDir + "/package.json": `{"private":true}`, "guard.cjs": noPrograms}); err != nil {
		return nil, err
	}
	guard := "NODE_OPTIONS=" + os.Getenv("NODE_OPTIONS") + " --require " + strconv.Quote(filepath.ToSlash(filepath.Join(stage, "guard.cjs")))
	args = slices.Concat(args[:1], strings.Fields(`--ignore-scripts --workspaces=false --global=false --location=project --dry-run=false
		--allow-git=none --allow-file=none --allow-directory=none
		--audit=false --fund=false --update-notifier=false --loglevel=error --logs-max=0`), args[1:])
	out, failure := runTool(ctx, filepath.Join(stage, treeDir), []string{guard}, npm, args...)
	if failure != nil {
		return nil, p.explain(failure)
	}
	return out, nil
}

func (p *npmPackage) explain(e *toolError) error {
	switch {
	case e.says("code EALLOW", "code EUNSUPPORTEDPROTOCOL"):
		return notFromRegistry(p)
	case p.archive != "" && e.says("code E404", "code ETARGET"):
		return problem.Inputf("%s needs a package that the registry does not have: %w", p, e).WithHint("try another version")
	case e.says("code E404"):
		return problem.Inputf("the npm registry has no package named %s", p.name).WithHint("check the spelling and scope; a private package needs `npm login`")
	case e.says("code ETARGET", "code ENOVERSIONS"):
		return problem.Inputf("the npm package %s has no version %s", p.name, p.wanted).WithHint("see `npm view %s versions`", p.name)
	case e.says("code E401", "code E403", "code ENEEDAUTH"):
		return problem.Harnessf("the npm registry refused to give %s", p).WithHint("check your login with `npm whoami`")
	case e.says("code EBADPLATFORM", "code ERESOLVE"):
		return problem.Inputf("%s cannot be installed here: %w", p, e).WithHint("try another version")
	}
	return problem.Harnessf("npm could not fetch %s: %w", p, e).WithHint("check that `npm view %s` works", p.name)
}

func (p *npmPackage) latest(ctx context.Context, _ *resolver, stage string) (string, error) {
	// With its usual cache, npm would answer from there in silence when the
	// registry is away, and only after a minute of retries.
	return p.download(ctx, stage, "--cache="+filepath.Join(stage, "npm-cache"), "--offline=false", "--fetch-retries=1", "--fetch-retry-mintimeout=500")
}

// download fetches the package's own archive, and returns its version.
func (p *npmPackage) download(ctx context.Context, stage string, flags ...string) (string, error) {
	// npm pack takes even the registry's own archive for a remote one.
	out, err := p.npm(ctx, stage, slices.Concat([]string{"pack", "--json", "--allow-remote=all", "--pack-destination=" + stage}, flags, []string{"--", p.String()})...)
	if err != nil {
		return "", err
	}
	// npm 12 prints an object by name where earlier versions print a list.
	type packed struct{ Version string }
	var list []packed
	var byName map[string]packed
	if json.Unmarshal(out, &list) != nil && json.Unmarshal(out, &byName) == nil {
		list = []packed{byName[p.name]}
	}
	archives := matches(stage, "*.tgz")
	if len(list) != 1 || len(archives) != 1 || !npmExact.MatchString(list[0].Version) {
		return "", problem.Harnessf("npm did not say which version of %s it fetched", p.name).WithHint("check that `npm pack --json %s` works", p)
	}
	p.archive = archives[0]
	return npmExact.FindStringSubmatch(list[0].Version)[1], nil
}

// unpack installs the package and its dependencies into the stage's tree.
func (p *npmPackage) unpack(ctx context.Context, stage, version string) error {
	install := func(remote, lockOnly string) error {
		_, err := p.npm(ctx, stage, "install", "--allow-remote="+remote, "--package-lock-only="+lockOnly, "--save", "--package-lock",
			"--lockfile-version=3", "--omit-lockfile-registry-resolved", "--install-strategy=hoisted", "--bin-links",
			"--engine-strict=false", "--", p.name+"@"+version)
		return err
	}
	err := install("none", "false")
	// npm also refuses a mirror that keeps its archives at another address. That is
	// the cause if every dependency resolves by name.
	if errors.Is(err, errNotFromRegistry) && install("none", "true") == nil {
		return install("all", "false")
	}
	return err
}

func (p *npmPackage) install(ctx context.Context, r *resolver, stage, version string) (*entry, error) {
	if p.archive == "" {
		if _, err := p.download(ctx, stage); err != nil {
			return nil, err
		}
	}
	if err := p.unpack(ctx, stage, version); err != nil {
		return nil, err
	}
	tree, home := filepath.Join(stage, treeDir), path.Join("node_modules", p.name)
	installed, err := takeLock(tree)
	if err != nil {
		return nil, problem.Harnessf("npm left no record of what it installed: %w", err).WithHint("use npm 8.12 or later")
	}
	scope, name := path.Split(p.name)
	purl := packageurl.NewPackageURL(packageurl.TypeNPM, strings.TrimSuffix(scope, "/"), name, version, nil, "")
	if err := purl.Normalize(); err != nil {
		return nil, err
	}
	e := &entry{
		Subject:  receipt.Subject{Name: p.name, Version: version, PURL: purl.ToString()},
		Artifact: receipt.Artifact{Source: receipt.NPM},
		Bins:     map[string]string{},
		Docs:     append(readDocs(tree, home), Doc{"package.json", string(readInside(tree, home+"/package.json", limits.DocBytes))}),
	}
	for _, dep := range installed {
		switch {
		case dep.Link || dep.Resolved != "" && !dep.InBundle:
			return nil, notFromRegistry(p)
		case dep.dir != home:
			if d := (receipt.Dependency{Name: dep.Name, Version: dep.Version, Integrity: dep.Integrity}); !slices.Contains(e.Artifact.Dependencies, d) {
				e.Artifact.Dependencies = append(e.Artifact.Dependencies, d)
			}
		case !hasIntegrity(p.archive, dep.Integrity):
			return nil, problem.Harnessf("the registry gave two different archives for %s", p).WithHint("try again, and check the mirror if it goes on")
		}
	}
	if e.Artifact.Digest, err = digestFile(p.archive); err != nil {
		return nil, err
	}
	for bin, file := range readManifest(tree, home).bins() {
		e.Bins[bin] = path.Join(home, file)
	}
	e.Own = rankBins(p.name, e.Bins)
	return e, r.runInstallScripts(ctx, e, tree, installed, home)
}

// hasIntegrity reports whether a file is the one that a Subresource Integrity
// string describes. A registry need not give one.
func hasIntegrity(file, integrity string) bool {
	f, err := os.Open(file)
	if err != nil {
		return false
	}
	defer f.Close()
	hashes := map[string]hash.Hash{"sha512": sha512.New(), "sha1": sha1.New()}
	if _, err := io.Copy(io.MultiWriter(hashes["sha512"], hashes["sha1"]), f); err != nil {
		return false
	}
	for name, h := range hashes {
		if strings.Contains(integrity, name+"-"+base64.StdEncoding.EncodeToString(h.Sum(nil))) {
			return true
		}
	}
	return integrity == ""
}

// A locked is one package in npm's lock file.
type locked struct {
	Name, Version, Integrity string
	// Resolved is left out for whatever came from the registry.
	Resolved       string
	Link, InBundle bool

	dir string
}

// takeLock returns what npm installed, and removes the files in which it may
// have noted a mirror's address.
func takeLock(tree string) ([]locked, error) {
	var lock struct{ Packages map[string]locked }
	data, err := os.ReadFile(filepath.Join(tree, "package-lock.json"))
	if err == nil {
		err = json.Unmarshal(data, &lock)
	}
	var installed []locked
	for dir, p := range lock.Packages {
		// The lock also lists optional packages for other platforms.
		if _, err := os.Lstat(filepath.Join(tree, dir)); dir == "" || err != nil {
			continue
		}
		if p.dir = dir; p.Name == "" {
			parts := strings.Split(dir, "node_modules/")
			p.Name = parts[len(parts)-1]
		}
		installed = append(installed, p)
	}
	slices.SortFunc(installed, func(a, b locked) int { return strings.Compare(a.Name+" "+a.dir, b.Name+" "+b.dir) })
	return installed, errors.Join(err,
		os.RemoveAll(filepath.Join(tree, "package-lock.json")), os.RemoveAll(filepath.Join(tree, "node_modules", ".package-lock.json")))
}
