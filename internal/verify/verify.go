// Package verify is the main job, end to end: install a server, make it act,
// judge what it did, and write a signed receipt.
package verify

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"saydo/declaration"
	"saydo/identity"
	"saydo/internal/drift"
	"saydo/internal/exercise"
	"saydo/internal/keyring"
	"saydo/internal/problem"
	"saydo/internal/state"
	"saydo/internal/target"
	"saydo/receipt"
)

// A Request says what to verify. Only Target and Home must be set: the zero
// value of the rest is contained, sealed, and judged by the inferred contract.
type Request struct {
	Target      target.Spec
	Home        state.Home
	Declaration *declaration.Document
	// Out is a folder for the receipt. A copy is always kept under Home.
	Out string
	// Key signs the receipt in place of the user's issuer key.
	Key *identity.Key
	// Previous replaces the newest kept receipt as the one to chain to and compare with.
	Previous *receipt.Receipt

	// Observe runs the server with no sandbox, and then makes only the declared
	// calls unless CallAll is set.
	Observe, CallAll bool
	// Live names the hosts that one extra run may really reach, and Resolve maps
	// some of them to an address and port.
	Live    []string
	Resolve map[string]string

	Seed exercise.Seed
	// Repeat is a receipt whose seed and plan are to be run again.
	Repeat           *receipt.Receipt
	CallTime, Linger time.Duration
	Progress         func(string)
}

// A Result is a receipt, and where it went.
type Result struct {
	receipt.Content
	ReceiptPath string `json:"receipt"`
	AnchorPath  string `json:"anchor"`
	Head        string `json:"head"`
	// EvidencePath is a private transcript of the run.
	EvidencePath string `json:"evidence"`
	// Excerpts quote the server and its traffic. They are not for publishing.
	Excerpts []string `json:"excerpts,omitempty"`
	// LingerMillis is how much of the time went on waiting for the server's timers.
	LingerMillis int64         `json:"lingerMillis"`
	Files        receipt.Files `json:"-"`
}

// Run verifies a server. Whatever the server does, that is a result; an error
// means bad input, or a harness that could not run.
func Run(ctx context.Context, r Request) (*Result, error) {
	key := r.Key
	if key == nil {
		var err error
		if key, err = keyring.Issuer(r.Home); err != nil {
			return nil, err
		}
	}
	inquiry, err := Investigate(ctx, r)
	if err != nil {
		return nil, err
	}
	defer inquiry.Close()

	content, excerpts := inquiry.Content()
	if err := r.chain(&content); err != nil {
		return nil, err
	}
	files, _, err := receipt.Seal(content, key)
	if err != nil {
		return nil, fmt.Errorf("writing the receipt: %w", err)
	}
	// What is shown is what a reader of the receipt gets.
	sealed, err := receipt.Verify(files)
	if err != nil {
		return nil, fmt.Errorf("reading the receipt back: %w", err)
	}
	result := &Result{
		Content: sealed.Content, Head: sealed.Head, Files: files, Excerpts: excerpts,
		LingerMillis: inquiry.lingered.Milliseconds(),
	}
	return result, r.store(result, sealed, inquiry)
}

// chain links a receipt to the previous one for its subject.
func (r Request) chain(content *receipt.Content) (err error) {
	previous, baseline := r.Previous, r.Previous
	if previous == nil {
		if previous, err = drift.Previous(r.Home, content.Subject); err != nil || previous == nil {
			return err
		}
		if baseline = previous; len(previous.Tools) == 0 {
			if baseline, err = drift.Baseline(r.Home, content.Subject); err != nil {
				return err
			}
		}
	} else if !drift.SameSubject(previous.Subject, content.Subject) {
		return problem.Inputf("the previous receipt is for %s, not %s", previous.Subject.PURL, content.Subject.PURL).
			WithHint("give a receipt for the same server, or none")
	}
	content.Prior, content.Drift = previous.Head, drift.Between(cmp.Or(baseline, previous).Content, *content)
	return nil
}

func (r Request) store(result *Result, sealed *receipt.Receipt, inquiry *Inquiry) (err error) {
	if err := drift.Keep(r.Home, sealed); err != nil {
		return err
	}
	result.ReceiptPath, result.AnchorPath = drift.Paths(r.Home, sealed)
	slug := receipt.Slug(sealed.Subject)
	if result.EvidencePath, err = inquiry.writeTranscript(r.Home, slug); err != nil || r.Out == "" {
		return err
	}
	kept := result.ReceiptPath
	if result.ReceiptPath, result.AnchorPath, err = sealed.Write(r.Out, slug); err != nil {
		return problem.Inputf("%w", err).WithHint("choose another folder with --out; the receipt is kept at %s", kept)
	}
	return nil
}
