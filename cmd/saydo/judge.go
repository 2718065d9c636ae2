package main

import (
	"github.com/spf13/cobra"

	"saydo/internal/evidence/archive"
	"saydo/internal/registry/revocation"
	"saydo/internal/verify"
)

func init() {
	cmd := &cobra.Command{
		Use:   "judge FILE",
		Short: "Judge saved evidence again, offline",
		Long: "Judge the evidence that `saydo verify --save-evidence FILE` saved, and print the report.\n" +
			"Nothing is run, signed or stored. A promise that needs a run which was not made is not covered.\n\n" +
			"Exit status: as for verify.",
		Example: `  saydo verify --save-evidence notes.evidence.gz -- node server.js
  saydo judge notes.evidence.gz --declaration notes.declaration.json`,
		Args: cobra.ExactArgs(1),
	}
	statusOf := statusFlags(cmd)
	path := cmd.Flags().String("declaration", "", "judge by the declaration in `FILE` (default: the run's own)")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		other, err := loadDeclaration(*path)
		if err != nil {
			return err
		}
		saved, err := archive.Load(args[0])
		if err != nil {
			return err
		}
		result, err := verify.Judge(saved, other)
		if err != nil {
			return err
		}
		if err := printVerified(result, nil, revocation.Answer{}); err != nil {
			return err
		}
		return statusOf(result)
	}
	register(groupCheck, cmd)
}
