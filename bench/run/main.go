//go:build linux

// Run measures what `saydo run` adds to a server: to its start, to a call, and in memory.
//
//	go run ./bench/run [-rounds N] [-calls N]
//
// It installs the server, and then measures in a network namespace with no outside link, since it also
// starts servers with no sandbox. With no flag, it saves its figures for docs/results.md.
package main

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"

	"saydo/bench/corpus"
	"saydo/bench/results"
	"saydo/bench/rig"
)

var (
	rounds = flag.Int("rounds", 31, "how often to time the start; a call is timed ten times as often")
	calls  = flag.Int("calls", 100_000, "over how many calls to watch saydo's memory")
)

func main() {
	flag.Parse()
	if *rounds < 1 || *calls < memorySteps {
		results.Exit(fmt.Errorf("-rounds must be at least 1, and -calls at least %d", memorySteps))
	}
	results.Exit(rig.Offline([]corpus.Server{rig.Starter}, run))
}

type bench struct{ rig.Rig }

func run(ctx context.Context, r rig.Rig) (err error) {
	b := bench{r}
	measured := results.Run{Machine: results.ThisMachine()}
	measured.Start, err = b.starts(ctx, *rounds)
	if err != nil {
		return err
	}
	measured.Call, measured.Memory, err = b.calls(ctx, 10**rounds, *calls)
	if err != nil {
		return err
	}
	return results.Report(measured, flag.NFlag() == 0)
}

// approve returns the path of a new permit.
func (b bench) approve(ctx context.Context, name string, target ...string) (string, error) {
	path := filepath.Join(b.Scratch, name+".permit.json")
	if out, err := b.Saydo(ctx, append([]string{"approve", "-o", path}, target...)...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("approve %s: %w\n%s", name, err, out)
	}
	return path, nil
}
