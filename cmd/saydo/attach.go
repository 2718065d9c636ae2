package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"saydo/declaration"
	"saydo/internal/home"
	"saydo/internal/jsontree"
	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/safetext"
)

type attachResult struct {
	Declaration string `json:"declaration"`
	TBOM        string `json:"tbom"`
	Digest      string `json:"digest"`
	// PointsBack says that binding.tbom names the TBOM.
	PointsBack         bool `json:"pointsBack"`
	DeclarationChanged bool `json:"declarationChanged"`
	// TBOMChanged says that the TBOM must be signed again.
	TBOMChanged bool `json:"tbomChanged"`
}

func init() {
	cmd := &cobra.Command{
		Use:   "attach DECLARATION TBOM",
		Short: "Attach a declaration to a Tool Bill of Materials",
		Long: "Add an attestation with the declaration's digest to a TBOM 1.0.2, in place. The TBOM must then\n" +
			"be signed again, with the tool that signed it before.\n\n" +
			"The declaration is made to point back at the TBOM, unless that would cost it another's\n" +
			"signature. If you had signed it, it is signed again.",
		Args: cobra.ExactArgs(2),
	}
	url := cmd.Flags().String("url", "", "the `URL` where the declaration is published (default: its serial number)")
	keyPath := cmd.Flags().String("key", "", "the key `FILE` that signed the declaration, if not your own key")
	cmd.RunE = func(_ *cobra.Command, args []string) error { return attach(args[0], args[1], *url, *keyPath) }
	register(groupPublish, cmd)
}

func attach(declarationPath, tbomPath, url, keyPath string) error {
	doc, err := declaration.Load(declarationPath)
	if err != nil {
		return err
	}
	tbom, err := loadTBOM(tbomPath)
	if err != nil {
		return err
	}
	if err := tbom.Describes(doc); err != nil {
		return err
	}
	result := attachResult{Declaration: declarationPath, TBOM: tbomPath, PointsBack: true}
	// newDeclaration and newTBOM are nil for a file that stays as it is.
	newDeclaration := tbom.LinkedFrom(doc)
	if newDeclaration != nil {
		if doc, newDeclaration, err = relinked(doc, newDeclaration, keyPath); err != nil {
			return err
		}
		result.PointsBack = newDeclaration != nil
	}
	newTBOM, err := tbom.Attach(doc, url, time.Now())
	if err != nil {
		return err
	}
	result.Digest = doc.Digest
	result.DeclarationChanged, result.TBOMChanged = newDeclaration != nil, newTBOM != nil
	if result.DeclarationChanged {
		if err := jsontree.Rewrite(declarationPath, newDeclaration); err != nil {
			return err
		}
	}
	if result.TBOMChanged {
		if err := jsontree.Rewrite(tbomPath, newTBOM); err != nil {
			return err
		}
	}
	printFaults("warning: ", doc.Warnings)
	return printAttached(result, doc)
}

func loadTBOM(path string) (*declaration.TBOM, error) {
	data, err := jsontree.ReadFile(path, limits.DeclarationBytes)
	if err != nil {
		return nil, problem.Inputf("cannot read the TBOM: %w", err).WithHint("check the path")
	}
	return declaration.ParseTBOM(path, data)
}

// relinked returns the declaration to attest, and its new file. That is nil where
// the link would break a signature that the user cannot make again.
func relinked(doc *declaration.Document, linked []byte, keyPath string) (*declaration.Document, []byte, error) {
	if len(doc.Signatures) == 0 {
		unsigned, err := declaration.Parse(doc.Name, linked)
		return unsigned, linked, err
	}
	key, err := home.Signer(keyPath)
	if err != nil || len(doc.Signatures) > 1 || len(doc.Suppliers) == 0 || doc.Suppliers[0] != key.DID() {
		return doc, nil, err
	}
	signed, err := declaration.Sign(doc.Name, linked, key, time.Now())
	if err != nil {
		return nil, nil, err
	}
	return signed.Document, signed.Data, nil
}

func printAttached(result attachResult, doc *declaration.Document) error {
	if *asJSON {
		return printJSON(result)
	}
	name, tbom := safetext.Line(result.Declaration), safetext.Line(result.TBOM)
	if result.TBOMChanged {
		fmt.Printf("attached %s to %s\nThe TBOM's signatures no longer hold: it must be signed again.\n", name, tbom)
	} else {
		fmt.Printf("%s is already attached to %s\n", name, tbom)
	}
	switch {
	case !result.PointsBack:
		fmt.Println("The declaration does not point back at the TBOM: that would break a signature that is not yours.")
	case result.DeclarationChanged && len(doc.Suppliers) > 0:
		fmt.Println("The declaration now points back at the TBOM, and has been signed again.")
	case result.DeclarationChanged:
		fmt.Println("The declaration now points back at the TBOM.")
	}
	if doc.Status == declaration.Draft {
		fmt.Println("It is a draft, and its digest will change when it is declared: " +
			"attach it again after `saydo sign`.")
	}
	return nil
}
