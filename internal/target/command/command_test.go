package command_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"saydo/internal/problem"
	"saydo/internal/target"
	"saydo/internal/target/host"
	"saydo/internal/target/targettest"
	"saydo/internal/testenv"
)

func TestTheWorkspaceHidesSecretsAtAnyDepth(t *testing.T) {
	files := map[string]string{"home/project/s.js": "server", "home/project/README.md": "docs", "home/project/.env.local": "-> conf/live.txt",
		"home/project/out": "-> ROOT/home"}
	for _, name := range strings.Fields(`.env a/b/c/.ENV.production prod.env .npmrc .git/config .git/modules/m/config tls/server.key a/id_ed25519
		.aws/config .mcp.json mcp.json .cursor/mcp.json credentials.json conf/live.txt node_modules/x/.env state/issuer terraform.tfstate gha-creds-0a1b.json secrets/db`) {
		files["home/project/"+name] = "SECRET"
	}
	needed := strings.Fields("lib/credentials.py lib/secrets/index.js config .git/HEAD node_modules/x/ca.pem .venv/lib/certifi/cacert.pem .venv/pyvenv.cfg")
	for _, name := range needed {
		files["home/project/"+name] = "NEEDED"
	}
	w := targettest.WithToolchains(t, files)
	w.Options.Home.Data = w.Project + "/state"
	s, p := w.Resolve(w.Command("node ROOT/home/project/s.js"))
	w.WantArgv(p, "NODE /workspace/s.js")
	if got := w.Shown(p, "NEEDED"); len(got) != len(needed) {
		t.Errorf("the server sees only %v", got)
	}
	if !slices.Contains(p.Code, "/workspace/s.js") || !slices.Contains(p.Code, "/workspace/node_modules") || slices.Contains(p.Code, "/workspace") {
		t.Errorf("code is %v", p.Code)
	}
	if s.Artifact.Digest != targettest.Digest([]byte("server")) || !slices.Equal(s.Docs, []target.Doc{{Name: "README.md", Text: "docs"}}) || s.Subject.Name != "" {
		t.Errorf("%+v", s)
	}
}

func TestInTheHomeFolderOnlyNamedFilesAreShown(t *testing.T) {
	w := targettest.WithToolchains(t, map[string]string{"home/s.py": "import helper", "home/helper.py": "NEEDED", "home/other.py": "SECRET",
		"home/data.csv": "NEEDED", "home/.env": "SECRET", "home/Documents/tax": "SECRET", "home/package.json": "SECRET"})
	for dir, want := range map[string]string{
		w.Home: "PYTHON /workspace/s.py /workspace/data.csv /workspace/.env /workspace /workspace",
		w.Root: "PYTHON /workspace/home/s.py /workspace/home/data.csv /workspace/.env /workspace /workspace",
	} {
		spec := w.Command("python3 ~/s.py ~/data.csv ~/.env ~/Documents ~")
		spec.Dir = dir
		_, p := w.Resolve(spec)
		w.WantArgv(p, want)
		if got := w.Shown(p, "NEEDED"); len(got) != 2 {
			t.Errorf("the server sees %v", got)
		}
	}
}

func TestCodeOutsideTheFolderIsShownNarrowly(t *testing.T) {
	w := targettest.WithToolchains(t, map[string]string{
		"home/app/package.json": "{}", "home/app/dist/s.js": "#!/usr/bin/env node\n", "home/app/node_modules/x/i.js": "NEEDED", "home/app/.env": "SECRET",
		"home/loose/s.js": "require('./lib/a')", "home/loose/lib/a.js": "NEEDED", "home/loose/notes.json": "SECRET",
		"home/go/bin/server": targettest.Binary + "NEEDED", "home/go/bin/other": "SECRET",
		"home/tool/pyvenv.cfg": "home = ROOT/home/.pyenv/versions/3/bin", "home/tool/bin/python": "-> ROOT/home/.pyenv/versions/3/bin/python3",
		"home/tool/bin/serve": "#!ROOT/home/tool/bin/python\n", "home/tool/lib/python3.12/site-packages/m.py": "NEEDED", "bin/serve": "-> ROOT/home/tool/bin/serve",
	})
	for line, want := range map[string][2]string{
		"../app/dist/s.js":    {"NODE /opt/server/dist/s.js", "/opt/server/node_modules/x/i.js"},
		"node ~/loose/s":      {"NODE /opt/server/s.js", "/opt/server/lib/a.js"},
		"~/go/bin/server mcp": {"/opt/server/server mcp", "/opt/server/server"},
		"serve":               {"ROOT/home/tool/bin/python ROOT/home/tool/bin/serve", w.Home + "/tool/lib/python3.12/site-packages/m.py"},
	} {
		_, p := w.Resolve(w.Command(line))
		w.WantArgv(p, want[0])
		if got := w.Shown(p, "NEEDED"); !slices.Equal(got, want[1:]) {
			t.Errorf("%s sees %v", line, got)
		}
	}
}

func TestAFolderArgumentIsShownOnlyIfMounted(t *testing.T) {
	w := targettest.WithToolchains(t, map[string]string{"home/project/s.js": "", "home/project/link": "-> ../diary.txt", "home/notes/a": "NOTE", "home/notes/.env": "SECRET"})
	spec := w.Command("node s.js --root=ROOT/home/notes link")
	s, p := w.Resolve(spec)
	w.WantArgv(p, "NODE /workspace/s.js --root=/workspace link")
	if w.Shown(p, "NOTE") != nil || !strings.Contains(s.Notes[0], "--mount") {
		t.Errorf("%v %v", p.Mounts, s.Notes)
	}
	spec.Mounts, spec.Env = []string{"../notes:/data"}, []string{"FILE=" + w.Home + "/notes/a"}
	_, p = w.Resolve(spec)
	w.WantArgv(p, "NODE /workspace/s.js --root=/data link")
	if !slices.Equal(w.Shown(p, "NOTE"), []string{"/data/a"}) || !slices.Contains(p.Env, "FILE=/data/a") {
		t.Errorf("%+v", p)
	}
}

func TestLaunchersAreTakenOff(t *testing.T) {
	w := targettest.WithToolchains(t, map[string]string{
		"home/project/package.json":         `{"scripts":{"start":"A=1 node s.js --stdio"}}`,
		"home/project/s.js":                 "#!/usr/bin/env -S node --no-warnings\r\n",
		"home/project/node_modules/.bin/it": "-> ../../s.js",
		"home/project/py/__main__.py":       "",
		"home/jdk/bin/java":                 targettest.Binary,
		"home/project/py/s.py":              "",
		"home/project/py/.venv/pyvenv.cfg":  "",
		"home/project/py/.venv/bin/python":  "-> ROOT/home/.pyenv/versions/3/bin/python3",
	})
	for line, want := range map[string]string{
		"env A=1 node s.js":      "NODE /workspace/s.js",
		"npm run -s start -- -v": "NODE /workspace/s.js --stdio -v",
		"npx -y it x":            "NODE --no-warnings /workspace/s.js x",
		`sh -c "exec node s.js"`: "NODE /workspace/s.js",
		`sh -c "cd py && . .venv/bin/activate && python s.py"`: "/workspace/.venv/bin/python /workspace/s.py",
		`sh -c "cd py && make && node s.js"`:                   "/usr/bin/sh -c cd py && make && node s.js",
		"~/jdk/bin/java -jar s.js":                             "ROOT/home/jdk/bin/java -XX:-UsePerfData -jar /workspace/s.js",
		"python3 py":                                           "PYTHON /workspace/py/__main__.py",
		"python3 -um py.s":                                     "PYTHON -um py.s",
		"uv --directory py run s.py":                           "/workspace/.venv/bin/python /workspace/s.py",
		"uv run --project py py/s.py":                          "/workspace/py/.venv/bin/python /workspace/py/s.py",
		"node s.js file://ROOT/home/project/a":                 "NODE /workspace/s.js file:///workspace/a",
		"cmd /c python3 -u -m py.s -v":                         "PYTHON -u -m py.s -v",
	} {
		_, p := w.Resolve(w.Command(line))
		w.WantArgv(p, want)
	}
	if asked := host.ReadInside(w.Root, "asked", 100); len(asked) > 2 {
		t.Errorf("pyenv was asked %d times for the same answer", len(asked))
	}
}

func TestAServerCannotSupplyAVersionManager(t *testing.T) {
	w := targettest.WithToolchains(t, map[string]string{"home/project/shims/s": "#!/bin/sh\n# pyenv", "home/project/bin/pyenv": "#!/bin/sh\necho >ROOT/ran"})
	w.Resolve(w.Command("shims/s"))
	if host.IsFile(w.Path("ran")) {
		t.Error("the project's program ran on the host")
	}
}

func TestMistakesInACommandNameTheirCause(t *testing.T) {
	w := targettest.WithToolchains(t, map[string]string{"home/project/s.js": "", "home/project/loop": "#!./loop", "home/project/odd": "#!/no/such/python",
		"home/other/s.js": ""})
	for line, cause := range map[string]string{
		"no-such-program": "not found on PATH", "./absent": "does not exist", "node absent.js": "does not exist", "./loop": "back to itself",
		"./odd": "interpreter", "docker exec x": "container", "npx": "no program", "npx --workspace=b a": "--workspace",
		"python3 ../other": "is a folder", "python3 my server.py": "does not exist",
		"poetry run s.py": "no virtualenv", "npm start": "no script", "node ~/.ssh/id_rsa": "secret",
	} {
		w.Refuses(w.Command(line), problem.Input, cause)
	}
	for _, line := range []string{"node ../other/s.js", "npm --prefix ../other start"} {
		spec := w.Command(line)
		spec.Untrusted = true
		w.Refuses(spec, problem.Input, "outside that project")
	}
}

func TestAScriptAmongTheStateRunsWithoutShowingIt(t *testing.T) {
	w := targettest.WithToolchains(t, map[string]string{"state/s.js": "", "state/issuer": "SECRET"})
	spec := w.Command("node s.js issuer")
	spec.Dir = w.Options.Home.Data
	_, p := w.Resolve(spec)
	w.WantArgv(p, "NODE /workspace/s.js issuer")
}

func TestPythonFindsWhatPipInstalledForTheUser(t *testing.T) {
	w := targettest.WithToolchains(t, map[string]string{"home/project/s.py": "", "home/.local/lib/python3.12/site-packages/m.py": "NEEDED", "home/.local/share/a": "SECRET"})
	_, p := w.Resolve(w.Command("python3 s.py"))
	w.WantArgv(p, "PYTHON /workspace/s.py")
	if w.Shown(p, "NEEDED") == nil || !slices.Contains(p.Env, "PYTHONUSERBASE="+w.Home+"/.local") {
		t.Errorf("%+v", p)
	}
}

func TestGoRunIsCompiledBeforehandWithoutSecrets(t *testing.T) {
	cache, err := exec.Command(testenv.Program(t, "go"), "env", "GOCACHE").Output()
	testenv.Require(t, "Go's build cache", err)
	t.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
	w := targettest.NewWorld(t, map[string]string{
		"bin/go": "-> " + testenv.Program(t, "go"), "home/.config/go/telemetry/mode": "off",
		"home/project/go.mod": "module notes\n\ngo 1.22", "home/project/data/a.txt": "NEEDED-1", "home/project/data/a.key": "SECRET-1",
		"home/project/main.go": "package main\nimport \"embed\"\n//go:embed data\nvar data embed.FS\nfunc main() { data.Open(\"a\") }",
	})
	_, p := w.Resolve(w.Command("go run . serve"))
	if !slices.Equal(p.Argv, []string{"/opt/server/notes", "serve"}) || w.Shown(p, "SECRET-1") != nil || !slices.Contains(w.Shown(p, "NEEDED-1"), p.Argv[0]) {
		t.Errorf("%v holds %v", p.Argv, w.Shown(p, "SECRET-1"))
	}
}
