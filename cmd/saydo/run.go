package main

import (
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"saydo/internal/home"
	"saydo/internal/jobs/approve"
	session "saydo/internal/jobs/run"
	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/safetext"
)

func init() {
	cmd := &cobra.Command{
		Use:   "run PERMIT",
		Short: "Be an approved server for a real client, and hold it to its permit",
		Long: "Be an approved server for a real client, over standard input and output, and hold it to its permit. " +
			"What the permit does not allow fails, and is logged with the command that would allow it.\n\n" +
			"Exit status: the server's own, or 2 for a bad permit, changed code or a revoked server, " +
			"4 if this machine cannot enforce it.",
		Example: `  saydo run notes.permit.json
  saydo run --denials notes.permit.json`,
		Args: cobra.ExactArgs(1),
	}
	resolve := cmd.Flags().StringToString("resolve", nil,
		"reach a host at another address, which permits nothing: `HOST=ADDR:PORT` (repeatable)")
	denials := cmd.Flags().Bool("denials", false, "show what has been denied under the permit, and start nothing")
	readServed := revocationFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("denials", "resolve")
	cmd.MarkFlagsMutuallyExclusive("denials", "registry")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *asJSON && !*denials {
			return problem.Inputf("--json goes with --denials").WithHint("a session's output is the protocol")
		}
		folders, err := home.Open()
		if err != nil {
			return err
		}
		p, err := approve.Read(args[0], folders)
		if err != nil {
			return err
		}
		if *denials {
			return printDenials(session.DenialsPath(folders, p))
		}
		served, err := readServed(folders)
		if err != nil {
			return err
		}
		// With a closed pipe the write fails and the session ends in order. An ignored signal would be inherited.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGHUP)
		defer stop()
		status, err := session.Serve(ctx, session.Request{
			Permit: p, Path: args[0], Home: folders, Registry: served, Resolve: *resolve,
			Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
			Started: func() { debug.SetGCPercent(limits.RunGarbagePercent) },
		})
		if err == nil && status != 0 {
			return exitStatus(status)
		}
		return err
	}
	register(groupCheck, cmd)
}

func printDenials(path string) error {
	denials, err := session.ReadDenials(path)
	switch {
	case err != nil:
		return err
	case *asJSON:
		return printJSON(denials)
	case len(denials) == 0:
		fmt.Println("Nothing has been denied under this permit.")
	}
	for _, d := range denials {
		fmt.Println(d.At.Local().Format(time.DateTime), safetext.Line(d.String()))
		if d.AllowAsShown != "" {
			fmt.Println("    It reads:", safetext.Line(d.Definition))
			fmt.Println("    If only your client is shown it, and you trust it:", safetext.Line(d.AllowAsShown))
		}
	}
	return nil
}
