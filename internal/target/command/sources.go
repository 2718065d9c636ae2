package target

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"saydo/internal/limits"
)

// sources are the host's files that a script needs in order to run.
type sources struct {
	// code holds modules, and folders of nothing else. To read them is to run.
	code []string
	// data holds the other files and folders beside the script that it names.
	data []string
	// searched holds the folders that are listed in search of modules.
	searched []string
}

// A follower follows a script's imports. What the server would not see anyway,
// it takes only from the script's surroundings, since the script chooses it.
type follower struct {
	*resolver
	sources
	kinds []string
	// top is the script's folder, or the one that holds its Python package.
	// Modules may lie anywhere under bound.
	top, bound string
	// roots are where Python looks for a module.
	roots []string
	queue []string
	seen  map[string]bool
	// listed holds the sorted names in each folder that was looked at.
	listed map[string][]string
}

// sourcesOf returns file and what it evidently needs. Roots are further folders
// on Python's path.
func (r *resolver) sourcesOf(file string, roots []string) sources {
	f := &follower{resolver: r, kinds: moduleKinds(file), top: filepath.Dir(file), seen: map[string]bool{file: true}}
	f.code, f.queue, f.listed = []string{file}, []string{file}, map[string][]string{}
	if len(f.kinds) == 0 || isSystem(file) {
		return f.sources
	}
	if f.kinds[0] == ".py" {
		f.searched = []string{f.top}
		for isFile(filepath.Join(f.top, "__init__.py")) && f.top != r.spec.Dir && !r.host.mixed(f.top) {
			f.code, f.top = append(f.code, f.top), filepath.Dir(f.top)
		}
		f.roots = appendNew([]string{filepath.Dir(file)}, slices.Concat(roots, []string{f.top})...)
	}
	if f.bound = filepath.Dir(f.top); r.host.mixed(f.bound) || r.host.mixed(f.top) {
		f.bound = f.top
	}
	if isBuildFolder(f.top) && f.top != r.spec.Dir {
		f.code, f.queue = append(f.code, f.top), nil
	} else if strings.Contains(filepath.ToSlash(file), "/node_modules/") {
		f.queue = nil // All of that folder is code.
	}
	for ; len(f.queue) > 0; f.queue = f.queue[1:] {
		f.follow(f.queue[0])
	}
	f.addRuntimeFiles()
	return f.sources
}

func (f *follower) follow(file string) {
	dir := filepath.Dir(file)
	text := string(readInside(dir, filepath.Base(file), limits.DocBytes))
	extendsPath := f.kinds[0] == ".py" && strings.Contains(text, "sys.path")
	if extendsPath {
		f.addRoot(filepath.Dir(dir))
	}
	for _, ref := range references(text, f.kinds[0]) {
		path := filepath.Join(dir, ref.path)
		if extendsPath {
			f.addRoot(path)
			f.addRoot(filepath.Join(filepath.Dir(dir), ref.path))
		}
		if f.mayExist(path) {
			f.followReference(path, ref)
		}
	}
	if f.kinds[0] != ".py" {
		return
	}
	for _, name := range pythonImports(text) {
		roots, module := f.roots, strings.TrimLeft(name, ".")
		if dots := len(name) - len(module); dots > 0 {
			roots = []string{filepath.Join(dir, strings.Repeat("../", dots-1))}
		}
		for _, root := range roots {
			f.followImport(root, strings.Split(module, "."))
		}
	}
}

// mayExist reports whether some file's name begins with path. Most strings are
// no paths, and this spares the disk a question for each.
func (f *follower) mayExist(path string) bool {
	dir, start := filepath.Split(path)
	names, known := f.listed[dir]
	if !known {
		entries, _ := os.ReadDir(dir)
		for _, e := range entries {
			names = append(names, e.Name())
		}
		f.listed[dir] = names
	}
	start = strings.TrimSuffix(start, "js") // It may be TypeScript.
	i, _ := slices.BinarySearch(names, start)
	return i < len(names) && strings.HasPrefix(names[i], start)
}

func (f *follower) addRoot(dir string) {
	if isDir(dir) && f.mayTake(dir, f.bound) {
		f.roots = appendNew(f.roots, dir)
	}
}

func (f *follower) followReference(path string, ref reference) {
	files := []string{path}
	if ref.imported && f.kinds[0] != ".py" || f.kinds[0] == ".rb" {
		files = spellings(path, f.kinds)
	}
	for _, file := range files {
		kind := filepath.Ext(file)
		if (slices.Contains(f.kinds, kind) || ref.imported && kind == ".json") && isFile(file) {
			f.addModule(file)
			return
		}
	}
	// A shell script that wraps the server names the real one.
	if f.kinds[0] == ".sh" && isSource(path) && isFile(path) && f.mayTake(path, f.bound) {
		wrapped := f.sourcesOf(realPath(path), f.pythonPath)
		f.code, f.data, f.searched = append(f.code, wrapped.code...), append(f.data, wrapped.data...), append(f.searched, wrapped.searched...)
		return
	}
	if path == f.top || f.host.mixed(f.top) || f.spec.Untrusted || !isFile(path) && !isDir(path) || !f.mayTake(path, f.top) {
		return
	}
	if _, shown := f.layout.inside(path); !shown && len(f.data) < limits.ScriptFiles {
		f.data = appendNew(f.data, path)
	}
	// A folder of plug-ins is listed, and each is loaded.
	for _, kind := range f.kinds {
		for _, file := range matches(path, "*"+kind) {
			if within(f.top, path) && isFile(file) {
				f.searched = appendNew(f.searched, path)
				f.addModule(file)
			}
		}
	}
}

// followImport walks down a dotted name for as long as it names modules.
func (f *follower) followImport(root string, parts []string) {
	dir := root
	for _, part := range parts {
		path := filepath.Join(dir, part)
		switch start := filepath.Join(path, "__init__.py"); {
		case part == "" || !f.mayExist(path):
			return
		case isFile(start):
			if f.addModule(start) && !f.host.mixed(path) {
				f.code = append(f.code, realPath(path))
			}
		case isFile(path + ".py"):
			f.addModule(path + ".py")
			return
		case isDir(path):
			f.searched = appendNew(f.searched, path)
		default:
			return
		}
		dir = path
	}
}

// addModule reports whether file was new, and the server may have it.
func (f *follower) addModule(file string) bool {
	// JSON from further off is as likely to be the user's data.
	tooFar := filepath.Ext(file) == ".json" && filepath.Base(file) != "package.json" && f.host.mixed(f.top) && filepath.Dir(file) != f.top
	if f.seen[file] || tooFar || len(f.seen) >= limits.ScriptFiles || !f.mayTake(file, f.bound) {
		return false
	}
	f.seen[file], file = true, realPath(file)
	f.code = append(f.code, file)
	if kind := filepath.Ext(file); kind != ".json" && kind != ".node" {
		f.queue = append(f.queue, file)
	}
	return true
}

// mayTake reports whether the server sees path already, or may be shown it.
func (f *follower) mayTake(path, bound string) bool {
	resolved := realPath(path)
	if f.host.secret(resolved) || filepath.Ext(resolved) != filepath.Ext(path) {
		return false
	}
	_, shown := f.layout.inside(resolved)
	return shown || resolved == path && within(bound, path) && f.granted(path) == nil
}

// addRuntimeFiles adds what an interpreter reads unasked, around each module.
func (f *follower) addRuntimeFiles() {
	var dirs []string
	for _, module := range f.code {
		dirs = appendNew(dirs, filepath.Dir(module))
	}
	switch f.kinds[0] {
	case ".py":
		f.searched = appendNew(f.searched, f.roots...)
		for _, dir := range appendNew(dirs, f.searched...) {
			if _, shown := f.layout.inside(dir); shown {
				f.addExisting(dir, "__pycache__", "*.egg-info", "*.dist-info")
			}
		}
	case ".js":
		var above []string
		for _, dir := range dirs {
			above = slices.AppendSeq(above, upward(dir))
		}
		for _, dir := range appendNew(nil, above...) {
			if modules := filepath.Join(dir, "node_modules"); isDir(modules) && (within(dir, f.top) || f.mayTake(modules, f.bound)) {
				f.addPackages(modules)
			}
			if _, shown := f.layout.inside(dir); shown {
				f.addExisting(dir, "package.json", "tsconfig.json")
			}
		}
	}
}

// addPackages adds a node_modules folder, and the packages of a monorepo that are linked into it.
func (f *follower) addPackages(modules string) {
	if slices.Contains(f.code, modules) {
		return
	}
	f.code = append(f.code, modules)
	repository := filepath.Dir(modules)
	if f.host.mixed(repository) {
		return
	}
	for _, scope := range append(matches(modules, "@*"), modules) {
		entries, _ := os.ReadDir(scope)
		for _, e := range entries {
			if e.Type()&os.ModeSymlink == 0 {
				continue
			}
			linked := realPath(filepath.Join(scope, e.Name()))
			if !within(modules, linked) && !within(linked, f.spec.Dir) && linked != repository &&
				isFile(filepath.Join(linked, "package.json")) && f.mayTake(linked, repository) {
				f.code = appendNew(f.code, linked)
			}
		}
	}
}

func (f *follower) addExisting(dir string, patterns ...string) {
	for _, pattern := range patterns {
		for _, path := range matches(dir, pattern) {
			if info, err := os.Lstat(path); err == nil && info.Mode()&os.ModeSymlink == 0 {
				f.code = appendNew(f.code, path)
			}
		}
	}
}
