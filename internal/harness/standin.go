package harness

import (
	"context"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"saydo/internal/evidence"
	"saydo/internal/jsontree"
	"saydo/internal/sandbox"
	"saydo/internal/sandbox/network"
)

// A standIn is a temporary folder that plays the sandbox's home, workspace and
// temp folder in a run without a sandbox.
type standIn struct {
	root string
	// dir is the real folder that a command runs in, which counts as workspace too.
	dir string
}

func newStandIn(dir string) (*standIn, error) {
	root, err := os.MkdirTemp("", "saydo-")
	if err != nil {
		return nil, err
	}
	s := &standIn{dir: filepath.ToSlash(dir)}
	s.root, err = filepath.EvalSymlinks(root) // Events hold resolved paths.
	s.root = filepath.ToSlash(s.root)
	return s, err
}

func (s *standIn) start(ctx context.Context, program sandbox.Program, files []sandbox.File, config network.Config) (*sandbox.Process, *network.Network, error) {
	trust := s.root + "/trust"
	for _, dir := range []string{s.root + evidence.Home, s.root + evidence.Workspace, s.root + evidence.TempDir, trust} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, nil, err
		}
	}
	network, proxyEnv, err := network.Proxy(trust, config)
	if err != nil {
		return nil, nil, err
	}
	spec := sandbox.Spec{Program: program, Observe: true}
	spec.Env = withDefaults(spec.Env, append(proxyEnv, homeEnv(s.root+evidence.Home, s.root+evidence.TempDir)...))
	spec.Code = append(slices.Clip(spec.Code), trust)
	if spec.Dir == "" {
		spec.Dir = s.root + evidence.Workspace
	}
	for _, file := range files {
		file.Path = s.root + path.Clean("/"+file.Path) // Wherever a plan puts it, it stays in our folder.
		spec.Files = append(spec.Files, file)
	}
	process, err := sandbox.Start(ctx, spec)
	if err != nil {
		network.Close()
		return nil, nil, err
	}
	return process, network, nil
}

var sandboxFolder = regexp.MustCompile(`(^|file://|[\s="'])(` + evidence.Workspace + `|` + evidence.Home + `|` + evidence.TempDir + `)(/|$|[\s"'])`)

// real returns text with the sandbox's folders replaced by those that the server really has.
func (w *world) real(text string) string {
	if w.outside == nil {
		return text
	}
	return sandboxFolder.ReplaceAllStringFunc(text, func(found string) string {
		parts := sandboxFolder.FindStringSubmatch(found)
		return parts[1] + w.outside.root + parts[2] + parts[3]
	})
}

func (w *world) realArguments(arguments json.RawMessage) json.RawMessage {
	if w.outside == nil {
		return arguments
	}
	tree := jsontree.Of(arguments)
	mapStrings(tree, w.real)
	return tree.Compact()
}

// canonical is the reverse of real, for one path.
func (w *world) canonical(p string) string {
	switch s := w.outside; {
	case s == nil || p == "":
		return p
	case evidence.Within(p, s.root):
		return path.Join("/", p[len(s.root):])
	case s.dir != "" && evidence.Within(p, s.dir):
		return path.Join(evidence.Workspace, p[len(s.dir):])
	}
	return p
}

func (w *world) remove() {
	if w.outside != nil {
		_ = os.RemoveAll(w.outside.root) // What a server made undeletable is left to the system's cleaner.
	}
}
