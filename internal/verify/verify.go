// Package verify is the main job, end to end: install a server, make it act,
// judge what it did, and write a signed receipt.
//
// [Run] does it all, in these steps:
//
//  1. Package target installs the package, or resolves the command.
//  2. Package search finds calls that work. They are the plan, and the run that
//     made them is the primary run.
//  3. [Verification.RunMissing] makes the further runs that the judge asks for.
//  4. Package judge turns the runs into verdicts.
//  5. What is the user's is masked, drift is added, and the receipt is sealed.
//
// A remote server gets one run in place of steps 2 and 3: see remote.go.
//
// [Gather] stops after step 3, for callers that want the evidence. [Judge] takes
// saved evidence through steps 4 and 5, and signs nothing.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"saydo/declaration"
	"saydo/identity"
	"saydo/internal/harness"
	"saydo/internal/home"
	"saydo/internal/input"
	"saydo/internal/problem"
	"saydo/internal/problem/crash"
	"saydo/internal/problem/reword"
	"saydo/internal/sandbox/simulate/given"
	"saydo/internal/target"
	"saydo/internal/verify/drift"
	"saydo/receipt"
)

// A Request says what to verify. Only Target and Home must be set: the zero
// value of the rest is contained, sealed, and judged by the inferred contract.
type Request struct {
	Target      target.Spec
	Home        home.Folders
	Declaration *declaration.Document
	// Out is a folder for the receipt. A copy is always kept under Home.
	Out string
	// SaveEvidence is a file for all the evidence, unmasked, which [Judge] can judge again.
	SaveEvidence string
	// Key signs the receipt in place of the user's issuer key.
	Key *identity.Key
	// Previous replaces the newest kept receipt as the one to chain to and compare with.
	Previous *receipt.Receipt
	// Command is the one that the receipt's advice must suit, if that is not verify.
	Command reword.Command

	// NoSandbox runs the server with no sandbox, and then makes only the declared
	// calls unless CallAll is set.
	NoSandbox, CallAll bool
	// Live names the hosts that one extra run may really reach, and Resolve maps
	// some of them to an address and port.
	Live    []string
	Resolve map[string]string
	// Replies answer the requests that the plan has no reply for. They are the user's, and no part of the plan.
	Replies *given.Set

	Seed input.Seed
	// Repeat is a receipt whose seed and plan are to be run again.
	Repeat           *receipt.Receipt
	CallTime, Linger time.Duration
	Progress         func(string)
	// Identified, if set, is told which server this is before it runs, for a caller that must know even after an error.
	Identified func(receipt.Subject, receipt.Artifact)
	// Inspect, if set, gets the unmasked evidence once the receipt is stored. Its error is that of [Run].
	Inspect func(*Verification, *Result) error
}

// containment returns how the request's runs are held and watched.
func (r Request) containment() harness.Containment {
	if r.Target.URL != "" {
		return harness.Remote{}
	}
	if r.NoSandbox {
		return harness.NoSandbox{}
	}
	return harness.Sandbox{}
}

// A Result is a receipt, and where it went. One from [Judge] went nowhere.
type Result struct {
	receipt.Content
	ReceiptPath string `json:"receipt,omitempty"`
	AnchorPath  string `json:"anchor,omitempty"`
	Head        string `json:"head,omitempty"`
	// EvidencePath is a private transcript of the run.
	EvidencePath string `json:"evidence,omitempty"`
	// Excerpts quote the server and its traffic. They are not for publishing.
	Excerpts []string `json:"excerpts,omitempty"`
	// LingerMillis is how much of the time went on waiting for the server's timers.
	LingerMillis int64         `json:"lingerMillis"`
	Files        receipt.Files `json:"-"`
}

// Run verifies a server. Whatever the server does, that is a result; an error
// means bad input, or a harness that could not run or that panicked.
func Run(ctx context.Context, r Request) (*Result, error) {
	var result *Result
	err := crash.Guard(ctx, r.Home, func(ctx context.Context) (err error) {
		result, err = r.run(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

func (r Request) run(ctx context.Context) (*Result, error) {
	key := r.Key
	if key == nil {
		var err error
		if key, err = r.Home.Issuer(); err != nil {
			return nil, err
		}
	}
	if err := r.checkSaving(); err != nil {
		return nil, err
	}
	verification, err := Gather(ctx, r)
	if err != nil {
		return nil, err
	}
	defer verification.Close()

	content, excerpts := verification.Content()
	if err := context.Cause(ctx); errors.Is(err, crash.ErrCrashed) {
		return nil, err
	}
	fitAdvice(&content, r.Command)
	baseline, err := r.chain(verification, &content)
	if err != nil {
		return nil, err
	}
	if err := verification.save(content.Prior, baseline); err != nil {
		return nil, err
	}
	sealed, err := seal(content, key)
	if err != nil {
		return nil, err
	}
	result := &Result{
		Content: sealed.Content, Head: sealed.Head, Files: sealed.Files, Excerpts: excerpts,
		LingerMillis: verification.lingered.Milliseconds(),
	}
	if err := r.store(result, sealed, verification); err != nil || r.Inspect == nil {
		return result, err
	}
	return result, r.Inspect(verification, result)
}

// seal makes a receipt and reads it back, so that what is shown is what its readers get.
func seal(content receipt.Content, key *identity.Key) (*receipt.Receipt, error) {
	files, _, err := receipt.Seal(content, key)
	if err != nil {
		return nil, fmt.Errorf("writing the receipt: %w", err)
	}
	sealed, err := receipt.Verify(files)
	if err != nil {
		return nil, fmt.Errorf("reading the receipt back: %w", err)
	}
	return sealed, nil
}

// chain links a receipt to the previous one for its subject. It returns the
// receipt that drift was measured from, or nil if this is the first.
func (r Request) chain(v *Verification, content *receipt.Content) (baseline *receipt.Receipt, err error) {
	previous := r.Previous
	if previous == nil {
		history := drift.History{Folders: r.Home, Subject: content.Subject, Ran: content.Artifact}
		history.Programs = v.setup.Server.Bins
		if previous, err = history.Previous(); err != nil || previous == nil {
			return nil, err
		}
		if len(previous.Tools) == 0 {
			if baseline, err = history.Baseline(); err != nil {
				return nil, err
			}
		}
	} else if !drift.SameSubject(previous.Subject, content.Subject) {
		was, is := previous.Subject.PURL, content.Subject.PURL
		return nil, problem.Inputf("the previous receipt is for %s, not %s", was, is).
			WithHint("give a receipt for the same server, or none")
	}
	baseline = cmp.Or(baseline, previous)
	content.Prior, content.Drift = previous.Head, v.driftFrom(baseline, *content)
	return baseline, nil
}

func (r Request) store(result *Result, sealed *receipt.Receipt, verification *Verification) (err error) {
	if err := drift.Keep(r.Home, sealed); err != nil {
		return err
	}
	result.ReceiptPath, result.AnchorPath = drift.Paths(r.Home, sealed)
	slug := receipt.Slug(sealed.Subject)
	result.EvidencePath, err = verification.writeTranscript(r.Home, slug)
	if err != nil || r.Out == "" {
		return err
	}
	kept := result.ReceiptPath
	result.ReceiptPath, result.AnchorPath, err = sealed.Write(r.Out, slug)
	if err != nil {
		return problem.Inputf("%w", err).WithHint("choose another folder with --out; the receipt is kept at %s", kept)
	}
	return nil
}
