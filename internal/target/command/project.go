package target

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"saydo/internal/problem"
)

// projectBin returns the program of the current Node project that npx would
// start for name, or "".
func (r *resolver) projectBin(name string) string {
	own := readManifest(r.spec.Dir, ".")
	if bins := own.bins(); name == "." && len(bins) > 0 {
		return r.abs(bins[rankBins(own.Name, bins)[0]])
	} else if file, ok := bins[name]; ok {
		return r.abs(file)
	}
	for dir := range upward(r.spec.Dir) {
		if bin := filepath.Join(dir, "node_modules", ".bin", name); filepath.Base(name) == name && isFile(bin) {
			return bin
		}
	}
	return ""
}

// npmRun replaces `npm start` and `npm run NAME` with the script's own command.
func (r *resolver) npmRun(manager string, args []string) (call, error) {
	var script string
	for script == "" {
		o, rest, err := launcherOptions(manager, args, "-s --silent -q --quiet", "--prefix -C --dir --cwd --loglevel")
		if err == nil {
			err = r.enter(r.abs(o.first("--prefix", "-C", "--dir", "--cwd")))
		}
		if err != nil || len(rest) == 0 {
			return call{}, err
		}
		if args = rest[1:]; rest[0] != "run" && rest[0] != "run-script" {
			script = rest[0]
		}
	}
	for len(args) > 0 && slices.Contains([]string{"--", "-s", "--silent"}, args[0]) {
		args = args[1:]
	}
	scripts := readManifest(r.spec.Dir, ".").Scripts
	line, ok := scripts[script]
	if !ok && script == "start" && isFile(r.abs("server.js")) {
		line, ok = "node server.js", true
	}
	if !ok {
		return call{}, problem.Inputf("package.json in %s has no script %q", r.spec.Dir, script).WithHint("name the server's own command, such as `node dist/index.js`")
	}
	words, err := SplitCommand(line)
	if err != nil || strings.ContainsAny(line, "$`") {
		return call{}, problem.Inputf("the script %q needs a shell, whose work would be charged to the server", script).
			WithHint("build first, then name the server's own command, such as `node dist/index.js`")
	}
	if _, ok := scripts["pre"+script]; ok {
		r.note("the script pre" + script + " is not run")
	}
	for dir := range upward(r.spec.Dir) {
		r.search = append(r.search, filepath.Join(dir, "node_modules", ".bin"))
	}
	return plainCall(append(words, args...)), nil
}

// projectRun replaces `uv run` and its like with the project's virtualenv.
// Making one would build the project, which runs its code.
func (r *resolver) projectRun(manager string, args []string) (call, error) {
	const (
		switches = "-q --quiet --frozen --locked --no-sync --offline --no-dev --active --all-extras --script --native-tls --no-progress"
		valued   = "--directory -C --project -p --python --extra --group --package --with"
	)
	outer, args, err := launcherOptions(manager, args, switches, valued)
	if err != nil {
		return call{}, err
	}
	if len(args) > 1 && args[0] == "tool" && args[1] == "run" {
		return uvx(args[2:])
	}
	if len(args) == 0 || args[0] != "run" {
		return call{}, problem.Inputf("this use of %s starts no server", manager).WithHint("write `%s run PROGRAM`", manager)
	}
	o, args, err := launcherOptions(manager+" run", args[1:], switches, valued+" -m --module")
	if err != nil {
		return call{}, err
	}
	for flag, values := range outer {
		o[flag] = append(o[flag], values...)
	}
	if module := o.first("-m", "--module"); module != "" {
		args = append([]string{"python", "-m", module}, args...)
	}
	if err := r.enter(r.abs(o.first("--directory", "-C"))); err != nil || len(args) == 0 {
		return call{}, err
	}
	if strings.HasSuffix(args[0], ".py") {
		args = append([]string{"python"}, args...)
	}
	for dir := range upward(r.abs(o.first("--project"))) {
		if venv := filepath.Join(dir, ".venv"); isVenv(venv) {
			r.search = append(r.search, filepath.Join(venv, "bin"), filepath.Join(venv, "Scripts"))
			if len(o["--with"]) > 0 {
				r.note("--with is not applied: the server runs in the project's virtualenv as it is")
			}
			return plainCall(args), nil
		}
	}
	if with := o["--with"]; len(with) > 0 {
		return call{pypi: with[0], with: with[1:], bin: args[0], args: args[1:]}, nil
	}
	return call{}, problem.Inputf("%s has no virtualenv named .venv, and making one would run the project's code", r.spec.Dir).
		WithHint("make it yourself (`uv sync`), or name a virtualenv's python in the command")
}

// goRun compiles what `go run` would. With cgo, version control and toolchain
// downloads off, the compiler runs none of a module's code.
func (r *resolver) goRun(ctx context.Context, args []string) (call, error) {
	o, args, err := launcherOptions("go run", args, "-trimpath", "-C -tags -mod")
	if err == nil {
		err = r.enter(r.abs(o.first("-C")))
	}
	if err != nil || len(args) == 0 {
		return call{}, err
	}
	n := 1
	for strings.HasSuffix(args[0], ".go") && n < len(args) && strings.HasSuffix(args[n], ".go") {
		n++
	}
	compiler, err := r.userTool(ctx, "go")
	if err != nil {
		return call{}, problem.Inputf("go was not found on PATH").WithHint("install Go, or name a compiled server")
	}
	out, err := r.scratchDir()
	if err != nil {
		return call{}, err
	}
	bin := filepath.Join(out, "bin")
	build := []string{"install"}
	if !strings.Contains(args[0], "@") {
		overlay := filepath.Join(out, "overlay.json")
		if err := r.writeOverlay(overlay); err != nil {
			return call{}, err
		}
		build = []string{"build", "-overlay", overlay, "-o", bin + string(filepath.Separator)}
	}
	r.Progress("compiling " + args[0])
	build = slices.Concat(build, []string{"-buildvcs=false", "-tags=" + o.first("-tags"), "--"}, args[:n])
	env := []string{"CGO_ENABLED=0", "GOTOOLCHAIN=local", "GOVCS=*:off", "GOBIN=" + bin}
	if _, err := runTool(ctx, r.spec.Dir, env, compiler, build...); err != nil {
		return call{}, problem.Inputf("%s does not compile without cgo: %w", args[0], err).WithHint("build it yourself, and name the program")
	}
	built := matches(bin, "*")
	if len(built) != 1 {
		return call{}, problem.Inputf("%s is not one main package", args[0]).WithHint("name the package of the server's program")
	}
	return call{program: built[0], compiled: true, args: args[n:]}, nil
}

// writeOverlay makes the compiler take secret files for absent, or go:embed would
// carry them into the sandbox.
func (r *resolver) writeOverlay(file string) error {
	var overlay struct{ Replace map[string]string }
	overlay.Replace = map[string]string{}
	module := r.spec.Dir
	for dir := range upward(r.spec.Dir) {
		if isFile(filepath.Join(dir, "go.mod")) {
			module = dir
			break
		}
	}
	hidden, err := r.host.secretsUnder(module)
	if err != nil {
		return problem.Inputf("%s holds %w", module, err).WithHint("build the server yourself, and name the program")
	}
	for _, name := range hidden {
		_ = filepath.WalkDir(filepath.Join(module, name), func(path string, d fs.DirEntry, err error) error {
			if err == nil && !d.IsDir() {
				overlay.Replace[path] = ""
			}
			return nil
		})
	}
	data, err := json.Marshal(overlay)
	if err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o600)
}
