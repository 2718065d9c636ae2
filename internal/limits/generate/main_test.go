package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestThePageIsNotStale(t *testing.T) {
	want, err := page("..")
	if err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile("../../../docs/limits.md")
	if diff := cmp.Diff(string(got), want); err != nil || diff != "" {
		t.Errorf("docs/limits.md is stale; run `go generate ./internal/limits` (%v)\n%s", err, diff)
	}
}

func pageOf(t *testing.T, file, source string) (string, error) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, file), []byte("package limits\n"+source), 0o644); err != nil {
		t.Fatal(err)
	}
	return page(dir)
}

func TestEachConstantIsShownWithItsCommentAndItsUnit(t *testing.T) {
	text, err := pageOf(t, "probes.go", `import "time"
		const day = 24 * time.Hour
		// About them.
		const (
			// Calls and Wait share
			// a comment | row.
			Calls = 20_480
			Wait  = time.Minute + time.Second
			// BodyBytes is for --replies. Wait for it.
			BodyBytes = 2 * (3 << 20)
		)
		// Age stands alone.
		const Age = 365 * day`)
	const want = "### Probes\n\nAbout them.\n\n| Limit | Value | Meaning |\n|---|--:|---|\n" +
		"| `Calls`<br>`Wait` | 20,480<br>61\u00a0s | `Calls` and `Wait` share a comment \\| row. |\n" +
		"| `BodyBytes` | 6\u00a0MiB | For `--replies`. Wait for it. |\n" +
		"| `Age` | 365\u00a0days | `Age` stands alone. |\n"
	if err != nil || !strings.Contains(text, want) {
		t.Errorf("got %v and:\n%s", err, text)
	}
}

func TestNoLimitIsLeftOutInSilence(t *testing.T) {
	for file, source := range map[string]string{"probes.go": "const Bare = 1", "new.go": "// New is new.\nconst New = 1"} {
		if _, err := pageOf(t, file, source); err == nil {
			t.Errorf("%s was accepted with %q", file, source)
		}
	}
}
