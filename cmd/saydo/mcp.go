package main

import (
	"github.com/spf13/cobra"

	"saydo/internal/agent"
	"saydo/internal/sandbox"
	"saydo/internal/stdio"
	"saydo/internal/verify"
)

func init() {
	register(groupRegistry, &cobra.Command{
		Use:   "mcp",
		Short: "Run SayDo as an MCP server, for agents",
		Long: "Serve the tools scope, status, inspect_definition and check_now on standard input and output.\n" +
			"None of them runs anything outside the sandbox, or passes a server's words on to the model.",
		Args: cobra.NoArgs,
		RunE: withRegistry(func(cmd *cobra.Command, _ []string, own ownRegistry) error {
			a := agent.Agent{Home: own.home, Registry: own.Registry, Contain: sandbox.Available, Verify: verify.Run, Failed: printError}
			if err := a.Server().Run(cmd.Context(), stdio.Transport{}); cmd.Context().Err() == nil {
				return err
			}
			return nil // a signal is how clients stop a server
		}),
	})
}
