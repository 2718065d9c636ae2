//go:build linux

// Speed measures how long a verification takes, against the server's own start.
//
//	go run ./bench/speed [-rounds N] [NAME...]
//
// It installs the servers, and then measures in a network namespace with no outside link, since it also
// starts them with no sandbox. With no flag and no NAME, it saves its figures for docs/results.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"time"

	"saydo/bench/corpus"
	"saydo/bench/results"
	"saydo/bench/rig"
	"saydo/declaration"
	"saydo/internal/safetext"
)

var rounds = flag.Int("rounds", 31, "how often to time a start in the sandbox")

func main() {
	flag.Parse()
	servers, err := corpus.Select(corpus.Servers, flag.Args())
	if *rounds < 1 {
		err = errors.New("-rounds must be at least 1")
	}
	results.Exit(err)
	results.Exit(rig.Offline(append(servers, rig.Starter), func(ctx context.Context, r rig.Rig) error {
		return bench{r}.run(ctx, servers)
	}))
}

type bench struct{ rig.Rig }

func (b bench) run(ctx context.Context, servers []corpus.Server) (err error) {
	measured := results.Speed{Machine: results.ThisMachine(), Verifies: 3, StartsPerVerify: 3, LongSeconds: 15}
	measured.Start, err = b.starts(ctx)
	if err != nil {
		return err
	}
	for _, s := range servers {
		timing, err := b.measure(ctx, s, measured)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			// The page names it, so that the other figures are not taken for those of the whole list.
			measured.Failed = append(measured.Failed, s.Package())
			fmt.Fprintf(os.Stderr, "%s: %s\n", s.Name, safetext.Line(err.Error()))
		default:
			measured.Servers = append(measured.Servers, timing)
			fmt.Fprintf(os.Stderr, "%s: %.1f s\n", s.Name, timing.VerifySeconds)
		}
	}
	if len(measured.Servers) == 0 {
		return errors.New("no server could be measured")
	}
	return results.Report(measured, flag.NFlag()+flag.NArg() == 0)
}

// starts compares a start in the sandbox with a bare one.
func (b bench) starts(ctx context.Context) (c results.Comparison, err error) {
	bare, err := b.Resolve(ctx, rig.Starter, true)
	if err != nil {
		return c, err
	}
	defer bare.Close()
	contained, err := b.Resolve(ctx, rig.Starter, false)
	if err != nil {
		return c, err
	}
	defer contained.Close()
	return rig.Compare(rig.Starter.Package(), *rounds,
		func() (time.Duration, error) { return b.bare(ctx, bare, declaration.Launch{}) },
		func() (time.Duration, error) { return tracedStart(ctx, contained) })
}

// measure takes a whole verify and some bare starts in turn, as often as the method says.
func (b bench) measure(ctx context.Context, s corpus.Server, method results.Speed) (results.Timing, error) {
	timing := results.Timing{Package: s.Package()}
	server, err := b.Resolve(ctx, s, true)
	if err != nil {
		return timing, err
	}
	defer server.Close()
	var starts, verifies []float64
	for round := range method.Verifies {
		v, err := b.verify(ctx, s, round)
		if err != nil {
			return timing, err
		}
		verifies, timing.PeakMiB = append(verifies, v.took.Seconds()), max(timing.PeakMiB, v.peakMiB)
		for range method.StartsPerVerify {
			listed, err := b.bare(ctx, server, v.Run.Plan.Launch)
			if err != nil {
				return timing, err
			}
			starts = append(starts, listed.Seconds())
		}
		if v.took.Seconds() > method.LongSeconds {
			break
		}
	}
	timing.StartSeconds, timing.VerifySeconds = results.Median(starts), results.Median(verifies)
	return timing, nil
}
