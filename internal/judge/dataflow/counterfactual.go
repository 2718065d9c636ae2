package dataflow

import (
	"slices"

	"saydo/internal/evidence"
)

// A trial is the counterfactual: the runs that made the same calls.
type trial struct {
	// runs begins with those that gave input A, and same is how many they are.
	// Every series of values follows this order.
	runs []*evidence.Run
	same int
	// diverged holds the calls that did not end the same way in every run.
	diverged map[int]bool
	traits   *traits
}

// newTrial returns nil unless the runs hold A, B and A again.
func newTrial(runs []*evidence.Run) *trial {
	with := func(role evidence.Role) []*evidence.Run {
		return filtered(runs, func(r *evidence.Run) bool { return r.Role == role })
	}
	primary, repeats, varied := with(evidence.Primary), with(evidence.Repeat), with(evidence.Varied)
	if len(primary) == 0 || len(repeats) == 0 || len(varied) == 0 {
		return nil
	}
	t := &trial{runs: slices.Concat(primary, repeats, varied), same: len(primary) + len(repeats), diverged: map[int]bool{}}
	for i, call := range primary[0].Calls {
		t.diverged[i] = !every(t.runs, func(r *evidence.Run) bool {
			return i < len(r.Calls) && r.Calls[i].Answer.Status == call.Answer.Status
		})
	}
	t.traits = newTraits(t.runs)
	return t
}

// confirmed reports whether the second round was run.
func (t *trial) confirmed() bool { return len(t.runs)-t.same > 1 }

// follows reports whether a series is equal in the runs with input A, and different in another.
func follows[T comparable](t *trial, series []T) bool {
	return allEqual(series[:t.same]) && !allEqual(series)
}

// followsClosely is follows, with a different value for each input.
func followsClosely[T comparable](t *trial, series []T) bool {
	return allEqual(series[:t.same]) && distinct(series) == 1+len(series)-t.same
}

// samples holds the units of one flow, for each run of the trial.
type samples [][]*unit

func (t *trial) samplesOf(seen []*sighting) samples {
	s := make(samples, len(t.runs))
	for _, one := range seen {
		if i := slices.Index(t.runs, one.run); i >= 0 && !one.retry {
			s[i] = append(s[i], one.units...)
		}
	}
	return s
}

// unvaried returns an argument of the tool that was the same in every run, in
// every call that counts. What became of that argument is unknown.
func (t *trial) unvaried(tool string, counts func(call int) bool) (pointer string, found bool) {
	var stuck []string
	varied := map[string]bool{}
	for _, run := range t.runs[t.same:] {
		for i, call := range run.Calls {
			if call.Tool != tool {
				continue
			}
			stuck = append(stuck, call.Unvaried...)
			if !counts(i) {
				continue
			}
			for pointer := range argumentsOf(call) {
				varied[pointer] = varied[pointer] || !slices.Contains(call.Unvaried, pointer)
			}
		}
	}
	for _, pointer := range stuck {
		if !varied[pointer] {
			return pointer, true
		}
	}
	return "", false
}
