// Package derive works out what a server needs from what it did under test. It reads unmasked evidence,
// since a receipt hides the user's hosts and folders.
//
// The server chooses what it does under test, so it cannot be given whatever it asked for. A right to
// anything of the user's follows only from what the user named. docs/reference/approve.md has the rules in words.
package derive

import (
	"fmt"
	"iter"
	"slices"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/harness"
	"saydo/internal/home"
	"saydo/internal/judge"
	"saydo/internal/policy/permit"
	"saydo/internal/sandbox/contain"
	"saydo/internal/target"
	"saydo/internal/target/host"
	"saydo/internal/verify"
)

// A deriver fills in one permit.
type deriver struct {
	*permit.Permit
	// spec is the target with the user's real values.
	spec       target.Spec
	server     *target.Server
	program    contain.Program
	grant      harness.Grant
	plan       declaration.Plan
	runs       []*evidence.Run
	invariants []declaration.Invariant
	evaluation *judge.Evaluation
	machine    *host.Machine
	// invented holds the values that the harness made up for the launch.
	invented []string
	// unknown names the variables of spec whose values were made up too.
	unknown []string
	notes   []string
}

// Rights fills in the launch, the definitions and the rights of a permit that has its subject. The server
// must have started. It returns notes for the user on what the server may need, and does not get.
// unknown names the variables of the target whose values are not the user's, but stand in for them.
func Rights(
	p *permit.Permit, v *verify.Verification, spec target.Spec, unknown []string, folders home.Folders,
) ([]string, error) {
	setup := v.Setup()
	program, err := setup.Server.Program(v.Plan.Launch.Bin)
	if err != nil {
		return nil, err
	}
	grant, err := setup.Grant(declaration.Launch{Bin: v.Plan.Launch.Bin})
	if err != nil {
		return nil, err
	}
	d := &deriver{
		Permit: p, spec: spec, server: setup.Server, program: program, grant: grant, plan: v.Plan, runs: v.Runs,
		invariants: v.Contract.Invariants, evaluation: v.Evaluation(), machine: host.This(folders),
		unknown: unknown,
	}
	d.launch()
	d.variables()
	d.definitions()
	d.hosts()
	d.credentials()
	d.folders()
	d.programs()
	return d.notes, nil
}

func (d *deriver) note(format string, args ...any) {
	d.notes = host.AppendNew(d.notes, fmt.Sprintf(format, args...))
}

// effects yields what the server did in honest use.
func (d *deriver) effects() iter.Seq[evidence.Effect] {
	return func(yield func(evidence.Effect) bool) {
		for e := range d.evaluation.Effects() {
			if judge.IsOrdinaryWindow(e.Run.Run, e.Window) && !yield(e) {
				return
			}
		}
	}
}

// promises reports whether the declaration holds a tool to an invariant of some type.
func (d *deriver) promises(tool string, kind declaration.Type) bool {
	return slices.ContainsFunc(d.invariants, func(i declaration.Invariant) bool {
		covers := slices.Contains(i.AppliesTo, tool) || slices.Contains(i.AppliesTo, declaration.Everything)
		return i.Type == kind && covers
	})
}
