package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"saydo/identity"
	"saydo/internal/home"
	"saydo/internal/problem"
)

func init() {
	cmd := &cobra.Command{
		Use:   "trust [DID]",
		Short: "Trust a key's receipts and declarations",
		Long: "Add a key to those that you trust as issuers of receipts and suppliers of declarations.\n" +
			"Your own key is always among them.",
		Args: cobra.MaximumNArgs(1),
		RunE: changeTrust(home.Folders.Trust),
	}
	cmd.AddCommand(
		&cobra.Command{
			Use:   "list",
			Short: "List the keys that you trust",
			Args:  cobra.NoArgs,
			RunE:  changeTrust(nil),
		},
		&cobra.Command{
			Use:   "remove DID",
			Short: "Stop trusting a key",
			Args:  cobra.ExactArgs(1),
			RunE:  changeTrust(home.Folders.Distrust),
		},
	)
	register(groupRegistry, cmd)
}

// changeTrust applies change to any key that was named, and prints the keys then trusted.
func changeTrust(change func(home.Folders, identity.DID) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		dids, err := typedDIDs(args)
		if err != nil {
			return err
		}
		folders, err := home.Open()
		if err == nil && len(dids) > 0 {
			err = change(folders, dids[0])
		}
		if err != nil {
			return err
		}
		trusted, err := folders.Trusted()
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(struct {
				Own     identity.DID   `json:"own"`
				Trusted []identity.DID `json:"trusted"`
			}{trusted[0], trusted})
		}
		fmt.Println(trusted[0], " (your own)")
		for _, did := range trusted[1:] {
			fmt.Println(did)
		}
		return nil
	}
}

// typedDIDs parses keys from the command line, where a paste can bring white space along.
func typedDIDs(typed []string) (dids []identity.DID, err error) {
	for _, text := range typed {
		did, err := identity.ParseDID(strings.TrimSpace(text))
		if err != nil {
			return nil, problem.Inputf("%w", err).WithHint("its owner can print it with `saydo keygen`")
		}
		dids = append(dids, did)
	}
	return dids, nil
}
