package target_test

import (
	"slices"
	"testing"

	"saydo/declaration"
	"saydo/internal/sandbox/contain"
	"saydo/internal/target/host"
	"saydo/internal/target/targettest"
)

func TestAPathThatTheServerIsToldToUseGetsAnEmptyFolder(t *testing.T) {
	w := targettest.WithToolchains(t, map[string]string{"home/project/s.js": "", "home/notes/db.json": "SECRET", "srv/out/": "", "srv/logs/old": "SECRET"})
	spec := w.Command("node s.js ROOT/srv/out ~/new")
	spec.Env = []string{"DB=" + w.Home + "/notes/db.json", "LOG=" + w.Root + "/srv/logs/new/today", "KEY=" + w.Home + "/.ssh/id_rsa", "ROUTE=/v1/api", "CONF=/etc/passwd"}
	s, p := w.Resolve(spec)
	w.WantArgv(p, "NODE /workspace/s.js ROOT/srv/out /home/agent/new")
	if want := []string{w.Path("srv/out"), "/home/agent/notes", w.Path("srv/logs/new")}; !slices.Equal(p.Folders, want) {
		t.Errorf("folders are %v, want %v", p.Folders, want)
	}
	for name, want := range map[string]string{"DB": "/home/agent/notes/db.json", "KEY": w.Home + "/.ssh/id_rsa", "ROUTE": "/v1/api"} {
		if got := s.UserEnv[name]; got != want || s.Private[got] == "" {
			t.Errorf("%s is %s, shown as %q", name, got, s.Private[got])
		}
	}
}

func TestADeclaredHostPathIsFoundInTheSandbox(t *testing.T) {
	w := targettest.WithToolchains(t, map[string]string{"home/project/s.js": "", "srv/notes/a": ""})
	spec := w.Command("node s.js")
	spec.Env, spec.Mounts = []string{"DB=" + w.Home + "/.db/main"}, []string{w.Path("srv/notes") + ":/notes"}
	s, _ := w.Resolve(spec)
	for declared, want := range map[string][]string{
		w.Project + "/data": {"/workspace/data"}, w.Path("srv/notes/a"): {"/notes/a"}, w.Home + "/.db": {"/home/agent/.db/main"},
		// To lie in a declared folder does not put the whole workspace in scope.
		w.Root: {"/home/agent/.db/main"}, w.Path("other"): nil, "data": nil,
	} {
		scope := []declaration.Invariant{{Params: declaration.Params{Paths: []string{declared}}}}
		if got := s.Localize(scope)[0].Params.Paths[1:]; !slices.Equal(got, want) || len(scope[0].Params.Paths) != 1 {
			t.Errorf("%s is at %v, want %v", declared, got, want)
		}
	}
}

func TestASystemFolderIsNoWorkspace(t *testing.T) {
	w := targettest.WithToolchains(t, map[string]string{"home/project/s.js": ""})
	spec := w.Command("node ~/project/s.js")
	spec.Dir = "/etc"
	if _, p := w.Resolve(spec); slices.ContainsFunc(p.Mounts, func(m contain.Mount) bool { return m.Source == host.RealPath("/etc") }) {
		t.Errorf("the server sees %v", p.Mounts)
	}
}
