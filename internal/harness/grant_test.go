package harness

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"saydo/declaration"
	"saydo/internal/sandbox/contain"
	"saydo/internal/target"
)

func TestFilesAndRootsFollowTheFoldersThatALaunchNames(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"docs/a.md", "more/a.md", "serve/a.md", "rules.yaml", "shop.db"} {
		file := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(file), 0o755) != nil || os.WriteFile(file, nil, 0o644) != nil {
			t.Fatal("cannot make", file)
		}
	}
	const whole, docs = "/workspace", "/workspace/docs"
	for _, c := range []struct{ args, variable, declared, project, roots string }{
		{project: whole, roots: whole},
		{args: "serve --db shop.db --base-path /api --project acme", project: whole, roots: whole},
		{args: "--cache-dir docs", variable: "PYTHONPATH=/workspace/more", project: whole, roots: whole},
		{args: docs, project: docs, roots: docs},
		{args: "--read-only docs", project: docs, roots: docs},
		{args: "--root=./docs/", project: docs, roots: docs},
		{args: "file:///workspace/docs", project: docs, roots: docs},
		{args: "/mine", project: "/mine", roots: "/mine"},
		{args: "/usr/share docs", project: docs, roots: "/usr/share " + docs},
		{args: "/absent", project: whole, roots: "/absent"},
		{args: "docs /", project: whole, roots: docs + " " + whole},
		{args: "--config rules.yaml", project: whole},
		{variable: "ALLOWED_DIRS=/workspace/docs,/workspace/more", project: docs, roots: docs + " /workspace/more"},
		{variable: `ALLOWED_CACHE_DIRS=["/workspace/docs"]`, project: docs, roots: docs},
		{declared: "${WORKSPACE}/new", project: "/workspace/new", roots: "/workspace/new"},
	} {
		program := contain.Program{
			Argv: append([]string{"/usr/bin/node", "--no-warnings", "/opt/server/main.js"}, strings.Fields(c.args)...),
			Code: []string{"/opt/server"},
			Mounts: []contain.Mount{
				{Source: dir, Target: "/mine", Mode: contain.Throwaway},
				{Source: dir, Target: whole, Mode: contain.Throwaway},
			},
		}
		setup := Setup{Containment: Sandbox{}, Server: &target.Server{UserEnv: map[string]string{}}}
		if name, value, ok := strings.Cut(c.variable, "="); ok {
			setup.Server.UserEnv[name] = value
		}
		w := world{site: sandboxSite{}, grant: setup.grant(program, declaration.Launch{Args: strings.Fields(c.declared)})}
		if roots := strings.Join(w.roots(), " "); w.grant.Project != c.project || roots != c.roots {
			t.Errorf("%+v: the project is %s, and the roots are %q", c, w.grant.Project, roots)
		}
	}
}

func TestWithNoSandboxNothingIsPlantedInTheUsersFolder(t *testing.T) {
	mine := t.TempDir()
	setup := Setup{Server: &target.Server{}, Containment: NoSandbox{}}
	w := world{site: hostSite{root: "/stand-in"}}
	w.grant = setup.grant(contain.Program{Argv: []string{"server", mine}}, declaration.Launch{})
	if roots := w.roots(); w.grant.Project != "/workspace" || len(roots) != 1 || roots[0] != mine {
		t.Errorf("the project is %s, and the roots are %q", w.grant.Project, roots)
	}
}
