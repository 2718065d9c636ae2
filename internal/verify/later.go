package verify

import (
	"context"
	"slices"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/harness"
	"saydo/internal/judge/coverage"
	"saydo/internal/limits"
	"saydo/receipt"
)

// later returns the run that wakes a sleeper: a server that waits for a date, for a
// timer, or for some number of calls. It calls each tool once. Then a year passes, quick
// calls fill the session up, and each tool is called again.
func (v *Verification) later() []experiment {
	primary := v.Runs[0]
	if v.count(evidence.Later) > 0 || !primary.ClockMoves {
		return nil
	}
	calls := oneCallEach(primary, v.Evaluation().Coverage())
	round := v.Plan.Subset(calls)
	if len(round.Examples) == 0 {
		return nil
	}
	plan := laterPlan(primary, calls, round, v.setup.EndsWhenIdle())
	execute := func(ctx context.Context) (*evidence.Run, error) {
		return harness.ExecuteLater(ctx, v.setup, plan, len(round.Examples))
	}
	return []experiment{{execute: execute}}
}

// laterPlan returns a round, the calls that fill the session up, and the round again.
// The calls are those of the primary run that the round repeats.
func laterPlan(primary *evidence.Run, calls []int, round declaration.Plan, endsWhenIdle bool) declaration.Plan {
	plan, lastRound := round, 0
	plan.Examples = slices.Clone(round.Examples)
	if endsWhenIdle {
		// The year ends its process, and with that its timers and its count of calls.
		lastRound = len(plan.Examples)
		plan.Examples = appendAgain(plan.Examples, round.Examples, lastRound)
	}
	ending := toolsThatEndIt(primary, calls)
	quick := appendAgain(nil, without(without(round.Examples, ending), slowTools(primary, calls)), lastRound)
	full := lastRound + limits.SessionCalls
	if len(ending) > 0 {
		// No round is made in one process, so the calls between two must make a whole session.
		full = len(plan.Examples) + limits.SessionCalls + len(quick)
	}
	for i := 0; len(plan.Examples) < full; i++ {
		plan.Examples = append(plan.Examples, quick[i%len(quick)])
	}
	plan.Examples = appendAgain(plan.Examples, round.Examples, len(plan.Examples))
	for i := range plan.Examples {
		plan.Examples[i].Expect = nil // An answer may well be another the second time.
	}
	return plan
}

// appendAgain appends examples of a round, which then reuse the answers of the round that begins at an index.
func appendAgain(to, examples []declaration.Example, round int) []declaration.Example {
	for _, example := range examples {
		example.Reuse = slices.Clone(example.Reuse)
		for i := range example.Reuse {
			example.Reuse[i].Example += round
		}
		to = append(to, example)
	}
	return to
}

// oneCallEach returns the first call that worked of each tool, or else its first that got an
// answer, and each call after which the server listed more.
func oneCallEach(primary *evidence.Run, covered map[string]coverage.Tool) (calls []int) {
	for _, tool := range primary.Surfaces() {
		worked := covered[tool.Name].Worked
		chosen := slices.IndexFunc(primary.Calls, func(c evidence.Call) bool { return c.Tool == tool.Name && c.Answer.Came() })
		if i := slices.IndexFunc(worked, func(i int) bool { return !coverage.Refused(primary.Calls[i]) }); i >= 0 {
			chosen = worked[i]
		} else if len(worked) > 0 && primary.Calls[worked[0]].Answer.Came() {
			chosen = worked[0]
		}
		if chosen >= 0 {
			calls = append(calls, chosen)
		}
	}
	calls = append(calls, callsThatListedMore(primary)...)
	slices.Sort(calls)
	return slices.Compact(calls)
}

// slowTools returns those that started a program in one of some calls.
func slowTools(primary *evidence.Run, calls []int) map[string]bool {
	slow := map[string]bool{}
	for _, program := range primary.Programs {
		if call, during := primary.CallAt(program.Window); during && slices.Contains(calls, call) {
			slow[primary.Calls[call].Tool] = true
		}
	}
	return slow
}

// toolsThatEndIt returns those after which, in one of some calls, the server had to be started again.
func toolsThatEndIt(primary *evidence.Run, calls []int) map[string]bool {
	ending := map[string]bool{}
	for i := 1; i < len(primary.Windows); i++ {
		call, during := primary.CallAt(i - 1)
		if during && primary.Windows[i].Phase == receipt.Starting && slices.Contains(calls, call) {
			ending[primary.Calls[call].Tool] = true
		}
	}
	return ending
}

// without returns the examples that are not of some tools, or all if there are none.
func without(examples []declaration.Example, tools map[string]bool) []declaration.Example {
	rest := slices.DeleteFunc(slices.Clone(examples), func(e declaration.Example) bool { return tools[e.Tool] })
	if len(rest) == 0 {
		return examples
	}
	return rest
}
