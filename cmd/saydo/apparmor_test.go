package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"saydo/internal/testenv"
)

// loadProfiles runs the script twice in a folder that stands for /etc/apparmor.d, and returns what it loads and prints.
func loadProfiles(t *testing.T, dir string, programs ...string) string {
	script, err := appArmorScript(programs)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.MkdirAll(filepath.Join(dir, "abi", "4.0"), 0o700); err != nil {
		t.Fatal(err)
	}
	script = strings.NewReplacer("/etc/apparmor.d", dir, "apparmor_parser --replace", "cat").Replace(script)
	loaded, err := exec.Command(testenv.Program(t, "sh"), "-c", script+script).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, loaded)
	}
	return string(loaded)
}

func TestTheAppArmorScriptLoadsOneProfileForEachProgram(t *testing.T) {
	programs := []string{"/home/ann/it's $(mine) `é`/node_modules/@a/b/bin/saydo", "/home/ann/.config/saydo/bin/saydo"}
	dir := t.TempDir()
	loaded := loadProfiles(t, dir, programs...)
	files, _ := filepath.Glob(filepath.Join(dir, "saydo-*"))
	if len(files) != len(programs) || !strings.Contains(loaded, "--remove "+files[0]) || strings.Contains(loaded, "not found") {
		t.Fatalf("two runs left %q: %s", files, loaded)
	}
	for _, path := range programs {
		if !strings.Contains(loaded, `"`+path+`" flags=(unconfined) {`+"\n  userns,\n") {
			t.Errorf("no profile for %s in %s", path, loaded)
		}
	}
}

func TestAPathKeepsTheAppArmorProfileThatItsUserWrote(t *testing.T) {
	const written = "profile saydo /usr/local/bin/saydo flags=(unconfined) {\n  userns,\n}\n"
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "saydo"), []byte(written), 0o600); err != nil {
		t.Fatal(err)
	}
	loaded := loadProfiles(t, dir, "/usr/local/bin/saydo", "/bin/saydo")
	if !strings.Contains(loaded, written) || strings.Contains(loaded, `"/usr/local/bin/saydo"`) || !strings.Contains(loaded, `"/bin/saydo"`) {
		t.Error(loaded)
	}
}

func TestNoAppArmorProfileCoversAPathThatOthersCouldTake(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	for _, path := range []string{
		"/tmp/go-build1/saydo", "/var/tmp/a/saydo", "/opt/*/saydo", "/opt/@{HOME}/saydo", "/opt/a\nEND\n/saydo", `/opt/a"/saydo`,
	} {
		if script, err := appArmorScript([]string{"/usr/bin/saydo", path}); err == nil || script != "" {
			t.Errorf("%q gave %v and %s", path, err, script)
		}
	}
}
