// Command generate writes docs/results.md, and the figures in the README, from the benchmarks' data files.
package main

import (
	"os"
	"path/filepath"

	"saydo/bench/results"
	"saydo/internal/testenv"
)

func main() {
	files, err := results.Files(testenv.Root())
	results.Exit(err)
	for path, content := range files {
		results.Exit(os.WriteFile(filepath.Join(testenv.Root(), path), []byte(content), 0o644))
	}
}
