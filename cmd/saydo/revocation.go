package main

import (
	"github.com/spf13/cobra"

	"saydo/identity"
	"saydo/internal/home"
	"saydo/internal/policy"
	"saydo/internal/problem"
	"saydo/internal/registry/remote"
	"saydo/internal/registry/revocation"
	"saydo/receipt"
)

// registryFlags adds --registry and --log-key, and returns the function that
// reads them. That gives nil if no registry was named, and contacts nobody.
func registryFlags(cmd *cobra.Command, usage string) func(home.Folders) (*remote.Log, error) {
	address := cmd.Flags().String("registry", "", usage)
	logKey := cmd.Flags().String("log-key", "",
		"with --registry, the `DID` that must sign its log (default: the one pinned at first use)")
	return func(folders home.Folders) (*remote.Log, error) {
		var key identity.DID
		switch named := cmd.Flags().Changed("registry"); {
		case !named && *logKey != "":
			return nil, problem.Inputf("--log-key is for another registry's log").
				WithHint("name that registry with --registry")
		case !named:
			return nil, nil
		case *logKey != "":
			keys, err := typedDIDs([]string{*logKey})
			if err != nil {
				return nil, problem.Inputf("--log-key: %w", err).
					WithHint("its operator can print it with `saydo registry audit`")
			}
			key = keys[0]
		}
		return remote.New(folders, *address, key)
	}
}

// revocationFlags is [registryFlags] for a command that asks only about revocations.
func revocationFlags(cmd *cobra.Command) func(home.Folders) (*remote.Log, error) {
	return registryFlags(cmd, "heed the revocations of the registry served at this `URL`, as well as your own")
}

// heed returns a policy's decision on a run, given what the registries say of its server.
// It tells the user of a doubt or a namesake, and leaves a revocation to the report.
func heed(answer revocation.Answer, rules *policy.Policy, run receipt.Content) *policy.Decision {
	printLines("note: ", answer.Note())
	switch doubt := answer.Doubt(); {
	case answer.Revoked != nil:
		return rules.DecideRevoked()
	case doubt != nil:
		printLines("warning: ", doubt.Error())
		printLines("hint: ", problem.HintOf(doubt))
		return rules.Unchecked(doubt.Error())
	}
	return rules.Decide(run)
}
