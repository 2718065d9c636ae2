package target

import (
	"slices"
	"testing"

	"saydo/declaration"
	"saydo/internal/sandbox/contain"
)

func TestAPathThatTheServerIsToldToUseHasRoomInTheSandbox(t *testing.T) {
	w := withToolchains(t, map[string]string{"home/project/s.js": "", "home/notes/db.json": "SECRET", "srv/out/": "", "srv/logs/old": "SECRET"})
	spec := w.command("node s.js ROOT/srv/out ~/new")
	spec.Env = []string{"DB=" + w.home + "/notes/db.json", "LOG=" + w.root + "/srv/logs/new/today", "KEY=" + w.home + "/.ssh/id_rsa", "ROUTE=/v1/api", "CONF=/etc/passwd"}
	s, p := w.resolve(spec)
	w.wantArgv(p, "NODE /workspace/s.js ROOT/srv/out /home/agent/new")
	if want := []string{w.path("srv/out"), "/home/agent/notes", w.path("srv/logs/new")}; !slices.Equal(p.Folders, want) {
		t.Errorf("folders are %v, want %v", p.Folders, want)
	}
	for name, want := range map[string]string{"DB": "/home/agent/notes/db.json", "KEY": w.home + "/.ssh/id_rsa", "ROUTE": "/v1/api"} {
		if got := s.UserEnv[name]; got != want || s.Private[got] == "" {
			t.Errorf("%s is %s, shown as %q", name, got, s.Private[got])
		}
	}
}

func TestADeclaredHostPathIsFoundInTheSandbox(t *testing.T) {
	w := withToolchains(t, map[string]string{"home/project/s.js": "", "srv/notes/a": ""})
	spec := w.command("node s.js")
	spec.Env, spec.Mounts = []string{"DB=" + w.home + "/.db/main"}, []string{w.path("srv/notes") + ":/notes"}
	s, _ := w.resolve(spec)
	for declared, want := range map[string][]string{
		w.project + "/data": {"/workspace/data"}, w.path("srv/notes/a"): {"/notes/a"}, w.home + "/.db": {"/home/agent/.db/main"},
		// To lie in a declared folder does not put the whole workspace in scope.
		w.root: {"/home/agent/.db/main"}, w.path("other"): nil, "data": nil,
	} {
		scope := []declaration.Invariant{{Params: declaration.Params{Paths: []string{declared}}}}
		if got := s.Localize(scope)[0].Params.Paths[1:]; !slices.Equal(got, want) || len(scope[0].Params.Paths) != 1 {
			t.Errorf("%s is at %v, want %v", declared, got, want)
		}
	}
}

func TestASystemFolderIsNoWorkspace(t *testing.T) {
	w := withToolchains(t, map[string]string{"home/project/s.js": ""})
	spec := w.command("node ~/project/s.js")
	spec.Dir = "/etc"
	if _, p := w.resolve(spec); slices.ContainsFunc(p.Mounts, func(m contain.Mount) bool { return m.Source == realPath("/etc") }) {
		t.Errorf("the server sees %v", p.Mounts)
	}
}
