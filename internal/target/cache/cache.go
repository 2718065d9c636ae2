package target

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"saydo/internal/evidence"
	"saydo/internal/problem"
	"saydo/receipt"
)

// An entry is one installed version of a package. Its folder holds entryFile,
// which no server sees, and treeDir, which is mounted.
type entry struct {
	Subject  receipt.Subject  `json:"subject"`
	Artifact receipt.Artifact `json:"artifact"`
	// Bins maps a program's name to its path in the tree.
	Bins map[string]string `json:"bins"`
	// Own names those of Bins that are the package's, the likeliest first.
	Own     []string      `json:"own"`
	Docs    []Doc         `json:"docs,omitempty"`
	Install *evidence.Run `json:"install,omitempty"`
	// Unbuilt says that a step which needs the sandbox was left out: install
	// scripts, or a try at starting with the newest dependencies.
	Unbuilt bool `json:"unbuilt,omitempty"`
	// HeldBack holds the bounds on dependencies that it needed in order to start.
	HeldBack []string `json:"heldBack,omitempty"`
	// Python is the interpreter that a PyPI package was installed for.
	Python string `json:"python,omitempty"`

	dir string
}

const (
	entryFile     = "entry.json"
	treeDir       = "tree"
	unbuiltSuffix = "~unbuilt"
	stagePrefix   = ".stage-"
)

func (e *entry) tree() string { return filepath.Join(e.dir, treeDir) }

// A source is a package in a registry.
type source interface {
	fmt.Stringer
	// shelf is the cache folder for its versions, and key the name for one of them.
	shelf() string
	key(version string) string
	// pinned is the exact version that was asked for, or "".
	pinned() string
	// latest asks the registry which version is meant. The stage is an empty folder.
	latest(ctx context.Context, r *resolver, stage string) (string, error)
	// install fills the stage's treeDir.
	install(ctx context.Context, r *resolver, stage, version string) (*entry, error)
}

func (r *resolver) packagesDir() string { return realPath(filepath.Join(r.Home.Cache, "packages")) }

// obtain returns a package from the cache, after installing it if need be. An
// entry appears by one rename, so it is whole or absent.
func (r *resolver) obtain(ctx context.Context, s source) (*entry, error) {
	shelf := filepath.Join(r.packagesDir(), s.shelf())
	version := s.pinned()
	find := func() *entry {
		if version == "" {
			return nil
		}
		return r.cached(filepath.Join(shelf, s.key(version)))
	}
	if e := find(); e != nil {
		return e, nil
	}
	stage, release, err := r.takeShelf(ctx, shelf, s)
	if err != nil {
		return nil, err
	}
	defer release()

	if version == "" {
		r.Progress(fmt.Sprintf("looking up %s", s))
		memo := filepath.Join(shelf, ".asked-"+shortHash(s.String()))
		if version, err = s.latest(ctx, r, stage); err != nil {
			last, _ := os.ReadFile(memo)
			version = string(last)
			e := find()
			if e == nil || ctx.Err() != nil || problem.FaultOf(err) == problem.Input {
				return nil, err
			}
			r.note(fmt.Sprintf("the registry did not answer, so %s is the cached %s, which may not be the newest", s, version))
			return e, nil
		}
		if err := os.WriteFile(memo, []byte(version), 0o600); err != nil {
			return nil, cacheProblem(err)
		}
	}
	// Another process may have installed it while this one waited.
	if e := find(); e != nil {
		return e, nil
	}
	r.Progress(fmt.Sprintf("installing %s", s))
	e, err := s.install(ctx, r, stage, version)
	if err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	e.dir = filepath.Join(shelf, s.key(version))
	if e.Unbuilt {
		e.dir += unbuiltSuffix
	}
	return e, e.commit(stage)
}

// takeShelf locks a package's folder, and makes an empty stage in it.
func (r *resolver) takeShelf(ctx context.Context, shelf string, s source) (stage string, release func(), err error) {
	if err := os.MkdirAll(shelf, 0o700); err != nil {
		return "", nil, cacheProblem(err)
	}
	lock := flock.New(filepath.Join(shelf, ".lock"))
	held, err := lock.TryLock()
	if err == nil && !held {
		r.Progress(fmt.Sprintf("waiting for another saydo that is fetching %s", s))
		_, err = lock.TryLockContext(ctx, 50*time.Millisecond)
	}
	if err != nil {
		return "", nil, cacheProblem(err)
	}
	release = func() {
		// With the lock held, any other stage was left by a process that was killed.
		for _, dir := range matches(shelf, stagePrefix+"*") {
			RemoveTree(dir)
		}
		_ = lock.Unlock()
	}
	if stage, err = os.MkdirTemp(shelf, stagePrefix); err != nil {
		release()
		return "", nil, cacheProblem(err)
	}
	return stage, release, nil
}

// cached returns the entry in dir, or nil if there is none that can be used.
func (r *resolver) cached(dir string) *entry {
	dirs := []string{dir}
	if !r.canRunScripts() {
		dirs = append(dirs, dir+unbuiltSuffix)
	}
	for _, dir := range dirs {
		e := &entry{dir: dir}
		data, err := os.ReadFile(filepath.Join(dir, entryFile))
		if err == nil && json.Unmarshal(data, e) == nil && isDir(e.tree()) && (e.Python == "" || isFile(e.Python)) {
			return e
		}
	}
	return nil
}

func (r *resolver) canRunScripts() bool { return r.RunScripts != nil && !r.OnHost }

// commit moves the stage's tree into the cache, and leaves all else behind.
func (e *entry) commit(stage string) error {
	ready := filepath.Join(stage, "ready")
	data, err := json.Marshal(e)
	if err == nil {
		err = os.Mkdir(ready, 0o700)
	}
	if err == nil {
		err = os.Rename(filepath.Join(stage, treeDir), filepath.Join(ready, treeDir))
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(ready, entryFile), data, 0o600)
	}
	if err == nil {
		_ = os.Rename(e.dir, filepath.Join(stage, "damaged"))
		err = os.Rename(ready, e.dir)
	}
	if err != nil {
		return cacheProblem(err)
	}
	return nil
}

// scratchDir returns a folder that lasts until the server is closed.
func (r *resolver) scratchDir() (string, error) {
	parent := filepath.Join(realPath(r.Home.Cache), "scratch")
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", cacheProblem(err)
	}
	for _, dir := range matches(parent, "*") {
		// No run lasts a day, so its process was killed.
		if info, err := os.Stat(dir); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			RemoveTree(dir)
		}
	}
	dir, err := os.MkdirTemp(parent, "")
	if err != nil {
		return "", cacheProblem(err)
	}
	r.server.scratch = append(r.server.scratch, dir)
	return dir, nil
}

// writeFiles creates text files under dir, with their folders.
func writeFiles(dir string, files map[string]string) error {
	for name, text := range files {
		path := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if err == nil {
			err = os.WriteFile(path, []byte(text), 0o644)
		}
		if err != nil {
			return cacheProblem(err)
		}
	}
	return nil
}

func cacheProblem(err error) error {
	return problem.Harnessf("the package cache cannot be written: %w", err).WithHint("free some space, or set SAYDO_HOME to another folder")
}

// caseSafe spells text so that a file system that ignores case keeps it apart.
func caseSafe(text string) string {
	if lower := strings.ToLower(text); lower != text {
		return lower + "~" + shortHash(text)
	}
	return text
}
