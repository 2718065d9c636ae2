package main

import (
	"github.com/spf13/cobra"

	"saydo/declaration"
	"saydo/internal/jobs/selfcheck/seeded"
)

func init() {
	cmd := &cobra.Command{
		Use:    "seeded NAME",
		Short:  "Serve one of the MCP servers that selfcheck uses",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
	}
	describe := cmd.Flags().Bool("declaration", false, "print the server's declaration instead")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		server, err := seeded.Named(args[0])
		if err != nil {
			return err
		}
		if !*describe {
			return server.Serve(cmd.Context())
		}
		d, err := server.Declaration()
		if err != nil {
			return err
		}
		text, err := declaration.Encode(d)
		if err == nil {
			_, err = cmd.OutOrStdout().Write(text)
		}
		return err
	}
	register(groupHarness, cmd)
}
