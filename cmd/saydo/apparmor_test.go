package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"saydo/internal/testenv"
)

func TestTheAppArmorScriptLoadsOneProfileForEachProgram(t *testing.T) {
	programs := []string{"/home/ann/it's $mine/node_modules/@a/b/bin/saydo", "/home/ann/.config/saydo/bin/saydo"}
	script, err := appArmorScript(programs, "/tmp")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.MkdirAll(filepath.Join(dir, "abi", "4.0"), 0o700); err != nil {
		t.Fatal(err)
	}
	script = strings.NewReplacer("/etc/apparmor.d", dir, "apparmor_parser --replace", "cat").Replace(script)
	loaded, err := exec.Command(testenv.Program(t, "sh"), "-c", script+script).CombinedOutput()
	if files, _ := filepath.Glob(filepath.Join(dir, "saydo-*")); err != nil || len(files) != len(programs) {
		t.Fatalf("two runs left %q: %v: %s", files, err, loaded)
	}
	for _, path := range programs {
		if !strings.Contains(string(loaded), `"`+path+`" flags=(unconfined) {`+"\n  userns,\n") {
			t.Errorf("no profile for %s in %s", path, loaded)
		}
	}
}

func TestNoAppArmorProfileCoversAPathThatOthersCouldTake(t *testing.T) {
	for _, path := range []string{"/tmp/go-build1/saydo", "/opt/*/saydo", "/opt/@{HOME}/saydo", "/opt/a\nEND\n/saydo", `/opt/a"/saydo`} {
		if script, err := appArmorScript([]string{"/usr/bin/saydo", path}, "/tmp"); err == nil || script != "" {
			t.Errorf("%q gave %v and %s", path, err, script)
		}
	}
}
