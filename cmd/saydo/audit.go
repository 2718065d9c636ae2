package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"saydo/internal/home"
	"saydo/internal/jobs/audit"
	"saydo/internal/problem"
	"saydo/internal/registry/remote"
	"saydo/internal/registry/revocation"
	"saydo/internal/safetext"
	"saydo/internal/sandbox"
	"saydo/internal/target/clientconfig"
	"saydo/receipt"
)

type auditFlags struct {
	audit.Options
	list            bool
	requireCoverage func() bool
	readServed      func(home.Folders) (*remote.Log, error)
	html            string
}

func init() {
	cmd := &cobra.Command{
		Use:   "audit [CONFIG...]",
		Short: "Verify every server in your MCP clients' configs",
		Long: "Find your MCP clients' configs, or read the ones named, and verify every server in them, " +
			"each contained,\n" +
			"sealed and with invented credentials.\n\n" +
			"Exit status, the first that applies: 1 a server is REVOKED or NOT CONFORMANT, or --policy refuses it;\n" +
			"4 the harness failed on one; 2 a config or an entry is broken; 3 one is inconclusive or not covered,\n" +
			"or there is none; 0 all are CONFORMANT.",
		Example: `  saydo audit
  saydo audit --list
  saydo audit .mcp.json --html audit.html`,
	}
	var f auditFlags
	flags := cmd.Flags()
	flags.BoolVar(&f.list, "list", false, "only list the servers")
	flags.BoolVar(&f.RealCredentials, "real-credentials", false,
		"give each server the values in its entry; the network stays sealed")
	flags.BoolVar(&f.Remote, "remote", false, "contact remote servers, each with the headers of its own entry")
	f.requireCoverage = coverageFlag(cmd, "exit 3 if a server is inconclusive or not covered")
	flags.IntVar(&f.Jobs, "jobs", audit.DefaultJobs(), "run `N` servers at once")
	flags.StringVar(&f.html, "html", "",
		"write the page to `FILE`, and its runs to a folder beside it (default: in SayDo's own folder)")
	cmd.MarkFlagsMutuallyExclusive("list", "html")
	readPolicy := policyFlag(cmd)
	f.readServed = revocationFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("list", "registry")
	cmd.MarkFlagsMutuallyExclusive("list", "policy")
	cmd.RunE = func(cmd *cobra.Command, paths []string) (err error) {
		f.Policy, err = readPolicy()
		if err != nil {
			return err
		}
		if f.Jobs < 1 {
			return problem.Inputf("--jobs must be at least 1")
		}
		dir, err := os.Getwd()
		if err != nil {
			return err
		}
		var configs clientconfig.Result
		if len(paths) > 0 {
			configs = clientconfig.Read(dir, paths...)
		} else {
			configs = discoverConfigs(dir)
		}
		if f.list {
			return listConfigs(audit.List(configs, f.Options))
		}
		return f.run(cmd.Context(), configs)
	}
	register(groupMany, cmd)
}

func discoverConfigs(dir string) clientconfig.Result {
	configs := clientconfig.Discover(dir)
	if len(configs.Files)+len(configs.Problems) == 0 {
		progress("no MCP client's config was found; name one: saydo audit CONFIG")
	}
	return configs
}

func listConfigs(r *audit.Report) (err error) {
	if *asJSON {
		err = printJSON(r)
	} else {
		err = r.Listing(os.Stdout)
	}
	printUnread(r)
	if err == nil && len(r.Problems) > 0 {
		return exitUsage
	}
	return err
}

// printUnread says which configs could not be read, or gave no server.
func printUnread(r *audit.Report) {
	for _, p := range r.Problems {
		printLines("saydo: ", p.Cause)
		printLines("hint: ", p.Hint)
	}
	for _, note := range r.Notes {
		printLines("saydo: ", note)
	}
}

func (f auditFlags) run(ctx context.Context, configs clientconfig.Result) (err error) {
	f.Home, err = home.Open()
	if err != nil {
		return err
	}
	if err := f.checkSandbox(configs); err != nil {
		return err
	}
	served, err := f.readServed(f.Home)
	if err != nil {
		return err
	}
	f.Revocations = revocation.New(f.Home, revocation.Options{Served: served})
	f.Progress = func(text string) { progress("- " + text) }
	r, err := audit.Run(ctx, configs, f.Options)
	if err != nil {
		return err
	}
	path := cmp.Or(f.html, filepath.Join(audit.Dir(f.Home), "audit.html"))
	if *asJSON {
		err = printJSON(struct {
			*audit.Report
			Status audit.Status `json:"status"`
			Page   string       `json:"page"`
		}{r, r.Status(), path})
	} else {
		err = r.Table(os.Stdout)
	}
	printUnread(r)
	if err := cmp.Or(err, f.writePages(r, path)); err != nil {
		return err
	}
	if !*asJSON {
		fmt.Printf("\npage  %s\n", safetext.Line(path))
		printDecision(r.Policy)
	}
	return cmp.Or(refusal(r.Policy), f.status(r.Status()))
}

// writePages writes the audit's page, and beside it those of the runs.
func (f auditFlags) writePages(r *audit.Report, path string) error {
	write := func(path string) error {
		var page bytes.Buffer
		if err := r.Page(&page); err != nil {
			return err
		}
		return writeOutput(path, page.Bytes())
	}
	if !isStream(path) {
		// The page is written even if its runs cannot be, and its own error is the one that says most.
		runs := r.WriteRuns(path)
		return cmp.Or(write(path), runs)
	}
	// What goes to a pipe or through a link has no folder that we know, so it leads to a copy in our own.
	own := resolved(filepath.Join(audit.Dir(f.Home), "streamed.html"))
	if err := f.writePages(r, own); err != nil {
		return err
	}
	r.LinkRunsFrom(own)
	return write(path)
}

// checkSandbox says once, and first, that servers cannot be contained here. Remote ones can still be audited.
func (f auditFlags) checkSandbox(configs clientconfig.Result) error {
	var hasLocal, hasRemote bool
	for _, s := range audit.List(configs, f.Options).Servers {
		if s.Status == "" && s.Permit == "" {
			hasLocal, hasRemote = hasLocal || !s.Remote, hasRemote || s.Remote
		}
	}
	if !hasLocal {
		return nil
	}
	err := sandbox.Available()
	if err != nil && hasRemote {
		printError(err)
		return nil
	}
	return err
}

func (f auditFlags) status(worst audit.Status) error {
	switch {
	case worst == audit.Revoked, worst == audit.Status(receipt.NotConformant):
		return exitNo
	case worst == audit.HarnessFailed:
		return exitHarness
	case worst == audit.Broken:
		return exitUsage
	case worst != audit.Status(receipt.Conformant) && f.requireCoverage():
		return exitInconclusive
	}
	return nil
}
