// Command saydo checks whether an MCP server does what it says.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"saydo/cmd/saydo/early"
	"saydo/internal/home"
	"saydo/internal/problem"
	"saydo/internal/problem/crash"
	"saydo/internal/problem/reword"
	"saydo/internal/safetext"
	"saydo/internal/version"
)

// An exitStatus is returned by a command that has already printed its result.
type exitStatus int

const (
	exitNo           exitStatus = 1 // not conformant, invalid, or not warranted
	exitUsage        exitStatus = 2
	exitInconclusive exitStatus = 3
	exitHarness      exitStatus = 4
	exitInterrupted  exitStatus = 130
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// The groups of the help text.
const (
	groupCheck    = "check"
	groupPublish  = "publish"
	groupRegistry = "registry"
	groupMany     = "many"
	groupHarness  = "harness"
)

var root = &cobra.Command{
	Use:           "saydo",
	Short:         "Does this MCP server do what it says?",
	Version:       version.Version,
	SilenceErrors: true,
	SilenceUsage:  true,
}

// asJSON is the --json flag, which every command takes.
var asJSON = root.PersistentFlags().Bool("json", false, "print the result as JSON")

// register adds a command. Each command's file calls it from init.
func register(group string, cmd *cobra.Command) {
	cmd.GroupID = group
	root.AddCommand(cmd)
}

func main() {
	if os.Getenv("GOMEMLIMIT") == "" && !early.Paused {
		keepHeapSmall()
	}
	os.Exit(int(run()))
}

func run() exitStatus {
	root.AddGroup(
		&cobra.Group{ID: groupCheck, Title: "Check a server:"},
		&cobra.Group{ID: groupPublish, Title: "Declare what yours does:"},
		&cobra.Group{ID: groupRegistry, Title: "Keep and look up results:"},
		&cobra.Group{ID: groupMany, Title: "Check many servers:"},
		&cobra.Group{ID: groupHarness, Title: "Check SayDo itself:"},
	)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	err := crash.Guard(ctx, home.Folders{}, execute)
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return status
	}
	if ctx.Err() != nil && !errors.Is(err, crash.ErrCrashed) {
		fmt.Fprintln(os.Stderr, "saydo: interrupted")
		return exitInterrupted
	}
	printError(err)
	if problem.FaultOf(err) == problem.Input {
		return exitUsage
	}
	return exitHarness
}

// execute runs the command that the arguments name.
func execute(ctx context.Context) error {
	// Whatever fails before a command starts is a mistake on the command line.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !started {
		return problem.Inputf("%w", err).WithHint("see `%s --help`", cmd.CommandPath())
	}
	return reword.Command(cmd.Name()).Error(err)
}

// printError writes the cause and the next step to standard error.
func printError(err error) {
	printLines("saydo: ", err.Error())
	if hint := problem.HintOf(err); hint != "" {
		printLines("hint: ", hint)
	}
}

func printLines(prefix, text string) {
	for line := range strings.Lines(text) {
		fmt.Fprintln(os.Stderr, prefix+safetext.Line(strings.TrimRight(line, "\r\n")))
		prefix = "  | "
	}
}

// printJSON writes a command's result for programs.
func printJSON(v any) error {
	out := json.NewEncoder(os.Stdout)
	out.SetIndent("", "  ")
	out.SetEscapeHTML(false)
	return out.Encode(v)
}
