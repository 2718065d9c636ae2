package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"saydo/identity"
	"saydo/internal/home"
	"saydo/internal/policy"
	"saydo/internal/problem"
	"saydo/internal/registry/revocation"
	"saydo/internal/report"
	"saydo/internal/safetext"
	"saydo/receipt"
)

// A receiptResult holds what the receipt says only if it is valid.
type receiptResult struct {
	Files   []string         `json:"files"`
	Checked bool             `json:"checked"`
	Valid   bool             `json:"valid"`
	Intact  bool             `json:"intact"`
	Signed  bool             `json:"signed"`
	Signer  identity.DID     `json:"signer,omitempty"`
	Trusted bool             `json:"trusted"`
	Head    string           `json:"head,omitempty"`
	Error   *receipt.Invalid `json:"error,omitempty"`
	// InPage says that the receipt came from a page, of which nothing else was checked.
	InPage bool `json:"inPage,omitempty"`
	// Missing says why it was not checked.
	Missing string `json:"missing,omitempty"`
	*receipt.Content
	Policy *policy.Decision `json:"policy,omitempty"`
	// Revocation is from the user's own registry. It leaves the receipt valid.
	Revocation *revocation.Revocation `json:"revocation,omitempty"`

	// blamed is the file that holds the error.
	blamed string
	hint   string
}

func init() {
	cmd := &cobra.Command{
		Use:   "receipt FILE...",
		Short: "Verify a receipt offline, and show its run",
		Long: "Say whether a receipt is intact, who signed it, and whether you trust that key; then show the run.\n" +
			"Name a receipt, its anchor or both, in any order, or a page from `verify --html` or a registry.\n\n" +
			"The exit status is 0 if each receipt is valid and 1 if one is not, whatever the run's outcome.\n" +
			"With --policy it is also 1 if the policy refuses a run. It is 2 if a file could not be checked.",
		Args: cobra.MinimumNArgs(1),
	}
	anchorPath := cmd.Flags().String("anchor", "", "the anchor's `FILE` (default: the one beside the receipt)")
	trust := cmd.Flags().StringArray("trust", nil, "accept only a receipt signed by this `DID` (repeatable)")
	readPolicy := policyFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		rules, err := readPolicy()
		if err != nil {
			return err
		}
		required, err := typedDIDs(*trust)
		if err != nil {
			return err
		}
		pairs, skipped, err := receipt.Gather(args, *anchorPath)
		if err != nil {
			return err
		}
		for _, why := range skipped {
			printLines("skipped: ", why.Error())
		}
		var results []receiptResult
		for _, pair := range pairs {
			result := checkPair(cmd.Context(), pair, required, rules)
			// A run may come twice: as a page, and as files that were saved another way.
			if i := slices.IndexFunc(results, result.repeats); i >= 0 {
				results[i].absorb(result)
			} else {
				results = append(results, result)
			}
		}
		return cmp.Or(printReceiptResults(results), receiptStatus(results))
	}
	register(groupCheck, cmd)
}

func (r receiptResult) repeats(other receiptResult) bool {
	if r.Head == "" {
		return slices.Equal(r.Files, other.Files)
	}
	return r.Head == other.Head && r.Signer == other.Signer
}

// absorb names the files of a result that repeats this one.
func (r *receiptResult) absorb(other receiptResult) {
	named := func(file string) bool { return slices.Contains(r.Files, file) }
	r.Files, r.InPage = append(r.Files, slices.DeleteFunc(other.Files, named)...), r.InPage || other.InPage
}

func checkPair(ctx context.Context, pair receipt.Pair, required []identity.DID, rules *policy.Policy) receiptResult {
	r, err := pair.Verify()
	result := receiptResult{hint: problem.HintOf(err)}
	if errors.Is(err, receipt.ErrNotChecked) {
		result.Files, result.Missing = pair.Paths(), pair.Lack().Error()
		result.Policy = rules.Unchecked("there is no receipt with its anchor")
		return result
	}
	if invalid, ok := errors.AsType[*receipt.Invalid](err); ok {
		result.Intact, result.Error, result.blamed = invalid.Part == receipt.InSignature, invalid, pair.PathOf(invalid)
	} else {
		result = checkSigner(r, required)
		result.blamed = pair.ReceiptPath
		result.hint = "ask for a receipt from an issuer that you trust, or make your own with `saydo verify`"
	}
	result.Files, result.Checked, result.InPage = pair.Paths(), true, pair.InPage
	if result.Valid {
		answer := askOwnRegistry(ctx, *result.Content)
		result.Policy, result.Revocation = heed(answer, rules, *result.Content), answer.Revoked
	} else {
		result.Policy = rules.Unchecked("the receipt is invalid")
	}
	return result
}

// askOwnRegistry contacts nobody. A user with no folder of SayDo's has no registry.
func askOwnRegistry(ctx context.Context, server receipt.Content) revocation.Answer {
	folders, err := home.Open()
	if err != nil {
		return revocation.Answer{}
	}
	return revocation.New(folders, revocation.Options{}).Check(ctx, server, revocation.Registries{})
}

// checkSigner says whether the user trusts the signer of an intact receipt.
// An untrusted signer makes it invalid only if --trust requires other keys.
func checkSigner(r *receipt.Receipt, required []identity.DID) receiptResult {
	result := receiptResult{Intact: true, Signed: r.Signer != "", Signer: r.Signer, Head: r.Head}
	trusted := required
	if len(required) == 0 && result.Signed {
		folders, err := home.Open()
		if err == nil {
			trusted, err = folders.Trusted()
		}
		if err != nil {
			printLines("warning: ", "no key counts as trusted: "+err.Error())
		}
	}
	result.Trusted = slices.Contains(trusted, r.Signer)
	switch {
	case len(required) == 0 || result.Trusted:
		result.Valid, result.Content = true, &r.Content
	case result.Signed:
		result.Error = badSignature("it was not made by a key that --trust names")
	default:
		result.Error = badSignature("there is none, and --trust asks for one")
	}
	return result
}

func badSignature(reason string) *receipt.Invalid {
	return &receipt.Invalid{Part: receipt.InSignature, Reason: reason}
}

// receiptStatus puts a receipt that was refused before one that could not be checked.
func receiptStatus(results []receiptResult) (status error) {
	for _, r := range results {
		if !r.Checked {
			status = exitUsage
		} else if !r.Valid || r.Policy.Refuses() {
			return exitNo
		}
	}
	return status
}

func printReceiptResults(results []receiptResult) error {
	if *asJSON && len(results) == 1 {
		return printJSON(results[0])
	}
	if *asJSON {
		return printJSON(struct {
			Valid   bool            `json:"valid"`
			Results []receiptResult `json:"results"`
		}{!slices.ContainsFunc(results, func(r receiptResult) bool { return !r.Valid }), results})
	}
	for i, result := range results {
		if i > 0 {
			fmt.Println()
		}
		if err := printReceiptResult(result); err != nil {
			return err
		}
	}
	return nil
}

func printReceiptResult(result receiptResult) error {
	defer printDecision(result.Policy)
	switch {
	case result.Valid:
		fmt.Printf("VALID  %s\n", safetext.Line(strings.Join(result.Files, " with ")))
	case result.Checked:
		fmt.Printf("INVALID  %s: %s\n", safetext.Line(result.blamed), safetext.Line(result.Error.Error()))
	default:
		fmt.Printf("NOT CHECKED  %s\n", safetext.Line(result.Missing))
	}
	if result.Head != "" {
		signed, trusted := "no: anyone could have written it", "no"
		if result.Signed {
			signed = "by " + string(result.Signer)
		}
		if result.Trusted {
			trusted = "yes"
		} else if result.Signed && result.Valid {
			trusted = "no: you have not said that you trust this key (`saydo trust DID`)"
		}
		fmt.Printf("  intact   yes, with the head %s\n  signed   %s\n  trusted  %s\n", result.Head, signed, trusted)
	}
	if !result.Valid {
		printLines("hint: ", result.hint)
		return nil
	}
	if result.InPage {
		fmt.Println("  page     only its receipt was checked, not what it shows: the run below is the one that counts")
	}
	fmt.Println()
	options := reportOptions()
	options.Revoked = result.Revocation.String()
	return report.Terminal(os.Stdout, *result.Content, options)
}
