// Package results keeps what the benchmarks measured, and makes docs/results.md and the README's figures from it.
//
// Each benchmark ends with Report, which writes a file in data. Nobody edits those files. They hold counts
// and times, and nothing that a verification found wrong with a server. Then:
//
//	go generate ./bench/results
package results

//go:generate go run ./generate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"saydo/internal/testenv"
)

// A Result is what one benchmark measured.
type Result interface {
	// name is that of its data file, and of its template.
	name() string
}

// all holds every result. One that has no data file is nil.
type all struct {
	Untuned, First, Second *Coverage
	Speed                  *Speed
	Run                    *Run
	Tools                  *Tools
	Sweep                  *Sweep
	Status                 *Status
}

func dataFile(root, name string) string {
	return filepath.Join(root, "bench", "results", "data", name+".json")
}

// Report prints a result. If it is of a full run, it also takes the place of the saved one.
func Report(r Result, full bool) error { return report(os.Stdout, testenv.Root(), r, full) }

func report(w io.Writer, root string, r Result, full bool) error {
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	ending := "Not saved: only a full run, with the usual settings, goes on the page."
	if full {
		path := dataFile(root, r.name())
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, append(data, '\n'), 0o644); err != nil {
			return err
		}
		ending = "Saved. Now run: go generate ./bench/results"
	}
	text, err := render(r.name(), r)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "\n%s\n%s\n", text, ending)
	return err
}

func load(root string) (a all, err error) {
	err = errors.Join(
		read(root, Coverage{List: "untuned"}, &a.Untuned),
		read(root, Coverage{List: "first"}, &a.First),
		read(root, Coverage{List: "second"}, &a.Second),
		read(root, Speed{}, &a.Speed),
		read(root, Run{}, &a.Run),
		read(root, Tools{}, &a.Tools),
		read(root, Sweep{}, &a.Sweep),
		read(root, Status{}, &a.Status),
	)
	return a, err
}

func read[R Result](root string, which R, into **R) error {
	data, err := os.ReadFile(dataFile(root, which.name()))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields() // A renamed field would show as a figure of zero.
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("%s.json: %w; run its benchmark again", which.name(), err)
	}
	return nil
}

// Exit ends a benchmark that has failed, and does nothing if err is nil.
func Exit(err error) {
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", filepath.Base(os.Args[0]), err)
		os.Exit(1)
	}
}
