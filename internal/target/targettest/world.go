package target

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"saydo/internal/home"
	"saydo/internal/problem"
	"saydo/internal/sandbox/contain"
)

// A world is a home folder with a project in it, and SayDo's state outside.
type world struct {
	testing.TB
	root, home, project string
	options             Options
}

func newWorld(t testing.TB, files map[string]string) *world {
	w := &world{TB: t, root: realPath(t.TempDir())}
	w.home, w.project = w.path("home"), w.path("home/project")
	w.options.Home = home.Folders{Data: w.path("state"), Cache: w.path("state/cache")}
	w.write(map[string]string{"home/project/": "", "state/cache/": "", "bin/": ""})
	w.write(files)
	t.Setenv("HOME", w.home)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("PATH", w.path("bin")+":/usr/bin:/bin")
	return w
}

func (w *world) path(name string) string { return filepath.Join(w.root, name) }

// write makes folders (name/), links ("-> target") and executable files. ROOT
// stands for the world's folder.
func (w *world) write(files map[string]string) {
	for name, text := range files {
		path, text := w.path(name), strings.ReplaceAll(text, "ROOT", w.root)
		w.must(os.MkdirAll(filepath.Dir(path), 0o755))
		if target, ok := strings.CutPrefix(text, "-> "); ok {
			w.must(os.Symlink(target, path))
		} else if strings.HasSuffix(name, "/") {
			w.must(os.MkdirAll(path, 0o755))
		} else {
			w.must(os.WriteFile(path, []byte(text), 0o755))
		}
	}
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err, problem.HintOf(err))
	}
}

func (w *world) try(spec Spec) (*Server, error) {
	if spec.Dir == "" {
		spec.Dir = w.project
	}
	return Resolve(w.Context(), spec, w.options)
}

func (w *world) resolve(spec Spec) (*Server, contain.Program) {
	w.Helper()
	s, err := w.try(spec)
	w.must(err)
	p, err := s.Program("")
	w.must(err)
	return s, p
}

func (w *world) command(line string) Spec {
	words, err := SplitCommand(strings.ReplaceAll(line, "ROOT", w.root))
	w.must(err)
	return Spec{Command: words}
}

func (w *world) refuses(spec Spec, fault problem.Fault, cause string) {
	w.Helper()
	_, err := w.try(spec)
	if err == nil || !strings.Contains(err.Error(), cause) || problem.FaultOf(err) != fault || problem.HintOf(err) == "" {
		w.Errorf("%+v: got %v (fault %v), want %q with a hint", spec, err, problem.FaultOf(err), cause)
	} else if text := err.Error() + problem.HintOf(err); strings.Contains(text, "127.0.0.1") || strings.Contains(text, "hunter2") {
		w.Errorf("the message gives away a mirror or a token: %s", text)
	}
}

// shown returns the sandbox paths of the files that p's mounts show and whose
// content holds text.
func (w *world) shown(p contain.Program, text string) []string {
	var found []string
	for _, m := range p.Mounts {
		if !within(w.root, m.Source) {
			continue
		}
		w.must(filepath.WalkDir(m.Source, func(path string, d fs.DirEntry, err error) error {
			name := below(m.Source, path)
			if err == nil && d.Type().IsRegular() && !withinAny(m.Hide, name) {
				if data, _ := os.ReadFile(path); strings.Contains(string(data), text) {
					found = append(found, filepath.Join(m.Target, name))
				}
			}
			return err
		}))
	}
	return found
}

func sha(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }
