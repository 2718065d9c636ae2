package harness

import (
	"slices"
	"testing"
	"time"

	"saydo/internal/limits"
	"saydo/internal/sandbox"
)

// stepsBeside returns the times to which a full firing goes, for a server with a timer
// that repeats each second and, in another thread, one that fires once.
func stepsBeside(once time.Duration) (steps []time.Duration) {
	began := time.Now()
	p, now := pace{began: began, stride: limits.FirstStride}, began
	for {
		rest := sandbox.Rest{Quiet: true, Timer: now.Add(time.Second), OwnTimer: now.Add(time.Second)}
		if due := began.Add(once); due.After(now) {
			rest.OldTimer = due
		}
		next := p.next(rest, now, true)
		if next.IsZero() {
			return steps
		}
		p.stepped(next.Sub(now), 0)
		steps, now = append(steps, next.Sub(began)), next
	}
}

func TestATimerHasAStepOfItsOwnBesideOneThatRepeats(t *testing.T) {
	const year = 365 * 24 * time.Hour
	for _, once := range []time.Duration{480 * time.Second, 100 * time.Hour, 3 * year} {
		steps := stepsBeside(once)
		if !slices.Contains(steps, once) || len(steps) > 50 || steps[len(steps)-1] < limits.Leaps*limits.Leap {
			t.Errorf("for a timer of %v, the steps are %v", once, steps)
		}
	}
}

func TestTwoTimersThatRepeatDoNotHoldEachOtherBack(t *testing.T) {
	began := time.Now()
	p, now := pace{began: began, stride: limits.FirstStride}, began
	for slow := now.Add(5 * time.Second); p.steps < 100; {
		rest := sandbox.Rest{Quiet: true, Timer: now.Add(time.Second), OwnTimer: now.Add(time.Second)}
		if slow.After(now) {
			rest.OldTimer = slow
		} else {
			slow = now.Add(5 * time.Second)
		}
		next := p.next(rest, now, true)
		if next.IsZero() {
			break
		}
		p.stepped(next.Sub(now), 0)
		now = next
	}
	if p.steps == 100 || now.Sub(began) < limits.Leaps*limits.Leap {
		t.Errorf("%d steps went %v ahead", p.steps, now.Sub(began))
	}
}

func TestWorkThatGrowsWithTheStepsIsGivenUp(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		worked []time.Duration
		want   bool
	}{
		"it makes up for missed ticks": {[]time.Duration{0, 60 * ms, 240 * ms, 780 * ms}, true},
		"each tick is costly":          {[]time.Duration{0, 300 * ms, 600 * ms, 900 * ms}, false},
		"it grows, and is slight":      {[]time.Duration{0, ms, 4 * ms, 13 * ms}, false},
	} {
		p := pace{firing: firing{work: limits.TimerWork}, stride: time.Hour, worked: c.worked[:3]}
		if got := p.outgrows(c.worked[3]); got != c.want {
			t.Errorf("%s: %t", name, got)
		}
	}
}

func TestATimerOfYearsThatRepeatsEndsTheFiring(t *testing.T) {
	began := time.Now()
	p, now := pace{began: began}, began
	for next := now; !next.IsZero(); next = p.next(sandbox.Rest{OwnTimer: now.AddDate(3, 0, 0)}, now, true) {
		now = next
	}
	if ahead := now.Sub(began); ahead < limits.Forever || ahead > limits.FurthestAhead {
		t.Errorf("it went %v ahead", ahead)
	}
}
