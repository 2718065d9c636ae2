package target

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"saydo/internal/limits"
)

// A python is one of the user's interpreters.
type python struct {
	// Executable may be in a virtualenv, and Base is the interpreter behind it.
	Executable, Base string
	// Version is such as "3.12".
	Version string
	HasPip  bool
}

const describePython = `import importlib.util, json, sys
print(json.dumps({"Executable": sys.executable, "Base": getattr(sys, "_base_executable", sys.executable),
  "Version": "%d.%d" % sys.version_info[:2], "HasPip": importlib.util.find_spec("pip") is not None}))`

func inspectPython(ctx context.Context, dir, program string) (python, bool) {
	var p python
	out, err := runTool(ctx, dir, nil, program, "-c", describePython)
	return p, err == nil && json.Unmarshal(out, &p) == nil
}

func (p python) sitePackages() string {
	if runtime.GOOS == "windows" {
		return "Lib/site-packages"
	}
	return "lib/python" + p.Version + "/site-packages"
}

// compile writes byte code, which a run would otherwise make again at every
// start. The interpreter is isolated, so it imports nothing that it compiles. A
// file that does not compile is the server's affair.
func (p python) compile(ctx context.Context, dir, site string) {
	_, _ = runTool(ctx, dir, nil, p.Base, "-I", "-S", "-m", "compileall", "-qq", "-f", "-j0",
		"--invalidation-mode=unchecked-hash", "-d", inPackageDir(p.sitePackages()), site)
}

// distInfo returns the name of a package's metadata folder, or "".
func distInfo(site, name string) string {
	for _, dir := range matches(site, "*.dist-info") {
		stem := strings.TrimSuffix(filepath.Base(dir), ".dist-info")
		if i := strings.LastIndexByte(stem, '-'); i > 0 && normalName(stem[:i]) == name {
			return filepath.Base(dir)
		}
	}
	return ""
}

// makeVenv builds a virtualenv around installed packages, and records its
// programs. It is done by hand and afterwards, so that no tool on the host ever
// starts an interpreter that would read the packages' .pth files.
func makeVenv(e *entry, tree, site, info string, p python) error {
	bin := filepath.Join(tree, "bin")
	err := os.Rename(filepath.Join(site, "bin"), bin)
	if errors.Is(err, os.ErrNotExist) {
		err = os.Mkdir(bin, 0o755)
	}
	if err != nil {
		return err
	}
	e.Bins = map[string]string{}
	own := map[string]string{}
	record := string(readInside(site, info+"/RECORD", 16*limits.DocBytes))
	for _, file := range matches(bin, "*") {
		name := filepath.Base(file)
		if isPython(name) {
			RemoveTree(file)
		}
		if !isFile(file) {
			continue
		}
		if err := retarget(file); err != nil {
			return err
		}
		e.Bins[strings.TrimSuffix(name, ".exe")] = "bin/" + name
		if strings.Contains(record, "bin/"+name+",") {
			own[strings.TrimSuffix(name, ".exe")] = name
		}
	}
	// A package with no script may still be made for `python -m`.
	for line := range strings.Lines(record) {
		file, _, _ := strings.Cut(line, ",")
		if module := path.Dir(file); len(own) == 0 && path.Base(file) == "__main__.py" && variableName.MatchString(module) {
			text := fmt.Sprintf("#!%s\nimport runpy\nrunpy.run_module(%q, run_name='__main__', alter_sys=True)\n", inPackageDir("bin/python"), module)
			if err := os.WriteFile(filepath.Join(bin, module), []byte(text), 0o755); err != nil {
				return err
			}
			e.Bins[module], own[module] = "bin/"+module, module
		}
	}
	e.Own = rankBins(e.Subject.Name, own)
	e.Docs = []Doc{{"METADATA", string(readInside(site, info+"/METADATA", limits.DocBytes))}}
	e.Docs = append(e.Docs, readDocs(site, strings.ReplaceAll(e.Subject.Name, "-", "_"))...)

	config := fmt.Sprintf("home = %s\ninclude-system-site-packages = false\nversion = %s\n", filepath.Dir(e.Python), p.Version)
	if err := os.WriteFile(filepath.Join(tree, venvConfig), []byte(config), 0o644); err != nil {
		return err
	}
	if runtime.GOOS == "windows" {
		// There a virtualenv's python is a copy of this launcher, and not a link.
		launcher, err := os.ReadFile(filepath.Join(filepath.Dir(e.Python), `Lib\venv\scripts\nt\python.exe`))
		e.Bins["python"] = "bin/python.exe"
		return errors.Join(err, os.WriteFile(filepath.Join(bin, "python.exe"), launcher, 0o755))
	}
	e.Bins["python"] = "bin/python"
	return errors.Join(os.Symlink(e.Python, filepath.Join(bin, "python")), os.Symlink("python", filepath.Join(bin, "python3")),
		// Some builds of Python look for compiled modules here.
		os.Symlink("lib", filepath.Join(tree, "lib64")))
}

// retarget points a script's #! line at the virtualenv, in place of the
// interpreter that installed it.
func retarget(file string) error {
	if words := shebang(file); len(words) == 0 || !isPython(filepath.Base(words[0])) {
		return nil
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	_, body, _ := bytes.Cut(text, []byte("\n"))
	if bytes.HasPrefix(body, []byte("'''exec'")) {
		_, body, _ = bytes.Cut(body, []byte("' '''\n"))
	}
	return os.WriteFile(file, append([]byte("#!"+inPackageDir("bin/python")+"\n"), body...), 0o755)
}
