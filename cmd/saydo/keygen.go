package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"saydo/identity"
	"saydo/internal/home"
	"saydo/internal/problem"
	"saydo/internal/safetext"
)

type keygenResult struct {
	DID     identity.DID `json:"did"`
	Path    string       `json:"path"`
	Created bool         `json:"created"`
}

func init() {
	cmd := &cobra.Command{
		Use:   "keygen",
		Short: "Make a signing key, or show your own",
		Long: "Print the did:key of your own key, which signs your receipts and declarations, and make it\n" +
			"if you have none. With -o, make another key, such as one for CI. No key is ever overwritten.",
		Args: cobra.NoArgs,
	}
	out := cmd.Flags().StringP("out", "o", "", "make a new key in this `FILE`")
	cmd.RunE = func(*cobra.Command, []string) error {
		result, err := makeKey(*out)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(result)
		}
		fmt.Println(result.DID)
		path := safetext.Line(result.Path)
		if result.Created {
			fmt.Fprintf(os.Stderr, "Made a key in %s. Share the did:key; "+
				"keep the file private, and back it up.\n", path)
		} else {
			fmt.Fprintf(os.Stderr, "You already have this key, in %s. Use -o FILE to make another.\n", path)
		}
		return nil
	}
	register(groupPublish, cmd)
}

func makeKey(path string) (keygenResult, error) {
	if path == "" {
		return showOwnKey()
	}
	key := identity.Generate()
	err := identity.Create(path, key, "")
	if errors.Is(err, fs.ErrExist) {
		return keygenResult{}, problem.Inputf("%s already exists, and is unchanged", path).
			WithHint("choose another name")
	}
	if err != nil {
		return keygenResult{}, problem.Inputf("%w", err).WithHint("choose a folder that you can write to")
	}
	return keygenResult{key.DID(), path, true}, nil
}

func showOwnKey() (keygenResult, error) {
	folders, err := home.Open()
	if err != nil {
		return keygenResult{}, err
	}
	isNew := !exists(folders.IssuerPath())
	key, err := folders.Issuer()
	if err != nil {
		return keygenResult{}, err
	}
	return keygenResult{key.DID(), folders.IssuerPath(), isNew}, nil
}
