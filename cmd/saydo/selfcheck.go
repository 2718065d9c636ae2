package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"saydo/internal/jobs/selfcheck"
	"saydo/internal/safetext"
	"saydo/internal/sandbox"
)

func init() {
	register(groupHarness, &cobra.Command{
		Use:   "selfcheck",
		Short: "Prove that SayDo can fail a server",
		Long: "Verify built-in servers whose faults are known, in the real sandbox, " +
			"and compare the verdicts with the truth.\n" +
			"It needs no network, and keeps nothing.\n\n" +
			"The exit status is 0 if every check holds, 1 if one does not, and 4 if the checks could not run.",
		Args: cobra.NoArgs,
		RunE: runSelfcheck,
	})
}

func runSelfcheck(cmd *cobra.Command, _ []string) error {
	if err := sandbox.Available(); err != nil {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return fmt.Errorf("finding this program: %w", err)
	}
	progress("verifying the built-in servers")
	report, err := selfcheck.Run(cmd.Context(), program)
	if err != nil {
		return err
	}
	if *asJSON {
		return printAnswer(report, report.OK)
	}
	printSelfcheck(report)
	if !report.OK {
		return exitNo
	}
	return nil
}

func printSelfcheck(report selfcheck.Report) {
	held, lines := 0, ""
	for _, check := range report.Checks {
		if check.OK {
			held++
			lines += fmt.Sprintf("ok     %-10s %s\n", check.Subject, check.Claim)
		} else {
			lines += fmt.Sprintf("WRONG  %-10s %s\n", check.Subject, check.Claim)
			lines += fmt.Sprintf("%17s got %s\n", "", safetext.Line(check.Got))
		}
	}
	headline, advice := "SELFCHECK PASSED", ""
	if !report.OK {
		headline = "SELFCHECK FAILED"
		advice = "\nDo not rely on verdicts from this machine; `saydo doctor` may say why.\n"
	}
	fmt.Printf("%s  %d of %d checks held\n\n%s%s", headline, held, len(report.Checks), lines, advice)
}
