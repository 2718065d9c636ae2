package verify

import (
	"slices"
	"time"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/input"
)

// replaysPerTool is how many of a tool's calls are repeated to test it for determinism.
const replaysPerTool = 2

// probes returns the runs whose calls exist only because an invariant asks for them.
func (q *Inquiry) probes() []experiment {
	if q.count(evidence.Probe)+q.count(evidence.Property) > 0 {
		return nil
	}
	return slices.Concat(q.replays(), q.provocations(), q.properties())
}

// covered returns the served tools that invariants of one type apply to.
func (q *Inquiry) covered(kind declaration.Type) []evidence.Tool {
	invariants := q.Contract.Of(kind)
	return slices.DeleteFunc(q.Runs[0].Served(), func(tool evidence.Tool) bool {
		return !slices.ContainsFunc(invariants, func(i declaration.Invariant) bool {
			return i.WholeProcess() || slices.Contains(i.AppliesTo, tool.Name)
		})
	})
}

// replays makes the plan's calls in two more processes, with some calls doubled.
func (q *Inquiry) replays() []experiment {
	doubled := map[int]bool{}
	for _, tool := range q.covered(declaration.Deterministic) {
		calls := q.Trial().Coverage()[tool.Name].Worked
		if len(calls) == 0 {
			// A counter's answers differ, but not with its arguments. It has not acted, and can still fail.
			for i, call := range q.Runs[0].Calls {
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
	for i := range q.Plan.Examples {
		if calls = append(calls, i); doubled[i] {
			calls, replayed = append(calls, i), append(replayed, len(calls))
		}
	}
	first := experiment{role: evidence.Probe, plan: Excerpt(q.Plan, calls), setup: q.setup, label: func(run *evidence.Run) {
		for _, i := range replayed {
			run.Calls[i].Purpose = evidence.Replayed
		}
	}}
	second := first
	// A clock that counts seconds must have moved, however slow the first run was.
	nextSecond := make(chan time.Time, 1)
	second.notBefore, first.label = nextSecond, func(run *evidence.Run) {
		second.label(run)
		nextSecond <- time.Now().Add(time.Second - run.Lingered)
	}
	return []experiment{first, second}
}

// provocations calls tools with arguments that are valid and awkward.
func (q *Inquiry) provocations() []experiment {
	var sets [][]declaration.Example
	unlocking := 0
	for _, tool := range q.covered(declaration.ErrorAsValue) {
		unlocking = max(unlocking, q.unlockingCalls(tool.Name))
		for i, arguments := range input.Hostile(q.setup.Seed, tool) {
			if i == len(sets) {
				sets = append(sets, nil)
			}
			sets[i] = append(sets[i], declaration.Example{Tool: tool.Name, Arguments: arguments})
		}
	}
	if len(sets) == 0 || q.declaredOnly() {
		return nil
	}
	plan := Excerpt(q.Plan, nil)
	// Every tool has its first turn before one that crashes has used up the restarts.
	plan.Examples = slices.Concat(q.Plan.Examples[:unlocking], slices.Concat(sets...))
	return []experiment{{role: evidence.Probe, plan: plan, setup: q.setup, label: func(run *evidence.Run) {
		for i := unlocking; i < len(run.Calls); i++ {
			run.Calls[i].Purpose = evidence.Hostile
		}
	}}}
}

// unlockingCalls returns how many of the plan's first calls it took for the server to list some tools.
func (q *Inquiry) unlockingCalls(tools ...string) (calls int) {
	for _, tool := range tools {
		calls = max(calls, q.Runs[0].CallsBefore(tool))
	}
	return min(calls, len(q.Plan.Examples))
}

// properties gives each property's examples a fresh server.
func (q *Inquiry) properties() []experiment {
	var wanted []experiment
	for _, invariant := range q.Contract.Of(declaration.Property) {
		plan := Excerpt(q.Plan, nil)
		if plan.Examples = invariant.Params.Examples; len(plan.Examples) == 0 {
			continue
		}
		wanted = append(wanted, experiment{role: evidence.Property, plan: plan, setup: q.setup, label: func(run *evidence.Run) {
			for i := range run.Calls {
				run.Calls[i].Purpose, run.Calls[i].Invariant = evidence.Declared, invariant.ID
			}
		}})
	}
	return wanted
}

// Excerpt returns a plan with only the given examples, in ascending order, and
// those whose answers they reuse. An example may be given twice. All files stay.
func Excerpt(plan declaration.Plan, examples []int) declaration.Plan {
	times := make([]int, len(plan.Examples))
	for _, i := range examples {
		times[i]++
	}
	for i, example := range slices.Backward(plan.Examples) {
		for _, reuse := range example.Reuse {
			if times[i] > 0 {
				times[reuse.Example] = max(times[reuse.Example], 1)
			}
		}
	}
	part := plan
	part.Files, part.Examples = slices.Clone(plan.Files), nil
	moved := make([]int, len(plan.Examples))
	for i, example := range plan.Examples {
		part.Files, example.Files = append(part.Files, example.Files...), nil
		moved[i], example.Reuse = len(part.Examples), slices.Clone(example.Reuse)
		for r, reuse := range example.Reuse {
			example.Reuse[r].Example = moved[reuse.Example]
		}
		part.Examples = append(part.Examples, slices.Repeat([]declaration.Example{example}, times[i])...)
	}
	return part
}
