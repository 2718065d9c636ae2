package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	"saydo/internal/evidence"
	"saydo/internal/sandbox/contain"
)

func TestOnlyAListingThatNoImportNeedsIsAnEvent(t *testing.T) {
	spec := python(t, `
import os, sys
sys.path.insert(0, "/workspace")
import colorsys, importlib.metadata
list(importlib.metadata.distributions()); print(); input()
open("log", "w"); os.utime(".", (1, 1)); import sched; print(); input()
os.listdir("/workspace"); print(); input()`)
	spec.Searched = []string{evidence.Workspace}
	r := start(t, spec)
	r.line()
	expect(t, r.Mark(1))
	r.call()
	expect(t, r.Mark(2), "truncate /workspace/log", "touch /workspace existed")
	r.call()
	expect(t, r.Mark(3), "list /workspace")
}

func TestALinkAmongTheCodeHidesNoRead(t *testing.T) {
	project := t.TempDir()
	ensure(os.Symlink(evidence.Home, filepath.Join(project, "node_modules")))
	spec := shell("read key < node_modules/key", contain.Mount{Source: project, Target: evidence.Workspace, Mode: contain.Throwaway})
	spec.Code = []string{evidence.Workspace + "/node_modules"}
	spec.Files = []File{{Path: evidence.Home + "/key", Data: []byte("k\n")}}
	_, end := complete(t, spec)
	expect(t, end.Events, "read /home/agent/key")
}

func TestALoneScriptCanKeepFilesBesideItself(t *testing.T) {
	script := filepath.Join(folderWith(t, map[string]string{"s": ""}), "s")
	_, end := complete(t, shell(": > /opt/server/db", contain.Mount{Source: script, Target: evidence.PackageDir + "/s", Mode: contain.Throwaway}))
	expect(t, end.Events, "truncate /opt/server/db")
}

func TestAFolderIsMadeWhereverItIsAskedFor(t *testing.T) {
	spec := shell(": > /var/lib/notes/a && : > /tmp/deep/er/b")
	spec.Folders = []string{"/var/lib/notes", "/tmp/deep/er"}
	_, end := complete(t, spec)
	expect(t, end.Events, "truncate /var/lib/notes/a", "truncate /tmp/deep/er/b")
}

func TestAskingLibcForTheUserIsNoRead(t *testing.T) {
	const asks = "import pwd, grp, os; pwd.getpwuid(os.getuid()); pwd.getpwuid(0); grp.getgrgid(os.getgid())"
	_, end := complete(t, python(t, asks))
	expect(t, end.Events)
	_, end = complete(t, python(t, asks+"; open('/etc/passwd')"))
	expect(t, end.Events, "read /etc/passwd")
}
