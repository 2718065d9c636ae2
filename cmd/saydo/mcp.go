package main

import (
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"saydo/internal/home"
	"saydo/internal/jobs/agent"
	"saydo/internal/mcp/stdio"
	"saydo/internal/problem/crash"
	"saydo/internal/sandbox"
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
			server := agent.Agent{
				Home: own.home, Registry: own.Registry,
				Contain: sandbox.Available, Verify: verify.Run, Failed: printError,
			}.Server()
			server.AddReceivingMiddleware(survivePanics)
			err := server.Run(cmd.Context(), stdio.Transport{})
			if cmd.Context().Err() != nil {
				return nil //nolint:nilerr // a signal is how clients stop a server
			}
			return err
		}),
	})
}

// survivePanics makes a panic the error of one request. The path of the crash report goes
// to the user, on standard error, and not to the model.
func survivePanics(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		var result mcp.Result
		err := crash.Guard(ctx, home.Folders{}, func(ctx context.Context) (err error) {
			result, err = next(ctx, method, request)
			return err
		})
		if errors.Is(err, crash.ErrCrashed) {
			printError(err)
			return nil, crash.ErrCrashed
		}
		return result, err
	}
}
