package target

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"saydo/internal/evidence"
	"saydo/internal/problem"
	"saydo/internal/sandbox/contain"
	"saydo/internal/testenv"
)

// A standIn is a package registry on loopback that serves fixed files.
type standIn struct {
	*httptest.Server
	files sync.Map
}

func newStandIn(t testing.TB, allowed func(*http.Request) bool) *standIn {
	s := &standIn{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch data, ok := s.files.Load(r.URL.Path); {
		case !allowed(r):
			w.WriteHeader(http.StatusUnauthorized)
		case !ok:
			w.WriteHeader(http.StatusNotFound)
		default:
			w.Header().Set("Cache-Control", "max-age=600")
			_, _ = w.Write(data.([]byte))
		}
	}))
	t.Cleanup(s.Close)
	return s
}

// forget unsets the variables by which this machine configures its package managers.
func forget(t testing.TB, prefixes ...string) {
	for _, setting := range os.Environ() {
		name, _, _ := strings.Cut(setting, "=")
		if slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(strings.ToUpper(name), p) }) {
			t.Setenv(name, "")
			os.Unsetenv(name)
		}
	}
}

func npmWorld(t testing.TB) (*world, *standIn) {
	programs := map[string]string{"bin/npm": "-> " + testenv.Program(t, "npm"), "bin/node": "-> " + testenv.Program(t, "node")}
	registry := newStandIn(t, func(r *http.Request) bool { return r.Header.Get("Authorization") == "Bearer hunter2" })
	w := newWorld(t, programs)
	forget(t, "NPM_CONFIG_")
	// Neither the project nor a folder above the cache may steer npm.
	steer := "registry=" + registry.URL + "/steered/\n"
	w.write(map[string]string{
		"home/.npmrc":         fmt.Sprintf("registry=%s/\n%s/:_authToken=hunter2\n", registry.URL, strings.TrimPrefix(registry.URL, "http:")),
		"home/project/.npmrc": steer, "state/.npmrc": steer, "state/package.json": `{"workspaces":["**","**/.*/*"]}`,
	})
	return w, registry
}

// publish adds version 1.0.0 of an npm package, and returns its archive.
func (s *standIn) publish(name, members string, files map[string]string) []byte {
	manifest := fmt.Sprintf(`{"name":%q,"version":"1.0.0",%s}`, name, members)
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	w := tar.NewWriter(zipped)
	add := func(name, text string) {
		_ = w.WriteHeader(&tar.Header{Name: "package/" + name, Mode: 0o755, Size: int64(len(text))})
		_, _ = w.Write([]byte(text))
	}
	add("package.json", manifest)
	for name, text := range files {
		add(name, text)
	}
	w.Close()
	zipped.Close()
	sum := sha512.Sum512(archive.Bytes())
	s.files.Store("/"+name+"/-/a.tgz", archive.Bytes())
	s.files.Store("/"+name, fmt.Appendf(nil, `{"name":%q,"dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":%s,"dist":{"tarball":%q,"integrity":"sha512-%s"}}}}`,
		name, strings.TrimSuffix(manifest, "}"), s.URL+"/"+name+"/-/a.tgz", base64.StdEncoding.EncodeToString(sum[:])))
	return archive.Bytes()
}

var serverFiles = map[string]string{"s.js": "#!/usr/bin/env node\nconsole.log('serving')", "README.md": "docs"}

func TestAnNPMPackageIsInstalledOnceAndThenNeedsNothing(t *testing.T) {
	w, registry := npmWorld(t)
	registry.publish("dep", `"main":"i.js"`, nil)
	archive := registry.publish("@acme/notes", `"bin":{"setup":"../../s.js","notes-mcp":"s.js"},"dependencies":{"dep":"^1"}`, serverFiles)

	var installs atomic.Int32
	w.options.Progress = func(text string) {
		if strings.HasPrefix(text, "installing") {
			installs.Add(1)
		}
	}
	var group sync.WaitGroup
	for range 3 {
		group.Go(func() {
			if _, err := w.try(Spec{NPM: "@acme/notes@1.0.0"}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	s, p := w.resolve(w.command("npx -y @acme/notes --stdio"))
	if s.Subject.PURL != "pkg:npm/%40acme/notes@1.0.0" || s.Artifact.Digest != sha(archive) || s.Docs[0].Text != "docs" || s.Notes != nil ||
		len(s.Artifact.Dependencies) != 1 || s.Artifact.Dependencies[0].Name != "dep" || installs.Load() != 1 {
		t.Errorf("%d installs: %+v", installs.Load(), s)
	}
	if !slices.Equal(p.Argv[1:], []string{"/opt/server/node_modules/.bin/notes-mcp", "--stdio"}) || w.shown(p, "127.0.0.1") != nil {
		t.Errorf("%v shows %v", p.Argv, w.shown(p, "127.0.0.1"))
	}
	for text := range s.Private {
		if strings.Contains(text, "acme") {
			t.Errorf("masking %q could garble the package's name", text)
		}
	}

	registry.Close()
	if s, _ := w.resolve(Spec{NPM: "@acme/notes"}); len(s.Notes) != 1 || !strings.Contains(s.Notes[0], "cached 1.0.0") {
		t.Errorf("the fallback is not announced: %v", s.Notes)
	}
	w.refuses(Spec{NPM: "dep"}, problem.Harness, "could not fetch")
	w.write(map[string]string{"only/node": "-> ROOT/bin/node"})
	t.Setenv("PATH", w.path("only"))
	w.resolve(Spec{NPM: "@acme/notes@v1.0.0"})
	w.refuses(Spec{NPM: "dep"}, problem.Harness, "npm was not found")

	w.options.OnHost = true
	s, p = w.resolve(Spec{NPM: "@acme/notes@1.0.0"})
	if out, err := exec.Command(p.Argv[0], p.Argv[1:]...).Output(); err != nil || string(out) != "serving\n" || strings.Contains(p.Argv[1], "/packages/") {
		t.Errorf("an observed run must start from a copy: %v: %s, %v", p.Argv, out, err)
	}
	if s.Close(); isFile(p.Argv[1]) {
		t.Error("the copy outlives the server")
	}
}

func TestInstallScriptsRunOnlyThroughTheSandbox(t *testing.T) {
	w, registry := npmWorld(t)
	log := w.path("log")
	registry.publish("dep", fmt.Sprintf(`"scripts":{"postinstall":"echo $npm_package_name >>%s; exit 1"}`, log), nil)
	registry.publish("built", fmt.Sprintf(`"bin":"s.js","dependencies":{"dep":"1"},"scripts":{"postinstall":"echo 'own' >>%s; echo MADE >made"}`, log), serverFiles)
	spec := Spec{NPM: "built@1.0.0"}
	if s, _ := w.resolve(spec); isFile(log) || s.Install != nil || len(s.Notes) != 1 {
		t.Fatalf("with no sandbox: %+v", s)
	}

	w.options.RunScripts = func(context.Context, contain.Program) (*evidence.Run, error) { return nil, context.Canceled }
	if _, err := w.try(spec); !errors.Is(err, context.Canceled) || len(matches(w.options.Home.Cache, "packages/npm/built/.stage*")) > 0 {
		t.Fatalf("an interrupted install: %v", err)
	}

	w.options.RunScripts = func(_ context.Context, p contain.Program) (*evidence.Run, error) {
		i := slices.IndexFunc(p.Mounts, func(m contain.Mount) bool { return m.Mode == contain.Persistent })
		out, err := exec.Command("sh", "-c", strings.ReplaceAll(p.Argv[2], evidence.PackageDir, p.Mounts[i].Source)).CombinedOutput()
		return &evidence.Run{Notes: []string{string(out)}}, err
	}
	for range 2 {
		s, p := w.resolve(spec)
		if ran := string(readInside(w.root, "log", 100)); ran != "dep\nown\n" || !strings.Contains(s.Install.Notes[0], "dep failed") ||
			!slices.Contains(w.shown(p, "MADE"), "/opt/server/node_modules/built/made") {
			t.Errorf("ran %q: %+v", ran, s.Install)
		}
	}
}

func TestNPMMistakesNameTheirCause(t *testing.T) {
	w, registry := npmWorld(t)
	w.write(map[string]string{"bin/git": "#!/bin/sh\necho >ROOT/ran"})
	registry.publish("library", `"main":"i.js"`, nil)
	registry.publish("from-git", `"dependencies":{"x":"git+`+registry.URL+`/x.git"}`, nil)
	registry.publish("from-url", `"dependencies":{"library":"`+registry.URL+`/library/-/a.tgz"}`, nil)
	for name, cause := range map[string]string{
		"absent": "no package named", "library@2.0.0": "no version", "library@1.0.0": "no program", "from-git": "git, a URL", "from-url": "git, a URL",
	} {
		w.refuses(Spec{NPM: name}, problem.Input, cause)
	}
	if isFile(w.path("ran")) {
		t.Error("git ran")
	}
	for _, name := range []string{"--registry=x", ".", "../a", "user/repo", "a@npm:b", "a@.", "a.tgz", "a@b.tgz", "github:a/b", "https://me:hunter2@a.test/a", "a@"} {
		w.refuses(Spec{NPM: name}, problem.Input, "is not the name")
	}
}

// An npm older than 11.10 ignores --allow-git, which this wrapper takes away.
func TestAnOldNPMStartsNoProgramEither(t *testing.T) {
	w, registry := npmWorld(t)
	npm := realPath(w.path("bin/npm"))
	w.must(os.Remove(w.path("bin/npm")))
	w.write(map[string]string{"bin/git": "#!/bin/sh\necho >ROOT/ran", "bin/npm": "#!/bin/sh\n" +
		`for a; do shift; case $a in --allow-*) ;; *) set -- "$@" "$a";; esac; done; exec ` + npm + ` "$@"`})
	registry.publish("library", `"main":"i.js"`, nil)
	registry.publish("from-git", `"dependencies":{"x":"git+`+registry.URL+`/x.git"}`, nil)
	registry.publish("from-url", `"dependencies":{"library":"`+registry.URL+`/library/-/a.tgz"}`, nil)
	w.refuses(Spec{NPM: "from-git"}, problem.Input, "git, a URL")
	w.refuses(Spec{NPM: "from-url"}, problem.Input, "git, a URL")
	if isFile(w.path("ran")) {
		t.Error("git ran")
	}
}

func TestAMirrorMayKeepItsArchivesElsewhere(t *testing.T) {
	w, registry := npmWorld(t)
	store := newStandIn(t, func(*http.Request) bool { return true })
	store.publish("far", `"bin":"s.js"`, serverFiles)
	listing, _ := store.files.Load("/far")
	registry.files.Store("/far", listing)
	s, _ := w.resolve(Spec{NPM: "far@1.0.0"})
	if all, _ := json.Marshal(s.Artifact); s.Subject.Name != "far" || bytes.Contains(all, []byte("127.0.0.1")) {
		t.Errorf("%s", all)
	}
}

func BenchmarkCachedPackage(b *testing.B) {
	w, registry := npmWorld(b)
	registry.publish("notes", `"bin":"s.js"`, serverFiles)
	w.resolve(Spec{NPM: "notes@1.0.0"})
	for b.Loop() {
		w.resolve(Spec{NPM: "notes@1.0.0"})
	}
}
