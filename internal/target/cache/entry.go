package target

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/sandbox/contain"
)

// pkg prepares a package from a registry.
func (r *resolver) pkg(ctx context.Context, c call) error {
	var s source
	var err error
	if c.npm != "" {
		s, err = parseNPM(c.npm)
	} else {
		s, err = parsePyPI(c.pypi, c.with)
	}
	if err != nil {
		return err
	}
	e, err := r.obtain(ctx, s)
	if err != nil {
		return err
	}
	if e.Unbuilt && e.Python == "" {
		r.note("the package's install scripts were not run, since they run only in the sandbox")
	}
	bins := e.Own
	if c.bin != "" {
		if _, ok := e.Bins[c.bin]; !ok {
			return noSuchBin(e.Subject.Name, c.bin, e.Own)
		}
		bins = []string{c.bin}
	}
	if len(bins) == 0 {
		return problem.Inputf("%s %s has no program to start", e.Subject.Name, e.Subject.Version).
			WithHint("it may be a library; its README should name the package or command of the server")
	}
	tree, err := r.showTree(e)
	if err != nil {
		return err
	}
	for _, bin := range bins {
		if r.server.starts[bin], err = r.binStart(ctx, e, tree, bin); err != nil {
			return err
		}
	}
	// In `npx tsx server.ts` the package is only the interpreter.
	if i := r.scriptIndex(bins[0], c.args); i >= 0 && len(r.spec.Command) > 0 && isSource(c.args[i]) {
		r.viewCurrentFolder()
		r.server.starts[""] = r.server.starts[bins[0]]
		return r.runScript(c.args, i)
	}
	r.server.Subject, r.server.Artifact, r.server.Bins = e.Subject, e.Artifact, bins
	r.server.Docs, r.server.Install, r.server.HeldBack = e.Docs, e.Install, e.HeldBack
	r.server.base.Argv = r.arguments(c.args, false)
	return nil
}

// showTree shows an installed package, and returns its folder on the host.
func (r *resolver) showTree(e *entry) (string, error) {
	tree := e.tree()
	if r.OnHost {
		// Nothing would keep the server from changing the cache.
		dir, err := r.scratchDir()
		if err != nil {
			return "", err
		}
		if err := os.CopyFS(dir, os.DirFS(tree)); err != nil {
			return "", cacheProblem(err)
		}
		tree = dir
	}
	r.layout.mount(contain.Mount{Source: tree, Target: r.layout.newPlace(), Mode: contain.Throwaway})
	r.layout.addCode(tree)
	if e.Python == "" {
		r.layout.addBin(filepath.Join(tree, "node_modules", ".bin"))
	} else {
		r.layout.addBin(filepath.Join(tree, "bin"))
		r.mountToolchain(e.Python)
	}
	return tree, nil
}

// binStart returns the words that start one of a package's programs. The package
// has no say in what is mounted: its #! line is left to the sandbox.
func (r *resolver) binStart(ctx context.Context, e *entry, tree, bin string) ([]string, error) {
	file := e.Bins[bin]
	at := func(name string) string {
		inside, _ := r.layout.inside(filepath.Join(tree, name))
		return inside
	}
	interpreter := parseShebang(readInside(tree, file, 1024))
	if e.Python != "" {
		if bin != "python" && len(interpreter) > 0 && isPython(path.Base(interpreter[0])) {
			return []string{at(e.Bins["python"]), at(file)}, nil
		}
		return []string{at(file)}, nil
	}
	script := len(interpreter) == 0 && slices.Contains([]string{".js", ".mjs", ".cjs"}, path.Ext(file))
	// Users start it through this link, and some programs look at their own name.
	if link := path.Join("node_modules/.bin", bin); realPath(filepath.Join(tree, link)) == filepath.Join(tree, file) {
		file = link
	}
	if !script && (len(interpreter) == 0 || path.Base(interpreter[0]) != "node") {
		return []string{at(file)}, nil
	}
	node, err := r.userTool(ctx, "node")
	if err != nil {
		return nil, problem.Harnessf("%s needs Node.js, which was not found on PATH", e.Subject.Name).WithHint("install Node.js")
	}
	return slices.Concat([]string{realPath(node)}, interpreter[min(1, len(interpreter)):], []string{at(file)}), nil
}

// rankBins orders a package's programs by how likely each is to be its server.
func rankBins(pkg string, bins map[string]string) []string {
	score := func(bin string) int {
		n := 0
		for word, weight := range map[string]int{"mcp": 4, "stdio": 2, "server": 1, "http": -3, "sse": -3, "setup": -6, "install": -6} {
			if strings.Contains(bin, word) {
				n += weight
			}
		}
		// This is the one that npx and uvx would start.
		if strings.ReplaceAll(bin, "_", "-") == path.Base(pkg) {
			n += 4
			if strings.Contains(bin, "mcp") {
				n += 10
			}
		}
		return n
	}
	return slices.SortedFunc(maps.Keys(bins), func(a, b string) int {
		return cmp.Or(score(b)-score(a), len(a)-len(b), strings.Compare(a, b))
	})
}

// readDocs returns the README and server.json in a folder under root.
func readDocs(root, dir string) []Doc {
	inside, err := os.OpenRoot(root)
	if err != nil {
		return nil
	}
	defer inside.Close()
	entries, _ := fs.ReadDir(inside.FS(), dir)
	var docs []Doc
	for _, e := range entries {
		name := strings.ToLower(e.Name())
		// A link could lead to a secret file in the same folder.
		if e.Type().IsRegular() && (strings.TrimSuffix(name, path.Ext(name)) == "readme" || name == "server.json") {
			docs = append(docs, Doc{e.Name(), string(readInside(root, path.Join(dir, e.Name()), limits.DocBytes))})
		}
	}
	return docs
}

// inPackageDir returns the sandbox path of a file of the tree.
func inPackageDir(name string) string { return path.Join(evidence.PackageDir, name) }

var errNotFromRegistry = errors.New("depends on code from git, a URL or a path, which could run on this machine while it installs")

func notFromRegistry(p source) error {
	return problem.Inputf("%s %w", p, errNotFromRegistry).
		WithHint("if you trust it that far, install it yourself and name its command")
}
