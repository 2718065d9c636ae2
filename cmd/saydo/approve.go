package main

import (
	"cmp"
	"fmt"
	"os"
	"reflect"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"saydo/internal/home"
	"saydo/internal/jobs/approve"
	"saydo/internal/problem"
	"saydo/internal/problem/reword"
	"saydo/internal/registry/revocation"
	"saydo/internal/safetext"
	"saydo/internal/target/host"
	"saydo/receipt"
)

type approveFlags struct {
	out, declaration, update, adjust string
	acceptDrift                      bool
	wishes                           approve.Wishes
}

var (
	wishFlags = []string{
		"allow-host", "deny-host", "allow-read", "allow-write", "allow-program", "allow-credential", "allow-changes",
		"allow-definition", "json",
	}
	// renewalFlags are those that say how to verify, and not what.
	renewalFlags = []string{
		"accept-drift", "declaration", "policy", "env", "seed", "timeout", "linger", "replies", "registry", "log-key",
	}
)

func init() {
	cmd := &cobra.Command{
		Use:   "approve TARGET -o PERMIT",
		Short: "Verify a server, and write the permit that `saydo run` holds it to",
		Long: "Verify a server, show the report and what the server will be allowed, and write the permit that " +
			"`saydo run` holds it to.\n\n" +
			"Exit status: 0 the permit was written, 1 refused or revoked, 2 bad usage or input, " +
			"3 the server did not start, 4 SayDo could not run.",
		Example: `  saydo approve --npm @modelcontextprotocol/server-filesystem --arg ~/notes -o notes.permit.json
  saydo approve --adjust notes.permit.json --allow-read ~/papers
  saydo approve --update notes.permit.json`,
	}
	readRequest, readPolicy, readServed := runFlags(cmd), policyFlag(cmd), revocationFlags(cmd)
	var f approveFlags
	f.addTo(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		folders, err := home.Open()
		if err != nil {
			return err
		}
		if err := f.check(cmd.Flags(), args); err != nil {
			return err
		}
		r := approve.Request{Out: cmp.Or(f.update, f.out), DeclarationPath: f.declaration}
		r.Adjustments, err = f.wishes.Parse(folders)
		if err != nil {
			return err
		}
		if f.adjust != "" {
			return printGrant(approve.Adjust(f.adjust, folders, r.Adjustments))
		}
		r.Policy, err = readPolicy()
		if err != nil {
			return err
		}
		r.PolicyPath = policyPath(cmd)
		served, err := readServed(folders)
		if err != nil {
			return err
		}
		r.Revocations = revocation.New(folders, revocation.Options{Served: served})
		r.Verify, err = readRequest(args)
		if err != nil {
			return err
		}
		r.Verify.Declaration, err = loadDeclaration(f.declaration)
		if err != nil {
			return err
		}
		if f.update != "" {
			return f.printResult(approve.Update(cmd.Context(), r, f.acceptDrift))
		}
		return f.printResult(approve.Run(cmd.Context(), r))
	}
	register(groupCheck, cmd)
}

func (f *approveFlags) addTo(cmd *cobra.Command) {
	flags, w := cmd.Flags(), &f.wishes
	flags.StringVarP(&f.out, "out", "o", "", "write the permit to `FILE` (default: NAME.permit.json)")
	flags.StringVar(&f.declaration, "declaration", "", "judge by the declaration in `FILE` too")
	flags.StringVar(&f.update, "update", "",
		"verify the newest release, and renew this `PERMIT` unless its drift is serious")
	flags.BoolVar(&f.acceptDrift, "accept-drift", false, "with --update, renew in spite of serious drift")
	flags.StringVar(&f.adjust, "adjust", "",
		"change this `PERMIT` as --allow-… and --deny-host say, and verify nothing")
	flags.StringArrayVar(&w.AllowHosts, "allow-host", nil, "let it reach `HOST[:PORT]`, or *.DOMAIN (repeatable)")
	flags.StringArrayVar(&w.DenyHosts, "deny-host", nil, "never let it reach `HOST`, or *.DOMAIN (repeatable)")
	flags.StringArrayVar(&w.AllowRead, "allow-read", nil, "let it read the file or folder `PATH` (repeatable)")
	flags.StringArrayVar(&w.AllowWrite, "allow-write", nil, "let it read and write `PATH` (repeatable)")
	flags.StringArrayVar(&w.AllowPrograms, "allow-program", nil, "let it start `PROGRAM` (repeatable)")
	flags.StringArrayVar(&w.AllowCredentials, "allow-credential", nil,
		"let a credential go to one more host: `NAME=HOST` (repeatable)")
	flags.StringArrayVar(&w.AllowChanges, "allow-changes", nil,
		"let it ask `HOST` to write even while only read-only tools run (repeatable)")
	flags.StringArrayVar(&w.AllowDefinitions, "allow-definition", nil,
		"show a definition that saydo run hid; its log of denials gives the `REFERENCE` (repeatable)")
	for _, name := range []string{"url", "header", "sandbox", "no-sandbox", "call-all"} {
		_ = flags.MarkHidden(name) // They are known only so as to be refused with a reason.
	}
}

// check refuses the flags that mean nothing to the chosen job.
func (f *approveFlags) check(flags *pflag.FlagSet, args []string) (err error) {
	job, allowed := "update", slices.Concat(wishFlags, renewalFlags)
	switch {
	case flags.Changed("adjust"):
		job, allowed = "adjust", wishFlags
	case !flags.Changed("update") && f.acceptDrift:
		return problem.Inputf("--accept-drift goes with --update").WithHint("a first approval has no drift to accept")
	case !flags.Changed("update"):
		return nil
	}
	const hint = "to change how the server is started, approve it again with -o"
	flags.Visit(func(flag *pflag.Flag) {
		if flag.Name != job && !slices.Contains(allowed, flag.Name) {
			err = problem.Inputf("--%s does not go with --%s", flag.Name, job).WithHint(hint)
		}
	})
	switch {
	case err != nil:
		return err
	case cmp.Or(f.adjust, f.update) == "":
		return problem.Inputf("--%s names no file", job).WithHint("give the path of a permit")
	case len(args) > 0:
		return problem.Inputf("--%s takes its server from the permit", job).WithHint(hint)
	case job == "adjust" && reflect.ValueOf(f.wishes).IsZero():
		return problem.Inputf("--adjust was given nothing to change").
			WithHint("add --allow-host or another of the flags that `saydo approve --help` lists")
	}
	return nil
}

func printGrant(g approve.Grant, err error) error {
	switch {
	case err != nil:
		return err
	case *asJSON:
		return printJSON(g)
	}
	return approve.Describe(os.Stdout, g)
}

func (f *approveFlags) printResult(result *approve.Result, err error) error {
	if err != nil {
		return err
	}
	if result.Decision != nil {
		result.Decision.Reasons = reword.Approve.Texts(result.Decision.Reasons)
	}
	if *asJSON {
		err = printJSON(result)
	} else {
		err = f.printApproval(result)
	}
	switch {
	case err != nil || result.Refusal == "":
		return err
	case result.Refusal == approve.NeverStarted:
		return exitInconclusive
	}
	return exitNo
}

func (f *approveFlags) printApproval(result *approve.Result) error {
	if err := printVerified(result.Result, result.Decision, result.Answer); err != nil {
		return err
	}
	fmt.Println()
	switch {
	case result.Refusal != "" && f.update == "":
		fmt.Printf("No permit was written: %s.\n", result.Refusal.Sentence())
		return nil
	case result.Refusal != "":
		fmt.Printf("The permit was not renewed: %s.\n", result.Refusal.Sentence())
		if result.Refusal == approve.SeriousDrift || result.Refusal == approve.NoBaseline {
			path := safetext.Line(host.Quote(f.update))
			fmt.Printf("To accept that: saydo approve --update %s --accept-drift\n", path)
		}
		return nil
	case f.update != "" && len(result.Drift) == 0 && result.Prior != "":
		fmt.Print("Nothing has drifted since you approved it.\n\n")
	}
	if result.Outcome == receipt.Inconclusive {
		fmt.Printf("The test saw little: %s. A permit only restricts the server,\n"+
			"so one is written, but it may lack something. `saydo run` says how to allow what it denies.\n\n",
			safetext.Line(result.Reason))
	}
	return approve.Describe(os.Stdout, result.Grant)
}
