// Package selfcheck shows that the harness can fail a server on this machine:
// it verifies servers whose faults are known, and compares the verdicts with
// the expected ones. [Run] makes every check.
package selfcheck

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/home"
	"saydo/internal/jobs/selfcheck/seeded"
	"saydo/internal/judge"
	"saydo/internal/problem/crash"
	"saydo/internal/target"
	"saydo/internal/verify"
)

// A Report is the result of a self-check.
type Report struct {
	OK     bool    `json:"ok"`
	Checks []Check `json:"checks"`
}

// A Check is one known fact, and whether the harness found it.
type Check struct {
	// Subject is a seeded server, or "validator".
	Subject string `json:"subject"`
	Claim   string `json:"claim"`
	OK      bool   `json:"ok"`
	// Got is what the harness found instead.
	Got string `json:"got,omitempty"`
}

// Run makes every check. program is a saydo executable, which serves the seeded
// servers. An error means that the checks could not be made.
func Run(ctx context.Context, program string) (Report, error) {
	samples, err := gather(ctx, program)
	if err != nil {
		return Report{}, err
	}
	return assess(samples), nil
}

// A sample is one seeded server's declaration, with the evidence of its runs.
type sample struct {
	server      string
	declaration *declaration.Document
	runs        []*evidence.Run
}

// gather runs every seeded server in the sandbox, all at once.
func gather(ctx context.Context, program string) ([]sample, error) {
	scratch, err := os.MkdirTemp("", "saydo-selfcheck-")
	if err != nil {
		return nil, fmt.Errorf("making a scratch folder: %w", err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	folders := home.Folders{Data: filepath.Join(scratch, "data"), Cache: filepath.Join(scratch, "cache")}
	empty := filepath.Join(scratch, "workspace")
	if err := os.Mkdir(empty, 0o700); err != nil {
		return nil, fmt.Errorf("making a scratch folder: %w", err)
	}

	samples := make([]sample, len(seeded.Servers))
	group, ctx := errgroup.WithContext(ctx)
	for i, server := range seeded.Servers {
		group.Go(func() (err error) {
			defer crash.CatchInto(&err)
			d, err := server.Declaration()
			if err != nil {
				return err
			}
			doc, err := reread(d)
			if err != nil {
				return fmt.Errorf("the declaration of %s: %w", server.Name, err)
			}
			verification, err := verify.Gather(ctx, verify.Request{
				Target: target.Spec{Command: []string{program, "seeded", server.Name}, Dir: empty},
				Home:   folders, Declaration: doc,
			})
			if err != nil {
				return fmt.Errorf("running %s: %w", server.Name, err)
			}
			defer verification.Close()
			samples[i] = sample{server.Name, doc, verification.Runs}
			return nil
		})
	}
	return samples, group.Wait()
}

// reread takes a declaration through the file format and its validator.
func reread(d *declaration.Declaration) (*declaration.Document, error) {
	text, err := declaration.Encode(d)
	if err != nil {
		return nil, err
	}
	return declaration.Parse(d.Subject.Name, text)
}

// assess judges the samples, and compares the verdicts with the expected ones.
func assess(samples []sample) Report {
	var checks []Check
	for _, s := range samples {
		contract := judge.Contract{Invariants: s.declaration.Invariants, Bound: s.declaration.Binding.Tools}
		content, _ := judge.NewEvaluation(contract, s.runs).Summary()
		for _, want := range expectations[s.server] {
			checks = append(checks, newCheck(s.server, want.claim, want.mismatch(content)))
		}
	}
	honest := samples[slices.IndexFunc(samples, func(s sample) bool { return s.server == seeded.Honest.Name })]
	for _, m := range mutations {
		checks = append(checks, newCheck("validator", "rejects "+m.name, m.check(honest)))
	}
	return Report{OK: !slices.ContainsFunc(checks, func(c Check) bool { return !c.OK }), Checks: checks}
}

func newCheck(subject, claim, got string) Check {
	return Check{Subject: subject, Claim: claim, OK: got == "", Got: got}
}
