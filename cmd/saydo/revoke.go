package main

import (
	"strings"

	"github.com/spf13/cobra"

	"saydo/internal/registry"
)

func init() {
	register(groupRegistry, &cobra.Command{
		Use:   "revoke SUBJECT REASON",
		Short: "Withdraw a server from your registry, for ever",
		Long: "Revoke a purl or a name. With a version, that covers the version and the same code under any other\n" +
			"version number. With none, it covers every version, present and future.\n\n" +
			"It cannot be undone, and no later receipt lifts it.",
		Args: cobra.MinimumNArgs(2),
		RunE: withRegistry(func(cmd *cobra.Command, args []string, own ownRegistry) error {
			q, err := registry.ParseQuery(args[0])
			if err != nil {
				return err
			}
			ack, err := own.Revoke(cmd.Context(), q, strings.Join(args[1:], " "))
			if err != nil {
				return err
			}
			return own.printAcknowledgement(cmd, ack)
		}),
	})
}
