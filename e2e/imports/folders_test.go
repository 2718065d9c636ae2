package imports

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"saydo/internal/testenv"
)

func TestTheArchitecturePageNamesEveryPackage(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "reference", "architecture.md"))
	if err != nil {
		t.Fatal(err)
	}
	for pkg := range dependencies(t) {
		for folder := range strings.SplitSeq(pkg, "/") {
			if !strings.Contains(string(page), "`"+folder+"`") {
				t.Errorf("docs/reference/architecture.md does not name %s, of %s", folder, pkg)
			}
		}
	}
}

func TestInternalHasFewEnoughFoldersToTakeInAtOnce(t *testing.T) {
	const most = 22
	folders, err := os.ReadDir(filepath.Join(testenv.Root(), "internal"))
	if err != nil || len(folders) > most {
		t.Errorf("internal has %d folders, and may have %d (%v)", len(folders), most, err)
	}
}
