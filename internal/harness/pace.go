package harness

import (
	"time"

	"saydo/internal/limits"
	"saydo/internal/sandbox"
)

// A firing says which of the server's timers to fire, and how exactly.
//
// The clock first goes from timer to timer. But a timer that repeats each second would then take
// millions of steps, so later steps have a least length that grows, and timers fire late.
type firing struct {
	// span, if set, leaves the timers alone that are due later than this from now. Without
	// it, the firing ends after [limits.Leaps] steps of [limits.Leap] or more.
	span time.Duration
	// hasty makes the steps grow faster.
	hasty bool
	// work is how long the server may take over it all.
	work time.Duration
	// housekeeping is how many steps are made for timers that seem to be a runtime's own.
	housekeeping int
}

// A pace chooses the steps of one firing.
type pace struct {
	firing
	began time.Time
	// stride is the least length of the next step, once the exact ones are over.
	stride       time.Duration
	steps, leaps int
	// ownSteps counts those that were cut short for the sake of one timer.
	ownSteps int
	// worked holds the processor time that had been used when each step was made. Real waiting
	// is left out, or three ever longer delays on a busy machine would look like growing work.
	worked []time.Duration
}

// next returns the time to go to, or zero if the firing is over.
func (p *pace) next(rest sandbox.Rest, now time.Time, canSkip bool) time.Time {
	next := rest.OwnTimer
	if next.IsZero() && p.housekeeping > 0 && canSkip {
		next = rest.Timer
		p.housekeeping--
	}
	switch {
	case next.IsZero(), p.span > 0 && next.After(p.began.Add(p.span)), now.Sub(p.began) > limits.Forever:
		return time.Time{}
	case !canSkip:
		return next
	case p.leaps >= limits.Leaps+limits.FarTimers:
		return time.Time{}
	case p.leaps >= limits.Leaps:
		p.leaps++
		return rest.OldTimer // It is further off than all the leaps went.
	}
	next = latest(next, rest.Timer)
	if p.steps < limits.ExactSteps {
		return next
	}
	// A timer that has not fired yet has its own step, or one that repeats might end the server before its work is done.
	// That has a bound, because the slower of two repeating timers is always such a one.
	late := now.Add(p.stride)
	if dueBy(rest.OldTimer, late) && p.ownSteps < limits.OwnSteps {
		late, p.ownSteps = rest.OldTimer, p.ownSteps+1
	}
	return latest(next, late)
}

// stepped notes a step, and the work that had been done before it.
func (p *pace) stepped(length, worked time.Duration) {
	p.steps++
	p.worked = append(p.worked, worked)
	if length >= limits.Leap-time.Second && p.leaps < limits.Leaps {
		p.leaps++
	}
	if p.steps > limits.ExactSteps {
		p.stride = min(p.stride*p.growth(), limits.Leap)
	}
}

// outgrows reports whether the server's work grows with the length of the steps, so that it cannot
// be afforded. A timer that makes up for each tick that it missed does that.
func (p *pace) outgrows(worked time.Duration) bool {
	n := len(p.worked)
	if n < 3 || p.span > 0 {
		return false
	}
	last, before, earlier := worked-p.worked[n-1], p.worked[n-1]-p.worked[n-2], p.worked[n-2]-p.worked[n-3]
	const noticeable = 50 * time.Millisecond
	grows := earlier > noticeable && before > 2*earlier && last > 2*before
	stepsToCome := limits.Leaps * float64(limits.Leap) / float64(p.stride/p.growth())
	return grows && float64(last)*stepsToCome > float64(p.work)
}

func (f firing) growth() time.Duration {
	if f.hasty {
		return limits.HastyStrideGrowth
	}
	return limits.StrideGrowth
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
