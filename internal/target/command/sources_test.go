package command_test

import (
	"slices"
	"strings"
	"testing"

	"saydo/internal/sandbox/contain"
	"saydo/internal/target/host"
	"saydo/internal/target/targettest"
)

func wantCode(w *targettest.World, p contain.Program, own, other string) {
	w.Helper()
	for name := range strings.FieldsSeq(own) {
		if !host.WithinAny(name, p.Code) {
			w.Errorf("%s is not code; that is %v", name, p.Code)
		}
	}
	for name := range strings.FieldsSeq(other) {
		if host.WithinAny(name, p.Code) {
			w.Errorf("%s could be read unseen; code is %v", name, p.Code)
		}
	}
}

func TestWhatANodeScriptImportsIsItsCode(t *testing.T) {
	w := targettest.WithToolchains(t, map[string]string{
		"home/project/src/s.js": `import a from "../lib/a.js"; const c = require( './conf' ); read("../notes.json"); require("express")
			for (const name of list(__dirname + "/plugins")) require(name)`,
		"home/project/lib/a.ts": "export * from './b'", "home/project/lib/b/index.js": "", "home/project/src/conf.json": "",
		"home/project/src/plugins/one.js": "", "home/project/src/plugins/keys.txt": "",
		"home/project/notes.json": "", "home/project/src/unused.js": "", "home/project/src/express.js": "",
	})
	_, p := w.Resolve(w.Command("node src/s.js"))
	wantCode(w, p, `/workspace/lib/a.ts /workspace/lib/b/index.js /workspace/src/conf.json /workspace/src/plugins/one.js /workspace/package.json`,
		`/workspace/notes.json /workspace/src/unused.js /workspace/src/express.js /workspace/src/plugins/keys.txt`)
}

func TestWhatAPythonScriptImportsIsItsCode(t *testing.T) {
	w := targettest.WithToolchains(t, map[string]string{
		"home/project/app/s.py": "\ufeffimport os, helper as h\r\nfrom tools import (\r\n  one,  # not other\r\n  two as t)\r\n" +
			"sys.path.insert(0, parent)\r\nimport shared.text",
		"home/project/app/helper.py": "", "home/project/app/__pycache__/helper.pyc": "", "home/project/app/h.py": "",
		"home/project/app/tools/one.py": "from .three import x", "home/project/app/tools/two.py": "", "home/project/app/tools/three.py": "",
		"home/project/app/tools/other.py": "", "home/project/shared/__init__.py": "", "home/project/shared/text.py": "",
	})
	_, p := w.Resolve(w.Command("python3 app/s.py"))
	wantCode(w, p, `/workspace/app/helper.py /workspace/app/__pycache__/helper.pyc /workspace/app/tools/one.py /workspace/app/tools/two.py
		/workspace/app/tools/three.py /workspace/shared/text.py`, `/workspace/app/h.py /workspace/app/tools/other.py`)
	if want := []string{"/workspace", "/workspace/app", "/workspace/app/tools"}; !slices.Equal(slices.Sorted(slices.Values(p.Searched)), want) {
		t.Errorf("searched folders are %v", p.Searched)
	}
}

func TestAScriptElsewhereTakesOnlyItsSurroundings(t *testing.T) {
	const greedy = `require("../lib/a"); read("words.txt", "views", ".env", "link.txt", "../tax.txt", "../../diary.txt"); require("../../far/b")`
	w := targettest.WithToolchains(t, map[string]string{
		"home/app/src/s.js": greedy, "home/app/lib/a.js": "NEEDED", "home/app/src/words.txt": "NEEDED", "home/app/src/views/a.html": "NEEDED",
		"home/app/src/.env": "SECRET", "home/app/src/views/.env": "SECRET", "home/app/src/link.txt": "-> ../../diary.txt",
		"home/app/tax.txt": "SECRET", "home/far/b.js": "SECRET",
		"home/Downloads/s.js": greedy, "home/Downloads/words.txt": "SECRET", "home/Downloads/views/a.js": "SECRET", "home/lib/a.js": "SECRET",
	})
	_, p := w.Resolve(w.Command("node ~/app/src/s.js"))
	w.WantArgv(p, "NODE /opt/server/src/s.js")
	if got := w.Shown(p, "NEEDED"); len(got) != 3 {
		t.Errorf("the server sees %v", got)
	}
	_, p = w.Resolve(w.Command("node ~/Downloads/s.js"))
	w.WantArgv(p, "NODE /opt/server/s.js")
}

func TestPythonPathFindsAModuleElsewhere(t *testing.T) {
	w := targettest.WithToolchains(t, map[string]string{"home/app/src/notes/__main__.py": "NEEDED", "home/app/src/.env": "SECRET"})
	spec := w.Command("python3 -m notes")
	spec.Env = []string{"PYTHONPATH=" + w.Home + "/app/src:" + w.Home}
	s, p := w.Resolve(spec)
	w.WantArgv(p, "PYTHON -m notes")
	if s.Artifact.Digest != targettest.Digest([]byte("NEEDED")) || !slices.Contains(p.Env, "PYTHONPATH=/opt/server:"+w.Home) {
		t.Errorf("%v %v", s.Artifact, p.Env)
	}
}

func TestAMonorepoShowsItsLinkedPackages(t *testing.T) {
	w := targettest.WithToolchains(t, map[string]string{
		"home/repo/apps/s/package.json": "{}", "home/repo/apps/s/dist/s.js": "", "home/repo/notes.txt": "SECRET",
		"home/repo/node_modules/@r/lib": "-> ../../lib", "home/repo/lib/package.json": "NEEDED",
		"home/repo/node_modules/far": "-> ../../far", "home/far/package.json": "SECRET",
	})
	_, p := w.Resolve(w.Command("node ~/repo/apps/s/dist/s.js"))
	w.WantArgv(p, "NODE /opt/server/apps/s/dist/s.js")
	if got := w.Shown(p, "NEEDED"); !slices.Equal(got, []string{"/opt/server/lib/package.json"}) {
		t.Errorf("the server sees %v", got)
	}
}

func TestTheScriptThatAShellWrapperStartsIsCode(t *testing.T) {
	w := targettest.WithToolchains(t, map[string]string{
		"home/project/run": "#!/bin/sh\n. ./lib.sh\nexec node \"${0%/*}/app/s.js\" notes.txt", "home/project/lib.sh": "", "home/project/notes.txt": "",
		"home/project/app/s.js": "require('./a')", "home/project/app/a.js": "",
	})
	_, p := w.Resolve(w.Command("./run"))
	wantCode(w, p, "/workspace/lib.sh /workspace/app/s.js /workspace/app/a.js /workspace/package.json", "/workspace/notes.txt")
}
