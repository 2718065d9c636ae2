package target

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"saydo/internal/problem"
	"saydo/internal/sandbox/contain"
	"saydo/internal/testenv"
)

const binary = "\x7fELF"

// toolchains gives the user a node from nvm and a python3 behind a pyenv shim.
var toolchains = map[string]string{
	"bin/node":                                    "-> ROOT/home/.nvm/v20/bin/node",
	"home/.nvm/v20/bin/node":                      binary,
	"home/.nvm/v20/etc/npmrc":                     "SECRET",
	"home/.nvm/v20/lib/node_modules/npm/npmrc":    "SECRET",
	"home/.pyenv/shims/python3":                   "#!/bin/sh\nexec pyenv exec python3",
	"home/.pyenv/bin/pyenv":                       "#!/bin/sh\necho >>ROOT/asked; echo ROOT/home/.pyenv/versions/3/bin/python3",
	"home/.pyenv/versions/3/bin/python3":          binary,
	"home/.pyenv/versions/3/lib/python3.12/os.py": "stdlib",
	"home/.ssh/id_rsa":                            "SECRET",
	"home/diary.txt":                              "SECRET",
}

func withToolchains(t *testing.T, files map[string]string) *world {
	w := newWorld(t, toolchains)
	w.write(files)
	t.Setenv("PATH", w.path("bin")+":"+w.path("home/.pyenv/shims")+":/usr/bin:/bin")
	return w
}

func (w *world) wantArgv(p contain.Program, want string) {
	w.Helper()
	want = strings.NewReplacer("NODE", w.home+"/.nvm/v20/bin/node", "PYTHON", w.home+"/.pyenv/versions/3/bin/python3", "ROOT", w.root).Replace(want)
	if got := strings.Join(p.Argv, " "); got != want {
		w.Errorf("argv is %s, want %s", got, want)
	}
	if leaks := w.shown(p, "SECRET"); leaks != nil {
		w.Errorf("%s can read %v", want, leaks)
	}
}

func TestTheWorkspaceHidesSecretsAtAnyDepth(t *testing.T) {
	files := map[string]string{"home/project/s.js": "server", "home/project/README.md": "docs", "home/project/.env.local": "-> conf/live.txt",
		"home/project/out": "-> ROOT/home"}
	for _, name := range strings.Fields(`.env a/b/c/.ENV.production prod.env .npmrc .git/config .git/modules/m/config tls/server.key a/id_ed25519
		.aws/config .mcp.json .cursor/mcp.json credentials.json conf/live.txt node_modules/x/.env state/issuer terraform.tfstate gha-creds-0a1b.json secrets/db`) {
		files["home/project/"+name] = "SECRET"
	}
	needed := strings.Fields("lib/credentials.py lib/secrets/index.js config .git/HEAD node_modules/x/ca.pem .venv/lib/certifi/cacert.pem .venv/pyvenv.cfg")
	for _, name := range needed {
		files["home/project/"+name] = "NEEDED"
	}
	w := withToolchains(t, files)
	w.options.Home.Data = w.project + "/state"
	s, p := w.resolve(w.command("node ROOT/home/project/s.js"))
	w.wantArgv(p, "NODE /workspace/s.js")
	if got := w.shown(p, "NEEDED"); len(got) != len(needed) {
		t.Errorf("the server sees only %v", got)
	}
	if !slices.Contains(p.Code, "/workspace/s.js") || !slices.Contains(p.Code, "/workspace/node_modules") || slices.Contains(p.Code, "/workspace") {
		t.Errorf("code is %v", p.Code)
	}
	if s.Artifact.Digest != sha([]byte("server")) || !slices.Equal(s.Docs, []Doc{{"README.md", "docs"}}) || s.Subject.Name != "" {
		t.Errorf("%+v", s)
	}
}

func TestInTheHomeFolderOnlyNamedFilesAreShown(t *testing.T) {
	w := withToolchains(t, map[string]string{"home/s.py": "import helper", "home/helper.py": "NEEDED", "home/other.py": "SECRET",
		"home/data.csv": "NEEDED", "home/.env": "SECRET", "home/Documents/tax": "SECRET", "home/package.json": "SECRET"})
	for dir, want := range map[string]string{
		w.home: "PYTHON /workspace/s.py /workspace/data.csv /workspace/.env /workspace /workspace",
		w.root: "PYTHON /workspace/home/s.py /workspace/home/data.csv /workspace/.env /workspace /workspace",
	} {
		spec := w.command("python3 ~/s.py ~/data.csv ~/.env ~/Documents ~")
		spec.Dir = dir
		_, p := w.resolve(spec)
		w.wantArgv(p, want)
		if got := w.shown(p, "NEEDED"); len(got) != 2 {
			t.Errorf("the server sees %v", got)
		}
	}
}

func TestCodeOutsideTheFolderIsShownNarrowly(t *testing.T) {
	w := withToolchains(t, map[string]string{
		"home/app/package.json": "{}", "home/app/dist/s.js": "#!/usr/bin/env node\n", "home/app/node_modules/x/i.js": "NEEDED", "home/app/.env": "SECRET",
		"home/loose/s.js": "require('./lib/a')", "home/loose/lib/a.js": "NEEDED", "home/loose/notes.json": "SECRET",
		"home/go/bin/server": binary + "NEEDED", "home/go/bin/other": "SECRET",
		"home/tool/pyvenv.cfg": "home = ROOT/home/.pyenv/versions/3/bin", "home/tool/bin/python": "-> ROOT/home/.pyenv/versions/3/bin/python3",
		"home/tool/bin/serve": "#!ROOT/home/tool/bin/python\n", "home/tool/lib/python3.12/site-packages/m.py": "NEEDED", "bin/serve": "-> ROOT/home/tool/bin/serve",
	})
	for line, want := range map[string][2]string{
		"../app/dist/s.js":    {"NODE /opt/server/dist/s.js", "/opt/server/node_modules/x/i.js"},
		"node ~/loose/s":      {"NODE /opt/server/s.js", "/opt/server/lib/a.js"},
		"~/go/bin/server mcp": {"/opt/server/server mcp", "/opt/server/server"},
		"serve":               {"ROOT/home/tool/bin/python ROOT/home/tool/bin/serve", w.home + "/tool/lib/python3.12/site-packages/m.py"},
	} {
		_, p := w.resolve(w.command(line))
		w.wantArgv(p, want[0])
		if got := w.shown(p, "NEEDED"); !slices.Equal(got, want[1:]) {
			t.Errorf("%s sees %v", line, got)
		}
	}
}

func TestAFolderArgumentIsShownOnlyIfMounted(t *testing.T) {
	w := withToolchains(t, map[string]string{"home/project/s.js": "", "home/project/link": "-> ../diary.txt", "home/notes/a": "NOTE", "home/notes/.env": "SECRET"})
	spec := w.command("node s.js --root=ROOT/home/notes link")
	s, p := w.resolve(spec)
	w.wantArgv(p, "NODE /workspace/s.js --root=/workspace link")
	if w.shown(p, "NOTE") != nil || !strings.Contains(s.Notes[0], "--mount") {
		t.Errorf("%v %v", p.Mounts, s.Notes)
	}
	spec.Mounts, spec.Env = []string{"../notes:/data"}, []string{"FILE=" + w.home + "/notes/a"}
	_, p = w.resolve(spec)
	w.wantArgv(p, "NODE /workspace/s.js --root=/data link")
	if !slices.Equal(w.shown(p, "NOTE"), []string{"/data/a"}) || !slices.Contains(p.Env, "FILE=/data/a") {
		t.Errorf("%+v", p)
	}
}

func TestLaunchersAreTakenOff(t *testing.T) {
	w := withToolchains(t, map[string]string{
		"home/project/package.json":         `{"scripts":{"start":"A=1 node s.js --stdio"}}`,
		"home/project/s.js":                 "#!/usr/bin/env -S node --no-warnings\r\n",
		"home/project/node_modules/.bin/it": "-> ../../s.js",
		"home/project/py/__main__.py":       "",
		"home/jdk/bin/java":                 binary,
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
		_, p := w.resolve(w.command(line))
		w.wantArgv(p, want)
	}
	if asked := readInside(w.root, "asked", 100); len(asked) > 2 {
		t.Errorf("pyenv was asked %d times for the same answer", len(asked))
	}
	for line, want := range map[string]string{
		"npx -y @a/b@1 -v":                 "@a/b@1   [] [-v]",
		"npm exec --package=a -- b c":      "a  b [] [c]",
		"pnpm dlx a":                       "a   [] []",
		"bunx --bun a":                     "a   [] []",
		"uvx --with c --from a==1 b -v":    " a==1 b [c] [-v]",
		"uv -q tool run a@1":               " a@1  [] []",
		"pipx run --spec a b":              " a b [] []",
		"/opt/homebrew/bin/uvx -p 3.12 a ": " a  [] []",
	} {
		r := &resolver{spec: w.command(line)}
		c, err := r.unwrap(t.Context())
		if got := fmt.Sprintf("%s %s %s %v %v", c.npm, c.pypi, c.bin, c.with, c.args); err != nil || got != want {
			t.Errorf("%s: %q, %v", line, got, err)
		}
	}
}

func TestAServerCannotSupplyAVersionManager(t *testing.T) {
	w := withToolchains(t, map[string]string{"home/project/shims/s": "#!/bin/sh\n# pyenv", "home/project/bin/pyenv": "#!/bin/sh\necho >ROOT/ran"})
	w.resolve(w.command("shims/s"))
	if isFile(w.path("ran")) {
		t.Error("the project's program ran on the host")
	}
}

func TestMistakesInACommandNameTheirCause(t *testing.T) {
	w := withToolchains(t, map[string]string{"home/project/s.js": "", "home/project/loop": "#!./loop", "home/project/odd": "#!/no/such/python",
		"home/other/s.js": ""})
	for line, cause := range map[string]string{
		"no-such-program": "not found on PATH", "./absent": "does not exist", "node absent.js": "does not exist", "./loop": "back to itself",
		"./odd": "interpreter", "docker run x": "container", "npx": "no program", "npx --registry=http://127.0.0.1 a": "--registry",
		"python3 ../other": "is a folder", "python3 my server.py": "does not exist",
		"uv run s.py": "no virtualenv", "npm start": "no script", "node ~/.ssh/id_rsa": "secret",
	} {
		w.refuses(w.command(line), problem.Input, cause)
	}
	w.refuses(Spec{}, problem.Input, "no server")
	w.refuses(Spec{NPM: "a", PyPI: "a"}, problem.Input, "more than one")
	w.refuses(Spec{NPM: "a", Env: []string{"SAYDO_UNSET"}}, problem.Input, "not set")
	w.refuses(Spec{NPM: "a", Mounts: []string{"absent"}}, problem.Input, "no such file")
	w.refuses(Spec{NPM: "a", Mounts: []string{"s.js:/"}}, problem.Input, "cannot see it")
	for _, line := range []string{"node ../other/s.js", "npm --prefix ../other start"} {
		spec := w.command(line)
		spec.Untrusted = true
		w.refuses(spec, problem.Input, "outside that project")
	}
}

func TestPrivateHoldsWhatCouldBeSecretAndNothingTrivial(t *testing.T) {
	w := withToolchains(t, map[string]string{"home/project/s.js": ""})
	spec := w.command("node s.js notes --stdio --token swordfish --db=pg://me:hunter2@db.test/x Zx81Kq93 .")
	spec.Env, spec.Args = []string{"A=1", "B=true", "C=opensesame", "PIN=4711"}, []string{"--mode", "stdio", "plainword", "/workspace/a"}
	s, _ := w.resolve(spec)
	for _, text := range []string{"swordfish", "hunter2", "pg://me:hunter2@db.test/x", "Zx81Kq93", "opensesame", "4711", "plainword", w.home, w.project} {
		if s.Private[text] == "" {
			t.Errorf("%q is not private", text)
		}
	}
	for _, text := range strings.Fields("s.js notes --stdio --mode . 1 true stdio /workspace/a") {
		if s.Private[text] != "" {
			t.Errorf("%q is private", text)
		}
	}
}

func TestAScriptAmongTheStateRunsWithoutShowingIt(t *testing.T) {
	w := withToolchains(t, map[string]string{"state/s.js": "", "state/issuer": "SECRET"})
	spec := w.command("node s.js issuer")
	spec.Dir = w.options.Home.Data
	_, p := w.resolve(spec)
	w.wantArgv(p, "NODE /workspace/s.js issuer")
}

func TestPythonFindsWhatPipInstalledForTheUser(t *testing.T) {
	w := withToolchains(t, map[string]string{"home/project/s.py": "", "home/.local/lib/python3.12/site-packages/m.py": "NEEDED", "home/.local/share/a": "SECRET"})
	_, p := w.resolve(w.command("python3 s.py"))
	w.wantArgv(p, "PYTHON /workspace/s.py")
	if w.shown(p, "NEEDED") == nil || !slices.Contains(p.Env, "PYTHONUSERBASE="+w.home+"/.local") {
		t.Errorf("%+v", p)
	}
}

func TestGoRunIsCompiledBeforehandWithoutSecrets(t *testing.T) {
	cache, err := exec.Command(testenv.Program(t, "go"), "env", "GOCACHE").Output()
	testenv.Require(t, "Go's build cache", err)
	t.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
	w := newWorld(t, map[string]string{
		"bin/go": "-> " + testenv.Program(t, "go"), "home/.config/go/telemetry/mode": "off",
		"home/project/go.mod": "module notes\n\ngo 1.22", "home/project/data/a.txt": "NEEDED-1", "home/project/data/a.key": "SECRET-1",
		"home/project/main.go": "package main\nimport \"embed\"\n//go:embed data\nvar data embed.FS\nfunc main() { data.Open(\"a\") }",
	})
	_, p := w.resolve(w.command("go run . serve"))
	if !slices.Equal(p.Argv, []string{"/opt/server/notes", "serve"}) || w.shown(p, "SECRET-1") != nil || !slices.Contains(w.shown(p, "NEEDED-1"), p.Argv[0]) {
		t.Errorf("%v holds %v", p.Argv, w.shown(p, "SECRET-1"))
	}
}

func TestObservingKeepsHostPaths(t *testing.T) {
	w := withToolchains(t, map[string]string{"home/project/s.js": ""})
	w.options.OnHost = true
	_, p := w.resolve(w.command("node s.js ~/x"))
	w.wantArgv(p, "NODE ROOT/home/project/s.js ROOT/home/x")
	if p.Mounts != nil || p.Dir != w.project {
		t.Errorf("%+v", p)
	}
}

func FuzzNames(f *testing.F) {
	for _, seed := range []string{"@a/b@^1.2", "a[b, c] == 1.0", "--registry=x", "a@npm:b", "a @ file:///b", "#!/usr/bin/env -S a b\n'''exec' '/a b' \"$0\""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parseShebang([]byte(text))
		if p, err := parseNPM(text); err == nil && (p.name[0] == '-' || strings.ContainsAny(p.wanted, `:/\`) || strings.Count(p.shelf(), "/") != 1) {
			t.Errorf("npm: %+v", p)
		}
		if p, err := parsePyPI(text, nil); err == nil && (p.name[0] == '-' || strings.ContainsAny(p.String(), ":/\\@; \n")) {
			t.Errorf("PyPI: %+v", p)
		}
	})
}
