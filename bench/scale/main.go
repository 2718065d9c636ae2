// Scale runs one of the Go benchmarks whose figures tell a user how SayDo grows with its work.
//
//	go run ./bench/scale tools|status
//	go run ./bench/scale sweep [NAME...]
//
// A sweep needs its packages in the cache, where bench/speed leaves them. With no NAME, each saves its
// figures for docs/results.md.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"saydo/bench/corpus"
	"saydo/bench/results"
)

// slow holds the servers that a sweep leaves out. Each would be most of its time, however many ran beside it.
var slow = []string{"mongodb", "desktop-commander", "playwright"}

func main() { results.Exit(run(os.Args[1:])) }

func run(args []string) error {
	switch {
	case slices.Equal(args, []string{"tools"}):
		return tools()
	case slices.Equal(args, []string{"status"}):
		return status()
	case len(args) > 0 && args[0] == "sweep":
		return sweep(args[1:])
	}
	return errors.New("give tools, status, or sweep [NAME...]")
}

func tools() error {
	out, err := goBench("saydo/internal/verify", "Tools/^(10|100)$", 3)
	if err != nil {
		return err
	}
	measured := results.Tools{Machine: results.ThisMachine()}
	for _, n := range []int{10, 100} {
		nanoseconds, err := metric(out, fmt.Sprint("Tools/", n), "ns/op")
		if err != nil {
			return err
		}
		measured.Sizes = append(measured.Sizes, results.Size{Count: n, Seconds: nanoseconds / 1e9})
	}
	return results.Report(measured, true)
}

func status() error {
	out, err := goBench("saydo/internal/registry", "Status$", 200)
	if err != nil {
		return err
	}
	measured := results.Status{Machine: results.ThisMachine()}
	for _, n := range []int{1000, 100_000} {
		microseconds, err := metric(out, "Status", fmt.Sprint("µs/among-", n))
		if err != nil {
			return err
		}
		measured.Sizes = append(measured.Sizes, results.Size{Count: n, Seconds: microseconds / 1e6})
	}
	return results.Report(measured, true)
}

func sweep(named []string) error {
	servers, err := corpus.Select(corpus.Servers, named)
	if err != nil {
		return err
	}
	measured := results.Sweep{Machine: results.ThisMachine()}
	var names []string
	for _, s := range servers {
		switch {
		case s.Spec.Command != nil: // A sweep takes only packages.
		case len(named) == 0 && slices.Contains(slow, s.Name):
			measured.LeftOut = append(measured.LeftOut, s.Package())
		default:
			names = append(names, s.Name)
		}
	}
	if len(names) == 0 {
		return errors.New("name a server that is a package")
	}
	out, err := goBench("saydo/cmd/saydo", "Sweep$", 1, "-servers", strings.Join(names, ","))
	if err != nil {
		return err
	}
	serial, serialErr := metric(out, "Sweep", "serial-s")
	parallel, parallelErr := metric(out, "Sweep", "parallel-s")
	if err := errors.Join(serialErr, parallelErr); err != nil {
		return err
	}
	measured.Servers, measured.SerialSeconds, measured.ParallelSeconds = len(names), serial, parallel
	return results.Report(measured, len(named) == 0)
}

// goBench runs a package's benchmarks so many times, and returns what they printed.
func goBench(pkg, pattern string, times int, flags ...string) (string, error) {
	args := []string{"test", pkg, "-v", "-run=^$", "-timeout=1h",
		"-bench=" + pattern, fmt.Sprintf("-benchtime=%dx", times)}
	var out bytes.Buffer
	cmd := exec.Command("go", append(args, flags...)...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	cmd.Stdout, cmd.Stderr = io.MultiWriter(&out, os.Stderr), os.Stderr
	err := cmd.Run()
	return out.String(), err
}

// metric reads a value from a line such as "BenchmarkTools/10-2  3  912 ns/op  50 calls", whose -2 counts the cores.
func metric(out, benchmark, unit string) (float64, error) {
	for line := range strings.Lines(out) {
		words := strings.Fields(line)
		if at := slices.Index(words, unit); at > 1 && strings.HasPrefix(words[0]+"-", "Benchmark"+benchmark+"-") {
			return strconv.ParseFloat(words[at-1], 64)
		}
	}
	return 0, fmt.Errorf("the benchmark %s gave no %s; it may have been skipped", benchmark, unit)
}
