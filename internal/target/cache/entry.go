package cache

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"

	"saydo/internal/evidence"
	"saydo/internal/problem"
	"saydo/internal/target/host"
	"saydo/internal/target/kind"
	"saydo/receipt"
)

// An Entry is one installed version of a package. Its folder holds the entry as
// JSON, which no server sees, and [TreeDir], which is mounted.
type Entry struct {
	Subject  receipt.Subject  `json:"subject"`
	Artifact receipt.Artifact `json:"artifact"`
	// Bins maps a program's name to its path in the tree.
	Bins map[string]string `json:"bins"`
	// Own names those of Bins that are the package's, the likeliest first.
	Own     []string      `json:"own"`
	Docs    []kind.Doc    `json:"docs,omitempty"`
	Install *evidence.Run `json:"install,omitempty"`
	// Unbuilt says that a step which needs the sandbox was left out: install
	// scripts, or a try at starting with the newest dependencies.
	Unbuilt bool `json:"unbuilt,omitempty"`
	// HeldBack holds the bounds on dependencies that it needed in order to start.
	HeldBack []string `json:"heldBack,omitempty"`
	// Python is the interpreter that a PyPI package was installed for. The entry
	// is of no use once that is gone.
	Python string `json:"python,omitempty"`

	dir string
}

// TreeDir is the folder of an entry, or of a stage, that holds the installed files.
const TreeDir = "tree"

const entryFile = "entry.json"

// Tree returns the host folder of the installed files.
func (e *Entry) Tree() string { return filepath.Join(e.dir, TreeDir) }

// SandboxPath returns where a file of the tree is in the sandbox.
func SandboxPath(name string) string { return path.Join(evidence.PackageDir, name) }

// Describe returns the result for the package, with Starts and Args left to fill in.
// Its programs are the package's own, or only bin if that is not "".
func (e *Entry) Describe(bin string) (*kind.Result, error) {
	bins := e.Own
	if bin != "" {
		if _, ok := e.Bins[bin]; !ok {
			return nil, kind.NoSuchBin(e.Subject.Name, bin, e.Own)
		}
		bins = []string{bin}
	}
	if len(bins) == 0 {
		return nil, problem.Inputf("%s %s has no program to start", e.Subject.Name, e.Subject.Version).
			WithHint("it may be a library; its README should name the package or command of the server")
	}
	return &kind.Result{
		Subject:  e.Subject,
		Artifact: e.Artifact,
		Bins:     bins,
		Docs:     e.Docs,
		Install:  e.Install,
		HeldBack: e.HeldBack,
		Starts:   map[string][]string{},
	}, nil
}

// load returns the entry in dir, or nil if there is none that can be used.
func load(dir string) *Entry {
	e := &Entry{dir: dir}
	data, err := os.ReadFile(filepath.Join(dir, entryFile))
	if err != nil || json.Unmarshal(data, e) != nil || !host.IsDir(e.Tree()) {
		return nil
	}
	if e.Python != "" && !host.IsFile(e.Python) {
		return nil
	}
	return e
}

// commit moves the stage's tree into the cache, and leaves all else behind.
func (e *Entry) commit(stage string) error {
	data, err := json.Marshal(e)
	if err != nil {
		return err
	}
	ready := filepath.Join(stage, "ready")
	if err := os.Mkdir(ready, 0o700); err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(stage, TreeDir), filepath.Join(ready, TreeDir)); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(ready, entryFile), data, 0o600); err != nil {
		return err
	}
	// Whatever is there could not be loaded. It goes when the stage is removed.
	_ = os.Rename(e.dir, filepath.Join(stage, "damaged"))
	return os.Rename(ready, e.dir)
}
