package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"saydo/declaration"
	"saydo/identity"
	"saydo/internal/home"
	"saydo/internal/jsontree"
	"saydo/internal/safetext"
)

type signResult struct {
	File       string             `json:"file"`
	Signer     identity.DID       `json:"signer"`
	Status     declaration.Status `json:"status"`
	Digest     string             `json:"digest"`
	StillDraft []string           `json:"stillDraft,omitempty"`
	Dropped    []string           `json:"dropped,omitempty"`
}

func init() {
	cmd := &cobra.Command{
		Use:   "sign DECLARATION",
		Short: "Sign a declaration as its supplier",
		Long: "Sign a declaration as its supplier, in place. Your earlier signature is replaced, and any\n" +
			"that an edit has made stale is dropped.\n\n" +
			"A draft becomes \"declared\" if \"toDecide\" is empty and every artifact has a digest.\n" +
			"Otherwise it is signed as a draft.",
		Args: cobra.ExactArgs(1),
	}
	keyPath := cmd.Flags().String("key", "", "sign with this key `FILE` and not your own key")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		data, err := declaration.ReadFile(args[0])
		if err != nil {
			return err
		}
		key, err := home.Signer(*keyPath)
		if err != nil {
			return err
		}
		signed, err := declaration.Sign(args[0], data, key, time.Now())
		if err != nil {
			return err
		}
		if err := jsontree.Rewrite(args[0], signed.Data); err != nil {
			return err
		}
		printFaults("warning: ", signed.Warnings)
		return printSigned(signResult{
			File:       args[0],
			Signer:     key.DID(),
			Status:     signed.Status,
			Digest:     signed.Digest,
			StillDraft: signed.StillDraft,
			Dropped:    signed.Dropped,
		})
	}
	register(groupPublish, cmd)
}

func printSigned(result signResult) error {
	if *asJSON {
		return printJSON(result)
	}
	fmt.Printf("signed %s as %s\n", safetext.Line(result.File), result.Signer)
	for _, keyID := range result.Dropped {
		fmt.Printf("dropped the signature by %s, which no longer held\n", excerpt(keyID))
	}
	if result.Status == declaration.Declared {
		fmt.Println("status: declared")
	} else {
		reasons := safetext.Line(strings.Join(result.StillDraft, " and "))
		fmt.Printf("status: draft, because %s; settle that and sign again\n", reasons)
	}
	return nil
}
