package main

import (
	"github.com/spf13/cobra"

	"saydo/identity"
	"saydo/internal/home"
	"saydo/internal/problem"
	"saydo/internal/registry/remote"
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
