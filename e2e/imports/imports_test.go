// Package imports guards the direction of the dependencies between packages.
package imports

import (
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"saydo/internal/testenv"
)

// layers lists the packages from those that know least to those that know most.
// A package may import only from the layers before its own, and from below its own folder.
var layers = [][]string{
	{"internal/limits", "internal/plain", "internal/problem", "internal/version", "internal/lazy", "internal/testenv", "spec"},
	{"identity", "internal/jsontree", "internal/state", "internal/stdio"},
	{"declaration", "internal/crash", "internal/credential", "internal/keyring", "internal/technocore", "internal/wording"},
	{"receipt", "internal/evidence"},
	{"internal/archive", "internal/attribute", "internal/dataflow", "internal/drift", "internal/exercise", "internal/mcpclient", "internal/netns", "internal/operation", "internal/report", "internal/seeded", "internal/trace", "verifier"},
	{"internal/coverage", "internal/egress", "internal/glance", "internal/privacy", "internal/sandbox", "internal/status"},
	{"internal/judge", "internal/registry", "internal/target"},
	{"internal/clientconfig", "internal/harness", "internal/roster"},
	{"internal/discover", "internal/explore"},
	{"internal/verify"},
	{"internal/action", "internal/agent", "internal/audit", "internal/draft", "internal/selfcheck", "internal/sweep"},
	{"cmd", "bench", "e2e"},
}

// goList returns, for each of the module's packages, the words that a template gives.
func goList(t *testing.T, field string) map[string][]string {
	// The test cache sees the folders that a test reads, and not those that its children read.
	if err := filepath.WalkDir(testenv.Root(), func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, "saydo/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	packages := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		words := strings.Fields(line)
		packages[words[0]] = words[1:]
	}
	return packages
}

func locate(path string) (layer int, family string) {
	for i, names := range layers {
		for _, name := range names {
			if strings.HasPrefix(path+"/", "saydo/"+name+"/") {
				return i, name
			}
		}
	}
	return -1, ""
}

func TestImportsPointOneWay(t *testing.T) {
	for pkg, imports := range goList(t, "Imports") {
		layer, family := locate(pkg)
		if layer < 0 {
			t.Errorf("%s is in no layer", pkg)
			continue
		}
		for _, imported := range imports {
			if other, otherFamily := locate(imported); other >= layer && otherFamily != family {
				t.Errorf("%s imports %s", pkg, imported)
			}
		}
	}
}

func TestJudgingAndVerifyingRunNothing(t *testing.T) {
	dependencies := goList(t, "Deps")
	for _, pkg := range []string{"saydo/receipt", "saydo/declaration", "saydo/internal/judge"} {
		for _, banned := range []string{"os/exec", "saydo/internal/sandbox", "saydo/internal/egress", "saydo/internal/mcpclient"} {
			if slices.Contains(dependencies[pkg], banned) || len(dependencies[pkg]) == 0 {
				t.Errorf("%s depends on %s", pkg, banned)
			}
		}
	}
}
