package target

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/sandbox/contain"
)

// A layout collects what the sandbox will hold, and where.
type layout struct {
	// onHost keeps every path as it is on the host.
	onHost bool
	mounts []contain.Mount
	// code, bins and modules are sandbox paths: of the server's own code, for
	// PATH, and for PYTHONPATH.
	code, bins, modules []string
	// searched holds the sandbox folders that are listed in search of modules.
	searched []string
	// folders holds the sandbox folders to make, empty.
	folders []string
	// dir is the host folder that a command starts in.
	dir    string
	places int
	// userBase is where Python finds the packages of `pip install --user`.
	userBase string
}

func (l *layout) mount(m contain.Mount) {
	if !slices.ContainsFunc(l.mounts, func(o contain.Mount) bool { return o.Target == m.Target }) {
		l.mounts = append(l.mounts, m)
	}
}

// newPlace returns an unused sandbox folder for code from outside the workspace.
func (l *layout) newPlace() string {
	if l.places++; l.places == 1 {
		return evidence.PackageDir
	}
	return evidence.PackageDir + strconv.Itoa(l.places)
}

// inside returns where the server sees a host path, if it does.
func (l *layout) inside(hostPath string) (string, bool) {
	if l.onHost {
		return hostPath, true
	}
	var best contain.Mount
	for _, m := range l.mounts {
		if within(m.Source, hostPath) && len(m.Source) > len(best.Source) {
			best = m
		}
	}
	if best.Source == "" {
		return hostPath, isSystem(hostPath)
	}
	return path.Join(best.Target, below(best.Source, hostPath)), true
}

// addCode marks a host path that the server sees as its own code, and returns
// where it sees it.
func (l *layout) addCode(hostPath string) string {
	at, ok := l.inside(hostPath)
	if ok && at != evidence.Workspace {
		l.code = appendNew(l.code, at)
	}
	return at
}

// addSearched marks a host folder that the server sees as one of modules.
func (l *layout) addSearched(hostDir string) {
	if at, ok := l.inside(hostDir); ok {
		l.searched = appendNew(l.searched, at)
	}
}

// addBin puts a host folder that the server sees on its PATH.
func (l *layout) addBin(hostDir string) {
	if at, ok := l.inside(hostDir); ok {
		l.bins = appendNew(l.bins, at)
	}
}

// rewrite translates a value that is a host path, or a list of them, as far as
// the server sees them.
func (l *layout) rewrite(value string) string {
	if l.onHost {
		return value
	}
	parts := filepath.SplitList(value)
	for i, part := range parts {
		if filepath.IsAbs(part) && !isSystem(part) {
			if at, ok := l.inside(realPath(filepath.Clean(part))); ok {
				parts[i] = at
			}
		}
	}
	return strings.Join(parts, string(os.PathListSeparator))
}

func (l *layout) program(argv []string, userEnv map[string]string) contain.Program {
	p := contain.Program{Argv: argv, Code: l.code, Searched: l.searched, Folders: l.folders, Dir: l.dir}
	rest := []string{"/usr/local/bin", "/usr/bin", "/bin"}
	if l.onHost {
		rest = filepath.SplitList(os.Getenv("PATH"))
	} else {
		p.Dir = evidence.Workspace
		// A folder has to be in place before anything is mounted inside it.
		p.Mounts = slices.SortedStableFunc(slices.Values(l.mounts), func(a, b contain.Mount) int {
			return cmp.Compare(a.Target, b.Target)
		})
	}
	// System folders go last, or the folder of one toolchain would shadow the rest.
	own := slices.DeleteFunc(slices.Clone(l.bins), func(dir string) bool { return !l.onHost && slices.Contains(rest, dir) })
	env := map[string]string{"PYTHONDONTWRITEBYTECODE": "1"}
	if l.userBase != "" {
		env["PYTHONUSERBASE"] = l.userBase
	}
	maps.Copy(env, userEnv)
	env["PATH"] = joinList(filepath.SplitList(env["PATH"]), own, rest)
	if len(l.modules) > 0 {
		env["PYTHONPATH"] = joinList(filepath.SplitList(env["PYTHONPATH"]), l.modules)
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		p.Env = append(p.Env, name+"="+env[name])
	}
	return p
}

func joinList(lists ...[]string) string {
	return strings.Join(appendNew(nil, slices.Concat(lists...)...), string(os.PathListSeparator))
}

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
