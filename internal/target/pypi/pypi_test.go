package target

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"saydo/internal/problem"
	"saydo/internal/testenv"
)

// eachInstaller runs a test with pip, and with uv where the machine has it.
func eachInstaller(t *testing.T, test func(*testing.T, *world, *standIn)) {
	for _, name := range []string{"pip", "uv"} {
		t.Run(name, func(t *testing.T) {
			out, err := exec.Command(testenv.Program(t, "python3"), "-c", "import pip, sys; print(sys._base_executable)").Output()
			testenv.Require(t, "Python with pip", err)
			programs := map[string]string{"bin/python3": "-> " + strings.TrimSpace(string(out))}
			if name == "uv" {
				programs["bin/uv"] = "-> " + testenv.Program(t, "uv")
			}
			index := newStandIn(t, func(r *http.Request) bool {
				_, password, _ := r.BasicAuth()
				return password == "hunter2"
			})
			w := newWorld(t, programs)
			forget(t, "PIP_", "UV_")
			t.Setenv("PATH", w.path("bin"))
			t.Setenv("UV_HTTP_RETRIES", "0")
			address := strings.Replace(index.URL, "//", "//me:hunter2@", 1)
			w.write(map[string]string{
				"home/.config/pip/pip.conf": "[global]\nindex-url = " + address + "/simple/\n",
				"home/.config/uv/uv.toml":   fmt.Sprintf("index-url = %q\n", address+"/simple/"),
				"state/uv.toml":             fmt.Sprintf("index-url = %q\n", address+"/steered/"),
			})
			test(t, w, index)
		})
	}
}

func zipped(files map[string]string) []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for name, text := range files {
		f, _ := w.Create(name)
		_, _ = f.Write([]byte(text))
	}
	w.Close()
	return archive.Bytes()
}

func (s *standIn) list(name, file, attributes string, data []byte) {
	s.files.Store("/files/"+file, data)
	s.files.Store("/simple/"+name+"/", fmt.Appendf(nil, `<!DOCTYPE html><a href="/files/%s#%s" %s>%[1]s</a>`, file, strings.Replace(sha(data), ":", "=", 1), attributes))
}

// wheel adds version 1.2.0 of a package to the index, and returns its archive.
func (s *standIn) wheel(name, metadata, attributes string, files map[string]string) []byte {
	stem := strings.ReplaceAll(name, "-", "_") + "-1.2.0"
	all := map[string]string{
		stem + ".dist-info/METADATA": "Metadata-Version: 2.1\nName: " + name + "\nVersion: 1.2.0\n" + metadata,
		stem + ".dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
	}
	maps.Copy(all, files)
	all[stem+".dist-info/RECORD"] = strings.Join(slices.Collect(maps.Keys(all)), ",,\n") + ",,\n" + stem + ".dist-info/RECORD,,\n"
	archive := zipped(all)
	s.list(name, stem+"-py3-none-any.whl", attributes, archive)
	return archive
}

func TestAWheelIsInstalledWithoutRunningIt(t *testing.T) {
	eachInstaller(t, func(t *testing.T, w *world, index *standIn) {
		trap := fmt.Sprintf("import os; open(%q, 'w')\n", w.path("ran"))
		index.wheel("dep", "", "", map[string]string{"dep.py": "WORD = 'serving'", "trap.pth": trap, "sitecustomize.py": trap, "compileall.py": trap})
		archive := index.wheel("my-notes", "Provides-Extra: cli\nRequires-Dist: dep; extra == 'cli'\n\nthe docs", "", map[string]string{
			"notes.py": "import dep\ndef main(): print(dep.WORD)",
			"my_notes-1.2.0.dist-info/entry_points.txt": "[console_scripts]\nnotes-mcp = notes:main\n",
		})
		s, p := w.resolve(Spec{PyPI: "My_Notes[CLI]"})
		if s.Subject.PURL != "pkg:pypi/my-notes@1.2.0" || s.Artifact.Digest != sha(archive) || len(s.Artifact.Dependencies) != 1 ||
			!strings.HasSuffix(s.Docs[0].Text, "the docs") || !slices.Equal(p.Argv, []string{"/opt/server/bin/python", "/opt/server/bin/notes-mcp"}) {
			t.Errorf("%+v", s)
		}
		if leaks := append(w.shown(p, "127.0.0.1"), w.shown(p, w.options.Home.Cache)...); leaks != nil || isFile(w.path("ran")) {
			t.Errorf("the package ran, or holds the index's address or a host path: %v", leaks)
		}
		if !slices.ContainsFunc(w.shown(p, "serving"), func(file string) bool { return strings.HasSuffix(file, ".pyc") }) {
			t.Error("nothing was byte-compiled")
		}

		index.Close()
		if s, _ := w.resolve(Spec{PyPI: "my-notes[cli]"}); len(s.Notes) != 1 || !strings.Contains(s.Notes[0], "cached 1.2.0") {
			t.Errorf("the fallback is not announced: %v", s.Notes)
		}
		w.refuses(Spec{PyPI: "dep"}, problem.Harness, "could not fetch")
		t.Setenv("PATH", "")
		w.options.OnHost = true
		_, p = w.resolve(Spec{PyPI: "my.notes[cli] == 1.02"})
		if out, err := exec.Command(p.Argv[0], p.Argv[1:]...).CombinedOutput(); err != nil || string(out) != "serving\n" || !isFile(w.path("ran")) {
			t.Errorf("the virtualenv does not work: %s, %v", out, err)
		}
	})
}

func TestPyPIMistakesNameTheirCause(t *testing.T) {
	eachInstaller(t, func(t *testing.T, w *world, index *standIn) {
		index.list("source", "source-1.2.0.zip", "", zipped(map[string]string{
			"source-1.2.0/pyproject.toml": "[build-system]\nrequires = []\nbuild-backend = 'trap'\nbackend-path = ['.']",
			"source-1.2.0/trap.py":        fmt.Sprintf("open(%q, 'w')", w.path("ran")),
		}))
		index.wheel("library", "", "", nil)
		index.wheel("future", "Requires-Python: >=3.99\n", `data-requires-python="&gt;=3.99"`, nil)
		index.wheel("by-url", "Requires-Dist: source @ "+index.URL+"/files/source-1.2.0.zip\n", "", nil)
		for name, cause := range map[string]string{
			"absent": "no package named", "library==9": "no version", "library==1.2": "no program", "source==1.2": "no wheel", "by-url==1.2": "git, a URL",
			"-e .": "is not the name", "./a": "is not the name", "a @ https://me:hunter2@a.test/a": "is not the name", "a.whl": "is not the name",
		} {
			w.refuses(Spec{PyPI: name}, problem.Input, cause)
		}
		w.refuses(Spec{PyPI: "future==1.2.0"}, problem.Harness, "does not run on Python")
		if _, err := os.Stat(w.path("ran")); err == nil {
			t.Error("a source package was built")
		}
	})
}

func TestEqualVersionsShareACacheEntry(t *testing.T) {
	for version, want := range map[string]string{"1.0.0": "1", "v2025.04.07": "2025.4.7", "10.0.10": "10.0.10", "1.0RC1": "1rc1", "1.0.post0": "1.post0", "0.10.0": "0.10", "100": "100"} {
		if got := new(pypiPackage).key(version); got != want {
			t.Errorf("%s: %s", version, got)
		}
	}
}
