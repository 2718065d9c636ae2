package kind

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"saydo/internal/problem"
)

// binWords says how much more or less likely a word in its name makes a program the server.
var binWords = map[string]int{"mcp": 4, "stdio": 2, "server": 1, "http": -3, "sse": -3, "setup": -6, "install": -6}

// RankBins returns the keys of bins, a package's programs, in order of how likely each is to be its server.
func RankBins(packageName string, bins map[string]string) []string {
	score := func(bin string) int {
		n := 0
		for word, weight := range binWords {
			if strings.Contains(bin, word) {
				n += weight
			}
		}
		// This is the one that npx and uvx would start.
		if strings.ReplaceAll(bin, "_", "-") == path.Base(packageName) {
			n += 4
			if strings.Contains(bin, "mcp") {
				n += 10
			}
		}
		return n
	}
	return slices.SortedFunc(maps.Keys(bins), func(a, b string) int {
		return cmp.Or(score(b)-score(a), len(a)-len(b), strings.Compare(a, b))
	})
}

// NoSuchBin returns the error for a program that is not among a package's bins.
func NoSuchBin(packageName, bin string, bins []string) error {
	return problem.Inputf("%s has no program named %q", packageName, bin).
		WithHint("its programs are: %s", strings.Join(bins, ", "))
}
