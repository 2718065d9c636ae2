package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"saydo/declaration"
	"saydo/internal/home"
	"saydo/internal/policy"
	"saydo/internal/problem"
	"saydo/internal/registry/revocation"
	"saydo/internal/report"
	"saydo/internal/safetext"
	"saydo/internal/verify"
	"saydo/receipt"
)

type verifyFlags struct {
	declaration, out, key, previous, repeat string
	saveEvidence                            string
	html, sarif, junit, markdown            string
}

func init() {
	cmd := &cobra.Command{
		Use:   "verify TARGET",
		Short: "Run a server in a sandbox, judge what it does, and write a signed receipt",
		Long: "Run a server in a sandbox, make its tools work, judge what it does, and write a signed receipt.\n\n" +
			"Exit status: 0 CONFORMANT, 1 NOT CONFORMANT or refused by --policy, 2 bad usage or input,\n" +
			"3 INCONCLUSIVE, 4 SayDo could not run. With --registry, also 1 revoked and 4 no answer.",
		Example: `  saydo verify --npm @modelcontextprotocol/server-memory
  saydo verify --pypi mcp-server-time
  saydo verify --declaration notes.declaration.json -- node server.js`,
	}
	readRequest := runFlags(cmd)
	statusOf := statusFlags(cmd)
	readPolicy, readServed := policyFlag(cmd), revocationFlags(cmd)
	var f verifyFlags
	flags := cmd.Flags()
	flags.StringVar(&f.declaration, "declaration", "",
		"judge by the declaration in `FILE` (default: only the baseline)")
	flags.StringVar(&f.out, "out", "", "write the receipt and its anchor to `DIR` (default: the current folder)")
	flags.StringVar(&f.key, "key", "", "sign with the key in `FILE` (default: your own)")
	flags.StringVar(&f.previous, "previous", "",
		"chain to and compare with this `RECEIPT` (default: the subject's newest)")
	flags.StringVar(&f.repeat, "repeat", "", "run the seed and the plan of this `RECEIPT` again")
	flags.StringVar(&f.saveEvidence, "save-evidence", "",
		"save all evidence to `FILE`, for saydo judge; it is private, and holds your secrets unmasked")
	flags.StringVar(&f.html, "html", "", "write a page that shows and verifies the receipt to `FILE`")
	flags.StringVar(&f.sarif, "sarif", "", "write a SARIF report to `FILE`")
	flags.StringVar(&f.junit, "junit", "", "write a JUnit report to `FILE`")
	flags.StringVar(&f.markdown, "markdown", "", "write a Markdown report to `FILE`")
	live := flags.StringArray("live", nil, "let one run of the declared examples really reach `HOST` (repeatable)")
	resolve := flags.StringToString("resolve", nil,
		"reach a live host at another address: `HOST=ADDR:PORT` (repeatable)")
	cmd.MarkFlagsMutuallyExclusive("repeat", "seed")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		rules, err := readPolicy()
		if err != nil {
			return err
		}
		request, err := readRequest(args)
		if err != nil {
			return err
		}
		request.Live, request.Resolve = *live, *resolve
		if err := f.load(&request); err != nil {
			return err
		}
		began := time.Now()
		served, err := readServed(request.Home)
		if err != nil {
			return err
		}
		result, err := verify.Run(cmd.Context(), request)
		if err != nil {
			return err
		}
		registries := revocation.New(request.Home, revocation.Options{Served: served})
		answer := registries.Check(cmd.Context(), result.Content, revocation.Registries{})
		decision := heed(answer, rules, result.Content)
		if err := printVerified(result, decision, answer); err != nil {
			return err
		}
		run := report.Run{Content: result.Content, Revoked: answer.Revoked.String(), Took: time.Since(began)}
		if err := f.writeReports(run, result.Files); err != nil {
			return err
		}
		status := cmp.Or(refusal(decision), statusOf(result))
		// Whoever names a registry asks for its word. Otherwise a revoked server is run to get its receipt.
		switch {
		case served != nil && answer.Revoked != nil:
			return exitNo
		case served != nil && answer.Doubt() != nil:
			return cmp.Or[error](status, exitHarness)
		}
		return status
	}
	register(groupCheck, cmd)
}

// load reads the files that the flags name, before anything is run.
func (f verifyFlags) load(r *verify.Request) (err error) {
	r.Out = f.out
	// Where the current folder is read-only, the copy of the receipt that SayDo keeps is the only one.
	if f.out == "" && writable(".") {
		r.Out = "."
	}
	r.SaveEvidence = f.saveEvidence
	if f.saveEvidence != "" && f.out != "" && liesIn(f.saveEvidence, f.out) {
		return problem.Inputf("--save-evidence names a file in the folder of --out").
			WithHint("that folder is for publishing, and evidence holds your secrets; save it elsewhere")
	}
	r.Declaration, err = loadDeclaration(f.declaration)
	if err != nil {
		return err
	}
	if f.key != "" {
		r.Key, err = home.Signer(f.key)
		if err != nil {
			return err
		}
	}
	r.Previous, err = loadReceipt(f.previous)
	if err != nil {
		return err
	}
	r.Repeat, err = loadReceipt(f.repeat)
	return err
}

// loadReceipt reads the receipt that a flag names, if it names one.
func loadReceipt(path string) (*receipt.Receipt, error) {
	if path == "" {
		return nil, nil
	}
	r, err := receipt.Load(path)
	if err != nil {
		return nil, problem.Inputf("%w", err)
	}
	return r, nil
}

// loadDeclaration reads the declaration that a flag names, if it names one.
func loadDeclaration(path string) (*declaration.Document, error) {
	if path == "" {
		return nil, nil
	}
	d, err := declaration.Load(path)
	if err != nil {
		return nil, problem.Inputf("%w", err)
	}
	printFaults("warning: ", d.Warnings)
	return d, nil
}

// printVerified shows a run, any revocation, and the policy's decision if there is one.
func printVerified(result *verify.Result, decision *policy.Decision, answer revocation.Answer) error {
	if *asJSON {
		return printJSON(struct {
			*verify.Result
			Policy     *policy.Decision       `json:"policy,omitempty"`
			Revocation *revocation.Revocation `json:"revocation,omitempty"`
		}{result, decision, answer.Revoked})
	}
	defer printDecision(decision)
	options := reportOptions()
	options.Excerpts, options.Revoked = result.Excerpts, answer.Revoked.String()
	if err := report.Terminal(os.Stdout, result.Content, options); err != nil || result.ReceiptPath == "" {
		return err
	}
	_, err := fmt.Printf("\nreceipt   %s\nanchor    %s\nevidence  %s\n",
		safetext.Line(result.ReceiptPath), safetext.Line(result.AnchorPath), safetext.Line(result.EvidencePath))
	return err
}

func (f verifyFlags) writeReports(run report.Run, files receipt.Files) error {
	run.Declaration = report.InRepository(f.declaration)
	page := func(w io.Writer, r report.Run) error { return report.Page(w, r, files) }
	reports := []struct {
		path  string
		write func(io.Writer, report.Run) error
	}{{f.html, page}, {f.sarif, report.SARIF}, {f.junit, report.JUnit}, {f.markdown, report.Markdown}}
	for _, r := range reports {
		if r.path == "" {
			continue
		}
		var buf bytes.Buffer
		if err := r.write(&buf, run); err != nil {
			return err
		}
		if err := writeOutput(r.path, buf.Bytes()); err != nil {
			return err
		}
	}
	return nil
}
