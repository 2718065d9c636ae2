package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"saydo/internal/home"
	"saydo/internal/jobs/sweep"
	"saydo/internal/jobs/sweep/roster"
	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/registry"
	"saydo/internal/registry/remote"
	"saydo/internal/registry/revocation"
	"saydo/internal/safetext"
	"saydo/receipt"
)

type sweepFlags struct {
	database, out, disk string
	jobs                int
	bounds              sweep.Bounds
	resume, publish     bool
	registries          []string
	readServed          func(home.Folders) (*remote.Log, error)
}

func init() {
	cmd := &cobra.Command{
		Use:   "sweep LIST",
		Short: "Measure every server in a list, and report on them all",
		Long: "Verify every package in a list, contained and sealed, and write a report as HTML, JSON and CSV.\n" +
			"LIST has npm:NAME[@VERSION], pypi:NAME[==VERSION] or a purl on each line; - is standard input.\n" +
			"A line may end in the launch that `saydo discover` found for it.\n" +
			"After an interruption, the same command resumes.\n\n" +
			"Exit status: 0 every server has its result, whatever that is; 2 bad usage or input; " +
			"4 the harness failed on some,\nor a registry could not say what is revoked.",
		Example: `  saydo discover -o servers.txt && saydo sweep servers.txt
  saydo sweep servers.txt --database postgres://saydo@db.example.test/saydo --jobs 0`,
		Args: cobra.ExactArgs(1),
	}
	f := sweepFlags{readServed: revocationFlags(cmd)}
	flags := cmd.Flags()
	flags.StringVar(&f.database, "database", "",
		"queue the jobs in the PostgreSQL database at `URL`, for workers to share (default: embedded SQLite)")
	flags.StringVar(&f.out, "out", "saydo-sweep", "write the report, the receipts and their pages to `DIR`")
	flags.IntVar(&f.jobs, "jobs", sweep.DefaultJobs(), "run `N` servers at once here; 0 leaves them all to workers")
	flags.DurationVar(&f.bounds.Time, "job-time", limits.JobTime, "give each server this long to install and run")
	flags.StringVar(&f.disk, "job-disk", humanize.IBytes(limits.JobDisk), "give each server this `SIZE` of disk")
	flags.BoolVar(&f.resume, "resume", false,
		"keep the results of a finished sweep of this list, and try only the harness's failures again")
	flags.BoolVar(&f.publish, "publish", false, "add every receipt to your registry")
	addAllowRegistry(cmd, &f.registries)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := f.check(cmd.Flags().Changed("database")); err != nil {
			return err
		}
		servers, err := readServerList(args[0])
		if err != nil {
			return err
		}
		if err := os.MkdirAll(f.out, 0o755); err != nil || !writable(f.out) {
			return problem.Inputf("cannot write to %s", f.out).WithHint("choose another folder with --out")
		}
		found, err := f.run(cmd.Context(), servers)
		if err != nil {
			return err
		}
		return f.print(found)
	}
	register(groupMany, cmd)
}

// check validates the flags, and parses --job-disk. shared says that --database was given.
func (f *sweepFlags) check(shared bool) error {
	disk, err := humanize.ParseBytes(f.disk)
	f.bounds.Disk = int64(min(disk, math.MaxInt64))
	switch {
	case err != nil || disk < 1<<20:
		return problem.Inputf("--job-disk %q is not a size of 1MiB or more", f.disk).
			WithHint("write it as 500MB or 2GiB")
	case f.bounds.Time <= 0:
		return problem.Inputf("--job-time must be more than 0").WithHint("write it as 90s or 10m")
	case shared && f.database == "":
		return problem.Inputf("--database is empty").WithHint("give a PostgreSQL URL, or leave the flag out")
	case f.jobs < 0, f.jobs == 0 && !shared:
		return problem.Inputf("--jobs must be at least 1").
			WithHint("0 leaves the jobs to workers, which need --database")
	case f.jobs == 0 && len(f.registries) > 0:
		return problem.Inputf("--allow-package-registry has no effect with --jobs 0").
			WithHint("give it to each `saydo worker`, which decides for its own machine")
	}
	return nil
}

func readServerList(path string) ([]roster.Server, error) {
	if path == "-" {
		return roster.Read("standard input", os.Stdin)
	}
	if strings.Contains(path, "://") { // The error does not quote it: it may be the database's URL, with a password.
		return nil, problem.Inputf("the list must be a file, not a URL").
			WithHint("a database's URL goes after --database")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, problem.Inputf("%w", err).
			WithHint("name a file with a server on each line; `saydo discover` writes one")
	}
	defer file.Close()
	return roster.Read(path, file)
}

func (f *sweepFlags) run(ctx context.Context, servers []roster.Server) (*sweep.Report, error) {
	folders, err := home.Open()
	if err != nil {
		return nil, err
	}
	served, err := f.readServed(folders)
	if err != nil {
		return nil, err
	}
	var publish func(*receipt.Receipt) error
	if f.publish {
		own, err := registry.Open(ctx, folders)
		if err != nil {
			return nil, err
		}
		defer own.Close()
		publish = func(r *receipt.Receipt) error {
			_, err := own.Publish(ctx, r.Files, 0)
			return err
		}
	}
	var db *sweep.Database
	if f.database == "" {
		db, err = sweep.Embedded(ctx, folders, sweep.ID(servers))
	} else {
		db, err = sweep.Connect(ctx, f.database)
	}
	if err != nil {
		return nil, err
	}
	defer db.Close()
	s, err := f.measure(ctx, db, servers)
	if err != nil {
		return nil, err
	}
	found, err := s.Collect(ctx, f.out, revocation.New(folders, revocation.Options{Served: served}), publish)
	if err != nil {
		return nil, err
	}
	if err := found.Write(f.out); err != nil {
		return nil, err
	}
	return found, s.Finish(ctx)
}

// measure queues the servers, and waits until each has its result.
func (f *sweepFlags) measure(
	ctx context.Context, db *sweep.Database, servers []roster.Server,
) (s *sweep.Sweep, err error) {
	var machine *sweep.Machine
	if f.jobs > 0 {
		if machine, err = jobMachine(f.registries); err != nil {
			return nil, err
		}
		defer machine.Close()
	}
	// Work starts only after this, or a resumed job could run under the bounds of the last command.
	if s, err = db.Begin(ctx, servers, f.bounds, f.resume); err != nil {
		return nil, err
	}
	if machine != nil {
		stop, err := db.Work(ctx, f.jobs, machine.Measure, progress)
		if err != nil {
			return nil, err
		}
		defer stop()
	} else {
		progress("the jobs are left to `saydo worker`")
	}
	if err := s.Wait(ctx, progress); err != nil {
		progress("the results so far are kept: the same command resumes")
		return nil, err
	}
	return s, nil
}

func (f *sweepFlags) print(found *sweep.Report) error {
	if !*asJSON {
		fmt.Printf("%sreport  %s (and .json, .csv)\n", found.Text(), safetext.Line(filepath.Join(f.out, sweep.PageName)))
	} else if err := printJSON(found); err != nil {
		return err
	}
	return found.Shortfall()
}
