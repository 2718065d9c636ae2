package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"saydo/internal/home"
	"saydo/internal/jobs/protect"
	"saydo/internal/problem/crash"
	"saydo/internal/registry/remote"
	"saydo/internal/registry/revocation"
	"saydo/internal/safetext"
	"saydo/internal/sandbox"
)

type protectFlags struct {
	undo, dryRun, yes bool
	readServed        func(home.Folders) (*remote.Log, error)
}

func init() {
	cmd := &cobra.Command{
		Use:   "protect [CONFIG...]",
		Short: "Approve every server in your MCP clients' configs, and point each at `saydo run`",
		Long: "Find your MCP clients' configs, or read the ones named. Approve each server in them,\n" +
			"show the change, and point its entry at `saydo run`. On a terminal it asks first.\n\n" +
			"Exit status, the first that applies: 4 this machine cannot enforce permits; 1 an entry could not\n" +
			"be changed or is revoked, --policy refuses one, or you said no; 2 a config could not be read;\n" +
			"3 there is no server; 0 otherwise.",
		Example: `  saydo protect --dry-run
  saydo protect
  saydo protect --undo`,
	}
	var f protectFlags
	cmd.Flags().BoolVar(&f.undo, "undo", false, "put each protected entry back")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "only show the change")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask")
	readPolicy := policyFlag(cmd)
	f.readServed = revocationFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("undo", "policy")
	cmd.MarkFlagsMutuallyExclusive("undo", "registry")
	cmd.RunE = func(cmd *cobra.Command, paths []string) (err error) {
		o := protect.Options{Configs: paths, Progress: func(text string) { progress("- " + text) }}
		o.Policy, err = readPolicy()
		if err != nil {
			return err
		}
		o.PolicyPath = policyPath(cmd)
		plan, err := f.prepare(cmd.Context(), o)
		if err != nil {
			return err
		}
		return f.carryOut(cmd.Context(), plan)
	}
	register(groupMany, cmd)
}

func (f protectFlags) prepare(ctx context.Context, o protect.Options) (_ *protect.Plan, err error) {
	o.Dir, err = os.Getwd()
	if err != nil {
		return nil, err
	}
	o.Home, err = home.Open()
	if err != nil {
		return nil, err
	}
	if f.undo {
		return protect.PrepareUndo(o), nil
	}
	served, err := f.readServed(o.Home)
	if err != nil {
		return nil, err
	}
	o.Revocations = revocation.New(o.Home, revocation.Options{Served: served})
	// Otherwise no protected server would start.
	if err := cmp.Or(sandbox.Available(), sandbox.CanConfine()); err != nil {
		return nil, err
	}
	return protect.Prepare(ctx, o)
}

func (f protectFlags) carryOut(ctx context.Context, plan *protect.Plan) error {
	// With --json, standard output is the program's and standard error the person's.
	out := os.Stdout
	if *asJSON {
		out = os.Stderr
	}
	if err := plan.Show(out); err != nil {
		return err
	}
	for _, unread := range plan.Problems {
		printLines("saydo: ", unread.Cause)
		printLines("hint: ", unread.Hint)
	}
	planned := slices.DeleteFunc(slices.Clone(plan.Servers), func(s *protect.Server) bool {
		return s.Status != protect.Planned
	})
	if len(planned) > 0 && !f.dryRun && (f.yes || agrees(ctx, "Change "+safetext.Count(len(planned), "server")+"?")) {
		if err := plan.Apply(ctx); err != nil {
			return err
		}
	}
	if len(planned) == 0 && !f.dryRun {
		if err := plan.RenewCopy(); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, s := range planned {
		if s.Status == protect.Failed {
			printLines("saydo: ", fmt.Sprintf("%s in %s is left alone: %s", safetext.Quote(s.Name), s.File, s.Reason))
			printLines("hint: ", s.Hint)
		}
	}
	fmt.Fprintln(out, f.summary(plan))
	if *asJSON {
		return cmp.Or(printJSON(plan), f.status(plan))
	}
	printDecision(plan.Policy)
	return f.status(plan)
}

// agrees asks a question, if there is a terminal to answer from.
func agrees(ctx context.Context, question string) bool {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return true
	}
	fmt.Fprintf(os.Stderr, "%s [y/N] ", question)
	answer := make(chan string, 1)
	crash.Go(func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // The end of input is no answer.
		answer <- strings.ToLower(strings.TrimSpace(line))
	})
	select {
	case word := <-answer:
		return word == "y" || word == "yes"
	case <-ctx.Done():
		return false
	}
}

func (f protectFlags) summary(plan *protect.Plan) string {
	count := func(status protect.Status) string { return safetext.Count(plan.Count(status), "server") }
	rest := ""
	if n := plan.Count(protect.Skipped) + plan.Count(protect.Failed); n > 0 {
		rest = fmt.Sprintf(", %d left alone", n)
	}
	switch {
	case plan.Count(protect.Protected) > 0:
		return count(protect.Protected) + " protected" + rest +
			". Restart your clients. To go back: saydo protect --undo"
	case plan.Count(protect.Restored) > 0:
		return count(protect.Restored) + " put back" + rest + ". Restart your clients."
	case len(plan.Servers) > 0:
		return "Nothing was changed."
	case f.undo:
		return "No entry is protected."
	}
	return "No server was found; name a config: saydo protect CONFIG"
}

func (f protectFlags) status(plan *protect.Plan) error {
	switch {
	case plan.Count(protect.Failed) > 0, plan.Policy.Refuses(), plan.Count(protect.Planned) > 0 && !f.dryRun:
		return exitNo
	case len(plan.Problems) > 0:
		return exitUsage
	case len(plan.Servers) == 0 && !f.undo:
		return exitInconclusive
	}
	return nil
}
