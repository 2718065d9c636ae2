package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"saydo/internal/policy"
	"saydo/internal/registry"
	"saydo/internal/registry/status"
)

func init() {
	cmd := &cobra.Command{
		Use:   "status SUBJECT",
		Short: "Say what still holds for a server",
		Long: "Look up a purl or a name, and weigh its receipts by the keys that you trust.\n" +
			"With no version, the answer is for the newest on record.\n\n" +
			"The exit status is 0 only for warranted, and with --policy only if the policy allows it too.",
		Args: cobra.ExactArgs(1),
	}
	readServed := registryFlags(cmd, "ask the registry served at this `URL`, and check its proofs")
	readPolicy := policyFlag(cmd)
	cmd.RunE = withRegistry(func(cmd *cobra.Command, args []string, own ownRegistry) error {
		rules, err := readPolicy()
		if err != nil {
			return err
		}
		q, err := registry.ParseQuery(args[0])
		if err != nil {
			return err
		}
		served, err := readServed(own.home)
		if err != nil {
			return err
		}
		var s status.Status
		if served != nil {
			reader := registry.Reader{Trusted: own.trusted, Now: time.Now(), Own: own.Registry}
			s, err = served.Status(cmd.Context(), reader, q)
		} else {
			s, err = own.Status(cmd.Context(), q, own.trusted)
		}
		switch {
		case errors.Is(err, registry.ErrDamaged):
			// A log that fails its proofs is a "no", and not a fault of the harness that a retry might cure.
			printError(err)
			return exitNo
		case err != nil:
			return err
		}
		return printStatus(s, rules.DecideStatus(s))
	})
	register(groupRegistry, cmd)
}

func printStatus(s status.Status, decision *policy.Decision) error {
	yes := s.Verdict == status.Warranted && !decision.Refuses()
	if *asJSON {
		return printAnswer(struct {
			status.Status
			Policy *policy.Decision `json:"policy,omitempty"`
		}{s, decision}, yes)
	}
	fmt.Print(s.Text())
	printDecision(decision)
	if !yes {
		return exitNo
	}
	return nil
}
