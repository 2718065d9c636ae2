package command

import (
	"path/filepath"
	"slices"
	"strings"

	"saydo/internal/problem"
	"saydo/internal/target/host"
	"saydo/internal/target/kind"
	"saydo/internal/target/npm"
)

var (
	npxLaunchers = []string{"npx", "pnpx", "bunx", "npm exec", "npm x", "pnpm dlx", "pnpm exec", "yarn dlx", "bun x"}

	npxFlags = knownFlags{
		switches: `-y --yes --no --no-install -q --quiet -s --silent --bun --prefer-online --prefer-offline --offline
			--ignore-existing --ignore-scripts --no-update-notifier`,
		valued: "-p --package --loglevel --cache",
	}
	npmRunFlags = knownFlags{
		switches: "-s --silent -q --quiet",
		valued:   "--prefix -C --dir --cwd --loglevel",
	}
)

func npmCall(p npm.Package, args []string) call {
	if p.Name == "" {
		return call{}
	}
	return call{pkg: p, args: args}
}

// npx replaces npx and its like with a program of the project, or else an npm package.
func (r *resolver) npx(args []string) (call, error) {
	flags, args, err := npxFlags.parse("npx", args)
	if err != nil || len(args) == 0 {
		return call{}, err
	}
	name, rest := args[0], args[1:]
	if len(rest) > 0 && rest[0] == "--" {
		rest = rest[1:]
	}
	switch packages := flags.all("-p", "--package"); {
	case len(packages) > 1:
		return call{}, problem.Inputf("the command installs several packages").
			WithHint("name the server's package with --npm")
	case len(packages) == 1:
		return npmCall(npm.Package{Name: packages[0], Bin: name}, rest), nil
	}
	if own := r.projectBin(name); own != "" {
		return call{program: own, args: rest}, nil
	}
	return npmCall(npm.Package{Name: name}, rest), nil
}

// projectBin returns the program of the current Node project that npx would
// start for name, or "".
func (r *resolver) projectBin(name string) string {
	manifest := npm.ReadManifest(r.layout.Dir(), ".")
	bins := manifest.Bins()
	if name == "." && len(bins) > 0 {
		name = kind.RankBins(manifest.Name, bins)[0]
	}
	if file, ok := bins[name]; ok {
		return r.layout.Abs(file)
	}
	for _, dir := range r.nodeBinDirs() {
		if bin := filepath.Join(dir, name); filepath.Base(name) == name && host.IsFile(bin) {
			return bin
		}
	}
	return ""
}

// nodeBinDirs returns the folders in which npm looks for a project's programs, the nearest first.
func (r *resolver) nodeBinDirs() []string {
	var dirs []string
	for dir := range host.Upward(r.layout.Dir()) {
		dirs = append(dirs, filepath.Join(dir, "node_modules", ".bin"))
	}
	return dirs
}

// npmRun replaces `npm start` and `npm run NAME` with the script's own command.
func (r *resolver) npmRun(manager string, args []string) (call, error) {
	// Flags may stand both before and after the word "run".
	var script string
	for script == "" || script == "run" || script == "run-script" {
		flags, rest, err := npmRunFlags.parse(manager, args)
		if err == nil {
			err = r.changeDir(flags.first("--prefix", "-C", "--dir", "--cwd"))
		}
		if err != nil || len(rest) == 0 {
			return call{}, err
		}
		script, args = rest[0], rest[1:]
	}
	for len(args) > 0 && slices.Contains([]string{"--", "-s", "--silent"}, args[0]) {
		args = args[1:]
	}
	words, err := r.npmScript(script)
	if err != nil {
		return call{}, err
	}
	r.launcherPath = append(r.launcherPath, r.nodeBinDirs()...)
	return plainCall(append(words, args...)), nil
}

// npmScript returns the command of one of the scripts in the current folder's package.json.
func (r *resolver) npmScript(name string) ([]string, error) {
	scripts := npm.ReadManifest(r.layout.Dir(), ".").Scripts
	line, ok := scripts[name]
	if !ok && name == "start" && r.namesFile("server.js") {
		line, ok = "node server.js", true
	}
	if !ok {
		return nil, problem.Inputf("package.json in %s has no script %q", r.layout.Dir(), name).
			WithHint("name the server's own command, such as `node dist/index.js`")
	}
	words, err := host.SplitCommand(line)
	if err != nil || strings.ContainsAny(line, "$`") {
		return nil, problem.Inputf("the script %q needs a shell, whose work would be charged to the server", name).
			WithHint("build first, then name the server's own command, such as `node dist/index.js`")
	}
	if _, ok := scripts["pre"+name]; ok {
		r.job.Note("the script pre" + name + " is not run")
	}
	return words, nil
}
