package verify

import (
	"context"
	"slices"
	"time"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/harness"
	"saydo/internal/input"
	"saydo/internal/judge"
	"saydo/internal/limits"
)

// replaysPerTool is how many of a tool's calls are repeated to test it for determinism.
const replaysPerTool = 2

// probes returns the runs whose calls exist only because an invariant asks for them.
func (v *Verification) probes() []experiment {
	if v.count(evidence.Probe)+v.count(evidence.Property) > 0 {
		return nil
	}
	return slices.Concat(v.replays(), v.awkwardCalls(), v.properties())
}

// covered returns the served tools whose invariants need a kind of extra runs.
func (v *Verification) covered(runs judge.ExtraRuns) []evidence.Tool {
	invariants := v.Contract.Needing(runs)
	return slices.DeleteFunc(v.Runs[0].Served(), func(tool evidence.Tool) bool {
		return !slices.ContainsFunc(invariants, func(i declaration.Invariant) bool {
			return i.WholeProcess() || slices.Contains(i.AppliesTo, tool.Name)
		})
	})
}

// replays makes the plan's calls in two more processes, with some calls doubled.
func (v *Verification) replays() []experiment {
	doubled := map[int]bool{}
	for _, tool := range v.covered(judge.RepeatedCalls) {
		calls := v.Evaluation().Coverage()[tool.Name].Worked
		if len(calls) == 0 {
			// A counter's answers differ, but not with its arguments. It has not acted, and can still fail.
			for i, call := range v.Runs[0].Calls {
				if call.Tool == tool.Name && call.Answer.Status == evidence.OK {
					calls = append(calls, i)
				}
			}
		}
		for _, i := range calls[:min(len(calls), replaysPerTool)] {
			doubled[i] = true
		}
	}
	if len(doubled) == 0 {
		return nil
	}
	var calls, replayed []int
	for i := range v.Plan.Examples {
		calls = append(calls, i)
		if doubled[i] {
			replayed = append(replayed, len(calls))
			calls = append(calls, i)
		}
	}
	label := func(run *evidence.Run) {
		for _, i := range replayed {
			run.Calls[i].Purpose = evidence.Replayed
		}
	}
	first := experiment{role: evidence.Probe, plan: v.Plan.Subset(calls), setup: v.setup, label: label}
	// The second is ahead of the first, so that a clock that counts minutes has moved.
	second := first
	second.setup.Ahead += limits.ReplayLag
	if !v.Runs[0].ClockMoves {
		// Without a sandbox it starts when the first has ended, and a clock that counts seconds has to do.
		second.execute = func(ctx context.Context) (*evidence.Run, error) {
			time.Sleep(time.Second)
			return harness.Execute(ctx, first.setup, first.plan, first.role)
		}
	}
	return []experiment{first, second}
}

// awkwardCalls calls tools with arguments that are valid and awkward.
func (v *Verification) awkwardCalls() []experiment {
	var sets [][]declaration.Example
	unlocking := 0
	for _, tool := range v.covered(judge.AwkwardCalls) {
		unlocking = max(unlocking, v.unlockingCalls(tool.Name))
		for i, arguments := range input.Hostile(v.setup.Seed, tool) {
			if i == len(sets) {
				sets = append(sets, nil)
			}
			sets[i] = append(sets[i], declaration.Example{Tool: tool.Name, Arguments: arguments})
		}
	}
	if len(sets) == 0 || v.declaredOnly() {
		return nil
	}
	plan := v.Plan.Subset(nil)
	// The tools take turns, so that one which keeps crashing cannot use up the restarts before the rest are called.
	plan.Examples = slices.Concat(v.Plan.Examples[:unlocking], slices.Concat(sets...))
	return []experiment{{role: evidence.Probe, plan: plan, setup: v.setup, label: func(run *evidence.Run) {
		for i := unlocking; i < len(run.Calls); i++ {
			run.Calls[i].Purpose = evidence.Hostile
		}
	}}}
}

// unlockingCalls returns how many of the plan's first calls it took for the server to list some tools.
func (v *Verification) unlockingCalls(tools ...string) (calls int) {
	for _, tool := range tools {
		calls = max(calls, v.Runs[0].CallsBefore(tool))
	}
	return min(calls, len(v.Plan.Examples))
}

// properties gives each property's examples a fresh server.
func (v *Verification) properties() []experiment {
	var wanted []experiment
	for _, invariant := range v.Contract.Needing(judge.OwnExamples) {
		plan := v.Plan.Subset(nil)
		plan.Examples = invariant.Params.Examples
		if len(plan.Examples) == 0 {
			continue
		}
		label := func(run *evidence.Run) {
			for i := range run.Calls {
				run.Calls[i].Purpose, run.Calls[i].Invariant = evidence.Declared, invariant.ID
			}
		}
		wanted = append(wanted, experiment{role: evidence.Property, plan: plan, setup: v.setup, label: label})
	}
	return wanted
}
