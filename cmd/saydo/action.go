package main

import (
	"os"

	"github.com/spf13/cobra"

	"saydo/internal/jobs/action"
)

func init() {
	register(groupHarness, &cobra.Command{
		Use:    "action",
		Short:  "Run as a step of action.yml, with inputs from the environment",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			status, err := action.Run(cmd.Context(), os.Stdout)
			if err != nil || status == 0 {
				return err
			}
			return exitStatus(status)
		},
	})
}
