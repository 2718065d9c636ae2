// Package imports guards the walls between packages.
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

// A rule says that some packages never depend on others, directly or through a third.
// Each name stands for a package and all below it, and those of this module omit "saydo/".
type rule struct {
	name         string
	these, never []string
	// except holds the packages below never that they may use.
	except []string
}

var rules = []rule{{
	name:  "judging and checking a receipt run nothing",
	these: []string{"receipt", "declaration", "identity", "internal/judge", "internal/evidence"},
	never: []string{"os/exec", "internal/sandbox", "internal/mcp", "internal/harness", "internal/target"},
}, {
	name:  "what gathers evidence does not judge it",
	these: []string{"internal/target", "internal/input", "internal/harness", "internal/mcp", "internal/sandbox"},
	never: []string{"internal/judge", "internal/search", "internal/verify"},
}, {
	name:  "what is published is made without private evidence",
	these: []string{"receipt", "verifier", "internal/report", "internal/registry"},
	never: []string{"internal/evidence"},
}, {
	name:   "resolving a target starts no sandbox itself",
	these:  []string{"internal/target"},
	never:  []string{"internal/sandbox", "internal/harness"},
	except: []string{"internal/sandbox/contain"},
}, {
	name:  "a simulated backend knows nothing of how traffic is caught",
	these: []string{"internal/sandbox/simulate"},
	never: []string{"internal/sandbox/network", "internal/sandbox/netns"},
}, {
	name:  "clues are read from text alone",
	these: []string{"internal/search/clues"},
	never: []string{"internal/harness", "internal/sandbox", "internal/target"},
}, {
	name:  "the pipeline does not know its callers",
	these: []string{"internal/verify"},
	never: []string{"internal/jobs", "internal/report", "internal/registry"},
}, {
	name:  "the signer holds a key, and none of the harness",
	these: []string{"internal/technocore", "cmd/technocore-signer-mcp", "cmd/technocore-signer-keygen"},
	never: []string{"internal/evidence", "internal/sandbox", "internal/target"},
}}

// dependencies returns all that each of the module's packages depends on.
func dependencies(t *testing.T) map[string][]string {
	// The test cache sees the folders that a test reads, and not those that its children read.
	err := filepath.WalkDir(testenv.Root(), func(_ string, _ fs.DirEntry, err error) error { return err })
	if err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "saydo/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	packages := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(out), "saydo/", "")) {
		words := strings.Fields(line)
		packages[words[0]] = words[1:]
	}
	return packages
}

func within(pkg string, trees ...string) bool {
	return slices.ContainsFunc(trees, func(tree string) bool { return strings.HasPrefix(pkg+"/", tree+"/") })
}

func TestNoPackageReachesThroughAWall(t *testing.T) {
	packages := dependencies(t)
	for _, r := range rules {
		for pkg, uses := range packages {
			for _, used := range uses {
				if within(pkg, r.these...) && within(used, r.never...) && !within(used, r.except...) {
					t.Errorf("%s, but %s depends on %s", r.name, pkg, used)
				}
			}
		}
	}
}

// A rule about a package that has moved could never fail.
func TestEveryRuleNamesPackagesThatExist(t *testing.T) {
	var known []string
	for pkg, uses := range dependencies(t) {
		known = append(append(known, pkg), uses...)
	}
	for _, r := range rules {
		for _, tree := range slices.Concat(r.these, r.never, r.except) {
			if !slices.ContainsFunc(known, func(pkg string) bool { return within(pkg, tree) }) {
				t.Errorf("%s: there is no package %s", r.name, tree)
			}
		}
	}
}
