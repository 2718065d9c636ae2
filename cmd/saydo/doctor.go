package main

import (
	"fmt"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"saydo/internal/problem"
	"saydo/internal/safetext"
	"saydo/internal/sandbox"
)

func init() {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say what this machine can enforce",
		Long: `Start a real sandbox and a real tracer, say which program is the sandbox's init,
and look for the installers that packages need.

The exit status is 0 if contained runs work, and 4 if they do not.`,
		Args: cobra.NoArgs,
	}
	appArmor := cmd.Flags().Bool("apparmor", false,
		"only print the commands, for root's shell, that give this saydo the AppArmor profile that Ubuntu asks for")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		switch {
		case !*appArmor:
			return doctor(cmd)
		case *asJSON:
			return problem.Inputf("--json does not go with --apparmor").WithHint("its output is a shell script")
		}
		return printAppArmorScript()
	}
	register(groupHarness, cmd)
}

func doctor(cmd *cobra.Command) error {
	checks := append(sandbox.Diagnose(cmd.Context()),
		findInstaller("npm", "--npm", "install Node.js, which comes with npm", "npm"),
		findInstaller("uv or pip", "--pypi", "install uv, or Python with pip", "uv", "pip3", "pip"))
	if err := cmd.Context().Err(); err != nil {
		return err
	}
	report := struct {
		Contained bool            `json:"contained"`
		Checks    []sandbox.Check `json:"checks"`
	}{checks[0].OK, checks}

	if !*asJSON {
		printChecks(checks)
	} else if err := printJSON(report); err != nil {
		return err
	}
	if !report.Contained {
		return exitHarness
	}
	return nil
}

func findInstaller(name, flag, fix string, programs ...string) sandbox.Check {
	for _, program := range programs {
		if path, err := exec.LookPath(program); err == nil {
			return sandbox.Check{Name: name, OK: true, Detail: flag + " targets can be installed (" + path + ")"}
		}
	}
	return sandbox.Check{Name: name, Detail: "not on PATH, so " + flag + " targets cannot be installed", Fix: fix}
}

func printChecks(checks []sandbox.Check) {
	firstWith := map[string]string{}
	for _, check := range checks {
		if name := firstWith[check.Fix]; name != "" && check.Fix != "" {
			check.Fix = "as for " + name
		} else {
			firstWith[check.Fix] = check.Name
		}
		state := "ok"
		if !check.OK {
			state = "MISSING"
		}
		fmt.Printf("%-8s %-10s %s\n", state, check.Name, safetext.Line(check.Detail))
		label := "fix:"
		for line := range strings.Lines(check.Fix) {
			fmt.Printf("%-8s %-10s %s\n", "", label, safetext.Line(strings.TrimSpace(line)))
			label = ""
		}
	}
}
