package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"saydo/internal/home"
	"saydo/internal/jobs/sweep"
	"saydo/internal/jobs/sweep/roster"
	"saydo/internal/problem"
	"saydo/internal/report"
	"saydo/internal/safetext"
	"saydo/receipt"
)

// A workerEvent is one value in the output of `worker --json`.
type workerEvent struct {
	Server string `json:"server"`
	sweep.Attempt
}

func init() {
	cmd := &cobra.Command{
		Use:   "worker --database URL",
		Short: "Take the jobs of sweeps from a PostgreSQL database",
		Long: "Take the jobs of sweeps from a PostgreSQL database, until interrupted. " +
			"Any number of workers may run, on any\n" +
			"machines: they share nothing but the database. Each signs its receipts with its own key.",
		Example: `  PGPASSWORD=... saydo worker --database postgres://saydo@db.example.test/saydo`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 { // The error does not quote it: it may be the URL, with a password.
				return problem.Inputf("worker takes no arguments: the URL goes after --database")
			}
			return nil
		},
	}
	database := cmd.Flags().String("database", "", "the PostgreSQL database's `URL`")
	jobs := cmd.Flags().Int("jobs", sweep.DefaultJobs(), "run `N` servers at once")
	var registries []string
	addAllowRegistry(cmd, &registries)
	_ = cmd.MarkFlagRequired("database")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *jobs < 1 {
			return problem.Inputf("--jobs must be at least 1")
		}
		ctx := cmd.Context()
		db, err := sweep.Connect(ctx, *database)
		if err != nil {
			return err
		}
		defer db.Close()
		machine, err := jobMachine(registries)
		if err != nil {
			return err
		}
		defer machine.Close()
		stop, err := db.Work(ctx, *jobs, logged(machine.Measure), progress)
		if err != nil {
			return err
		}
		defer stop()
		progress("waiting for jobs")
		<-ctx.Done()
		return nil
	}
	register(groupMany, cmd)

	register(groupMany, &cobra.Command{
		Use: "sweep-job", Short: "Measure one server for a sweep or a worker", Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return sweep.RunJob(cmd.Context(), os.Stdin, os.Stdout) },
	})
}

func addAllowRegistry(cmd *cobra.Command, registries *[]string) {
	cmd.Flags().StringArrayVar(registries, "allow-package-registry", nil,
		"install from the registry at `URL` where a list names it; may be repeated")
}

// jobMachine returns what runs a sweep's jobs here.
func jobMachine(registries []string) (*sweep.Machine, error) {
	folders, err := home.Open()
	if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return sweep.NewMachine(folders, registries, self, "sweep-job")
}

// logged wraps measure, to print the start and the result of each job.
func logged(measure sweep.Measure) sweep.Measure {
	return func(ctx context.Context, entry string, bounds sweep.Bounds) (sweep.Attempt, receipt.Files) {
		server := entry
		if parsed, err := roster.Parse(entry); err == nil { // A launch may be many lines long on a screen.
			server = roster.Shown(parsed.Key())
		}
		progress("measuring " + server)
		a, files := measure(ctx, entry, bounds)
		switch {
		case ctx.Err() != nil:
		case *asJSON:
			_ = printJSON(workerEvent{server, a}) // Even if this fails, the result must reach the database.
		default:
			line := fmt.Sprintf("%-14s %s  %s", report.Label(string(a.Ending)), server, a.Reason)
			fmt.Println(safetext.Line(strings.TrimSpace(line)))
		}
		return a, files
	}
}
