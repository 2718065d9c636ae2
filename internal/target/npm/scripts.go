package target

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/limits"
	"saydo/internal/sandbox/contain"
)

// A manifest is what SayDo reads of a package.json.
type manifest struct {
	Name, Version, Main string
	Bin                 json.RawMessage
	Scripts             map[string]string
	Gypfile             *bool
}

// readManifest returns as much of a package.json as has the expected types.
func readManifest(root, dir string) manifest {
	var m manifest
	data := readInside(root, path.Join(dir, "package.json"), limits.DocBytes)
	_ = json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &m)
	return m
}

// bins maps the package's programs to their files. As with npm, no name or path
// leads out of the package.
func (m manifest) bins() map[string]string {
	var named map[string]string
	var single string
	if json.Unmarshal(m.Bin, &single) == nil {
		named = map[string]string{m.Name: single}
	} else {
		_ = json.Unmarshal(m.Bin, &named)
	}
	confine := func(p string) string { return path.Clean("/" + strings.ReplaceAll(p, `\`, "/"))[1:] }
	bins := map[string]string{}
	for name, file := range named {
		if name, file = confine(name), confine(file); name != "" && file != "" {
			bins[path.Base(name)] = file
		}
	}
	return bins
}

// runInstallScripts does in the sandbox what --ignore-scripts left undone. A
// shell stands in for npm, whose own reads and requests would be charged to the
// package.
func (r *resolver) runInstallScripts(ctx context.Context, e *entry, tree string, installed []locked, own string) error {
	script := installScript(tree, installed, own)
	if script == "" {
		return nil
	}
	if !r.canRunScripts() {
		e.Unbuilt = true
		return nil
	}
	r.Progress("running install scripts in the sandbox")
	build := &resolver{Options: r.Options, host: r.host}
	build.layout.mount(contain.Mount{Source: tree, Target: evidence.PackageDir, Mode: contain.Persistent})
	build.layout.addCode(tree)
	build.addToolchains(ctx)
	env := map[string]string{"INIT_CWD": evidence.PackageDir}
	if node, err := r.userTool(ctx, "node"); err == nil {
		// With Node's own headers at hand, node-gyp compiles with no download.
		prefix := filepath.Dir(filepath.Dir(realPath(node)))
		env["npm_config_nodedir"], env["npm_node_execpath"] = prefix, realPath(node)
		build.layout.addBin(filepath.Join(prefix, "lib/node_modules/npm/node_modules/@npmcli/run-script/lib/node-gyp-bin"))
	}
	program := build.layout.program([]string{"/bin/sh", "-c", script}, env)
	program.Dir = evidence.PackageDir
	var err error
	if e.Install, err = r.RunScripts(ctx, program); err != nil {
		return err
	}
	// A script may have taken away the permission that moving the folder needs.
	return os.Chmod(tree, 0o755)
}

// installScript returns a shell script that runs every package's install
// scripts, each stage in turn and dependencies first, or "" if there are none.
func installScript(tree string, installed []locked, own string) string {
	rank := func(p locked) int {
		if p.dir == own {
			return 0
		}
		return strings.Count(p.dir, "node_modules/")
	}
	installed = slices.SortedStableFunc(slices.Values(installed), func(a, b locked) int { return rank(b) - rank(a) })
	stages := []string{"preinstall", "install", "postinstall"}
	lines := make([]string, len(stages))
	for _, p := range installed {
		m := readManifest(tree, p.dir)
		for i, stage := range stages {
			command := m.Scripts[stage]
			if stage == "install" && command+m.Scripts["preinstall"] == "" && (m.Gypfile == nil || *m.Gypfile) &&
				isFile(filepath.Join(tree, p.dir, "binding.gyp")) {
				command = "node-gyp rebuild"
			}
			if command == "" {
				continue
			}
			dir := inPackageDir(p.dir)
			lines[i] += fmt.Sprintf("(cd %s && export PATH=%s:\"$PATH\" npm_lifecycle_event=%s npm_package_name=%s npm_package_version=%s && eval %s) </dev/null || echo %s >&2\n",
				quote(dir), quote(dir+"/node_modules/.bin:"+inPackageDir("node_modules/.bin")), stage, quote(p.Name), quote(p.Version),
				quote(command), quote("the "+stage+" script of "+p.Name+" failed"))
		}
	}
	return strings.Join(lines, "")
}

func quote(word string) string {
	return "'" + strings.NewReplacer("'", `'\''`, "\x00", "").Replace(word) + "'"
}
