package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2/maybe"
	"github.com/spf13/cobra"

	"saydo/declaration"
	"saydo/internal/drift"
	"saydo/internal/keyring"
	"saydo/internal/plain"
	"saydo/internal/problem"
	"saydo/internal/report"
	"saydo/internal/verify"
	"saydo/receipt"
	"saydo/verifier"
)

type verifyFlags struct {
	declaration, out, key, previous, repeat string
	requireCoverage, strict, failOnDrift    bool
	html, sarif, junit, markdown            string
}

func init() {
	cmd := &cobra.Command{
		Use:   "verify TARGET",
		Short: "Run a server in a sandbox, judge what it does, and write a signed receipt",
		Long: "Run a server in a sandbox, make its tools work, judge what it does, and write a signed receipt.\n\n" +
			"Exit status: 0 CONFORMANT, 1 NOT CONFORMANT, 2 bad usage or input, 3 INCONCLUSIVE, 4 the harness could not run.",
		Example: `  saydo verify --npm @modelcontextprotocol/server-memory
  saydo verify --pypi mcp-server-time
  saydo verify --declaration notes.declaration.json -- node server.js`,
	}
	readRequest := runFlags(cmd)
	var f verifyFlags
	flags := cmd.Flags()
	flags.StringVar(&f.declaration, "declaration", "", "judge by the declaration in `FILE` (default: the inferred contract)")
	flags.StringVar(&f.out, "out", "", "write the receipt and its anchor to `DIR` (default: the current folder)")
	flags.StringVar(&f.key, "key", "", "sign with the key in `FILE` (default: your own)")
	flags.StringVar(&f.previous, "previous", "", "chain to and compare with this `RECEIPT` (default: the subject's newest)")
	flags.StringVar(&f.repeat, "repeat", "", "run the seed and the plan of this `RECEIPT` again")
	flags.BoolVar(&f.requireCoverage, "require-coverage", true, "exit 3 for an inconclusive run")
	flags.BoolVar(&f.strict, "strict", false, "exit 3 if any invariant is not covered")
	flags.BoolVar(&f.failOnDrift, "fail-on-drift", false, "exit 1 on serious drift since the previous receipt")
	flags.StringVar(&f.html, "html", "", "write a page that shows and verifies the receipt to `FILE`")
	flags.StringVar(&f.sarif, "sarif", "", "write a SARIF report to `FILE`")
	flags.StringVar(&f.junit, "junit", "", "write a JUnit report to `FILE`")
	flags.StringVar(&f.markdown, "markdown", "", "write a Markdown report to `FILE`")
	live := flags.StringArray("live", nil, "let one run of the declared examples really reach `HOST` (repeatable)")
	resolve := flags.StringToString("resolve", nil, "reach a live host at another address: `HOST=ADDR:PORT` (repeatable)")
	cmd.MarkFlagsMutuallyExclusive("repeat", "seed")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request, err := readRequest(args)
		if err != nil {
			return err
		}
		request.Live, request.Resolve = *live, *resolve
		if err := f.load(&request); err != nil {
			return err
		}
		result, err := verify.Run(cmd.Context(), request)
		if err != nil {
			return err
		}
		if err := printVerified(result); err != nil {
			return err
		}
		if err := f.writeReports(result); err != nil {
			return err
		}
		return f.status(result)
	}
	register(groupCheck, cmd)
}

// load reads the files that the flags name, before anything is run.
func (f verifyFlags) load(r *verify.Request) (err error) {
	if r.Out = f.out; f.out == "" && writable(".") {
		r.Out = "."
	}
	if f.declaration != "" {
		if r.Declaration, err = declaration.Load(f.declaration); err != nil {
			return problem.Inputf("%w", err)
		}
		printFaults("warning: ", r.Declaration.Warnings)
	}
	if f.key != "" {
		if r.Key, err = keyring.Signer(f.key); err != nil {
			return err
		}
	}
	for path, into := range map[*string]**receipt.Receipt{&f.previous: &r.Previous, &f.repeat: &r.Repeat} {
		if *path == "" {
			continue
		}
		if *into, err = receipt.Load(*path); err != nil {
			return problem.Inputf("%w", err)
		}
	}
	return nil
}

// writable reports whether a file can be made in a folder. Where the current one
// is read-only, the copy that SayDo keeps is the only one.
func writable(dir string) bool {
	probe, err := os.CreateTemp(dir, ".saydo-")
	return err == nil && errors.Join(probe.Close(), os.Remove(probe.Name())) == nil
}

func printVerified(result *verify.Result) error {
	if *asJSON {
		return printJSON(result)
	}
	options := reportOptions()
	options.Excerpts = result.Excerpts
	if err := report.Terminal(os.Stdout, result.Content, options); err != nil {
		return err
	}
	_, err := fmt.Printf("\nreceipt   %s\nevidence  %s\n", plain.Line(result.ReceiptPath), plain.Line(result.EvidencePath))
	return err
}

func (f verifyFlags) writeReports(result *verify.Result) error {
	page := func(w io.Writer, _ receipt.Content) error {
		html, err := verifier.Page(result.Files)
		if err == nil {
			_, err = w.Write(html)
		}
		return err
	}
	sarif := report.SARIF
	if filepath.IsLocal(f.declaration) {
		sarif = func(w io.Writer, c receipt.Content) error {
			return report.SARIFAt(w, c, filepath.ToSlash(filepath.Clean(f.declaration)))
		}
	}
	for _, r := range []struct {
		path  string
		write func(io.Writer, receipt.Content) error
	}{{f.html, page}, {f.sarif, sarif}, {f.junit, report.JUnit}, {f.markdown, report.Markdown}} {
		if r.path == "" {
			continue
		}
		var buf bytes.Buffer
		if err := r.write(&buf, result.Content); err != nil {
			return err
		}
		if err := writeOutput(r.path, buf.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

// writeOutput writes a file that the user named, whole or not at all.
func writeOutput(path string, data []byte) error {
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if info, missing := os.Lstat(path); missing == nil && !info.Mode().IsRegular() {
		err = os.WriteFile(path, data, 0o644) // Replacing /dev/stdout or a link is not what was meant.
	} else if err == nil {
		err = maybe.WriteFile(path, data, 0o644)
	}
	if err != nil {
		return problem.Inputf("cannot write %s: %w", path, err).WithHint("name a file in a folder that you can write to")
	}
	return nil
}

func (f verifyFlags) status(result *verify.Result) error {
	partial := slices.ContainsFunc(result.Verdicts, func(v receipt.Verdict) bool { return v.Result == receipt.NotCovered })
	switch {
	case result.Outcome == receipt.NotConformant, f.failOnDrift && drift.Serious(result.Drift):
		return exitNo
	case f.failOnDrift && result.Prior == "":
		return problem.Inputf("--fail-on-drift has no earlier receipt to compare with").
			WithHint("give one with --previous; this run's receipt will serve the next")
	case result.Outcome == receipt.Inconclusive && f.requireCoverage, f.strict && partial:
		return exitInconclusive
	}
	return nil
}
