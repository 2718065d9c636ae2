package pypi

import (
	"context"
	"encoding/json"
	"runtime"

	"saydo/internal/target/cache"
	"saydo/internal/target/host"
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
	out, err := host.Run(ctx, dir, nil, program, "-c", describePython)
	ok := err == nil && json.Unmarshal(out, &p) == nil
	return p, ok
}

// sitePackages returns the folder of a virtualenv that this interpreter imports from.
func (p python) sitePackages() string {
	if runtime.GOOS == "windows" {
		return "Lib/site-packages"
	}
	return "lib/python" + p.Version + "/site-packages"
}

// compile writes byte code, which a run would otherwise make again at every
// start. The interpreter is isolated, so it imports nothing that it compiles.
// Errors are ignored: a file that does not compile matters only if the server imports it.
func (p python) compile(ctx context.Context, dir, site string) {
	_, _ = host.Run(ctx, dir, nil, p.Base, "-I", "-S", "-m", "compileall", "-qq", "-f", "-j0",
		"--invalidation-mode=unchecked-hash", "-d", cache.SandboxPath(p.sitePackages()), site)
}
