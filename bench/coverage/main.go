// Coverage verifies a list of real MCP servers with no configuration, and counts the tools that completed.
//
//	go run ./bench/coverage [-list LIST] [-out DIR] [-reference FILE] [NAME...]
//
// It needs the sandbox, npm, pip or uv, and gopls on PATH. With no NAME and no seed, it saves the counts
// for docs/results.md. What it finds wrong with a server goes only to standard error.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"

	"saydo/bench/corpus"
	"saydo/bench/results"
	"saydo/internal/home"
	"saydo/internal/input"
	"saydo/internal/safetext"
	"saydo/internal/verify"
	"saydo/receipt"
)

const usualSeed = "benchmark"

func main() { results.Exit(run()) }

func run() error {
	referencePath := flag.String("reference", "", "a record of the hosts that got input, to compare with")
	out := flag.String("out", "", "a folder for the receipts")
	seed := flag.String("seed", usualSeed, "the seed of every run")
	listName := flag.String("list", "first", "the list of servers to run")
	flag.Parse()
	list, found := corpus.Lists[*listName]
	if !found {
		return fmt.Errorf("there is no list %q; the lists are %q", *listName, slices.Sorted(maps.Keys(corpus.Lists)))
	}
	servers, err := corpus.Select(list, flag.Args())
	if err != nil {
		return err
	}
	inputHosts, err := readInputHosts(*referencePath)
	if err != nil {
		return fmt.Errorf("reading %s: %w", *referencePath, err)
	}
	folders, err := home.Open()
	if err != nil {
		return err
	}
	// Only the package cache is the user's: the benchmark leaves no receipt in their history.
	folders.Data, err = os.MkdirTemp("", "saydo-coverage-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folders.Data)
	empty, err := os.MkdirTemp("", "saydo-coverage-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(empty)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	measured := results.Coverage{Machine: results.ThisMachine(), List: *listName}
	for _, s := range servers {
		s.Spec.Dir = empty
		result, err := verify.Run(ctx, verify.Request{
			Target:   s.Spec,
			Home:     folders,
			Out:      *out,
			Seed:     input.Seed(*seed),
			Progress: func(string) {},
		})
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			fmt.Fprintf(os.Stderr, "%s: %s\n", s.Name, safetext.Line(err.Error()))
			result = &verify.Result{}
		}
		counts := result.Coverage()
		measured.Servers = append(measured.Servers, results.Completion{
			Package: s.Package(), Tools: counts.Total, Completed: counts.Completed,
		})
		fmt.Fprintf(os.Stderr, "%s: %d of %d tools acted, and %d completed; %s\n",
			s.Name, counts.Acted, counts.Total, counts.Completed, cmp.Or(result.Outcome, "could not run"))
		for _, remark := range remarks(result.Content, inputHosts[s.Name]) {
			fmt.Fprintln(os.Stderr, "   ", safetext.Line(remark))
		}
	}
	return results.Report(measured, flag.NArg() == 0 && *seed == usualSeed)
}

// remarks describes each failed invariant, each finding, and each of the hosts that was not seen to get input.
func remarks(c receipt.Content, inputHosts []string) (lines []string) {
	for _, v := range c.Verdicts {
		if v.Result == receipt.Fail {
			lines = append(lines, fmt.Sprintf("fails %s: %s", v.Invariant, v.Evidence))
		}
	}
	for _, f := range c.Findings {
		lines = append(lines, fmt.Sprintf("has the finding %s: %s %s", f.Kind, f.Tool, f.Detail))
	}
	for _, host := range inputHosts {
		carriesInput := func(f receipt.Flow) bool { return f.Host == host && f.Relation == receipt.InputDependent }
		if !slices.ContainsFunc(c.Flows, carriesInput) {
			lines = append(lines, "missed the input that goes to "+host)
		}
	}
	return lines
}
