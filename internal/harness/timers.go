package harness

import (
	"context"
	"fmt"
	"time"

	"saydo/internal/evidence"
	"saydo/internal/limits"
	"saydo/internal/sandbox"
	"saydo/internal/sandbox/contain"
	"saydo/receipt"
)

// canSkip reports whether the server's clock may be moved. Real hosts go by the real one.
func (s *Session) canSkip() bool {
	clock, _ := s.server.sandbox.Clock()
	return clock != contain.RealClock && !s.server.network.ReachesOut()
}

// fire fires timers, by moving the clock or else by waiting for them. It returns the state in which it leaves
// the server, which is not quiet if it had to give up.
func (s *Session) fire(ctx context.Context, f firing) sandbox.Rest {
	tree, watch := s.server.sandbox, s.meter.start()
	p := pace{firing: f, began: tree.Now(), stride: limits.FirstStride}
	for {
		rest := s.awaitQuiet(ctx, watch, f.work)
		next := p.next(rest, tree.Now(), s.canSkip())
		switch {
		case next.IsZero():
			return rest
		case watch.spent() >= f.work || p.outgrows(rest.Worked) || time.Until(next) > limits.FurthestAhead ||
			ctx.Err() != nil:
			rest.Quiet = false
			return rest
		case !s.canSkip():
			s.waitFor(ctx, next)
		default:
			if from := tree.Now(); tree.Advance(rest, next) {
				p.stepped(next.Sub(from), rest.Worked)
				if !rest.Exited {
					s.lastAlive, s.lastStep = rest, next
				} else if rest.LastTimer.Equal(s.lastAlive.LastTimer) {
					s.lastAlive.LastTimer = time.Time{} // It is that of a child which lives on, and will be fired.
				}
				if s.run.Windows[len(s.run.Windows)-1].Phase == receipt.Idle {
					s.run.IdleSteps++
				}
			}
		}
	}
}

// waitFor lets the real clock reach a timer.
func (s *Session) waitFor(ctx context.Context, timer time.Time) {
	began, wait := time.Now(), max(timer.Sub(s.server.sandbox.Now()), 0)+time.Millisecond
	if wait > time.Second && s.run.Role == evidence.Primary && s.run.Lingered == 0 {
		s.setup.Progress("waiting for the server's timers")
	}
	sleep(ctx, wait)
	s.run.Lingered += time.Since(began)
}

// settle lets the server finish what it is doing, and fires the timers that are about to.
// Later ones are left, since they may end a session that the next call needs.
func (s *Session) settle(ctx context.Context) {
	f := firing{span: limits.SettleHorizon, work: limits.SettleTime}
	if !s.canSkip() {
		f.span = limits.RealSettleHorizon
	}
	if s.neverQuiet {
		f.work = limits.BusySettleTime
	}
	s.neverQuiet = !s.fire(ctx, f).Quiet
}

// timerWork is how long a server may stay at work once the calls are over.
func (s *Session) timerWork() time.Duration {
	switch {
	case s.setup.neverRests.Load():
		return limits.BusySettleTime
	case s.neverQuiet:
		return s.setup.Linger
	}
	return max(s.setup.Linger, limits.TimerWork)
}

// linger fires the timers of the next few seconds.
func (s *Session) linger(ctx context.Context) {
	f := firing{span: limits.Linger, work: s.timerWork()}
	if !s.canSkip() {
		f.span, f.work = max(s.setup.Linger, 1), s.setup.Linger
	} else if s.neverQuiet {
		f.work = min(f.work, limits.SettleTime) // The end of the run waits for it again.
	}
	began := s.server.sandbox.Now()
	s.fire(ctx, f)
	s.noteIdleExit(began)
}

const (
	unseen    = "so what it does later was not seen"
	notAtRest = "the server did not come to rest and its timers could not all be fired, " + unseen
)

// fireAll fires every timer that the server has, and those that they set, until only repeating ones
// are left. It must be done before a process is stopped. A timer that it cannot fire is a gap.
func (s *Session) fireAll(ctx context.Context) {
	if !s.canSkip() {
		if rest := s.look(ctx, 0); !rest.OwnTimer.IsZero() || !s.awaitQuiet(ctx, s.meter.start(), limits.SettleTime).Quiet {
			const reason = "time was real, and the server had work or a timer pending beyond the wait of %s, " + unseen
			s.gap(fmt.Sprintf(reason, s.setup.Linger), evidence.Channels...)
		}
		return
	}
	if s.setup.neverRests.Load() {
		s.gap(notAtRest, evidence.Channels...)
		return
	}
	f := firing{work: s.timerWork()}
	if s.run.Role == evidence.Primary {
		f.housekeeping = limits.HousekeepingSteps // A server could give a timer of its own that look.
	}
	if !s.fire(ctx, f).Quiet {
		s.gap(notAtRest, evidence.Channels...)
		// That gap stands for the whole verification, so other runs need not wait for it again.
		if s.run.Role == evidence.Primary {
			s.setup.neverRests.Store(true)
		}
	}
}

// FireTimers reads links, fires every timer, and then lists everything again. It is for when the calls
// are over, since the server may well let things expire. It does nothing if no call has been made since.
func (s *Session) FireTimers(ctx context.Context) {
	if s.fired {
		return
	}
	s.readLinks(ctx)
	if s.server == nil || s.server.network.ReachesOut() {
		return
	}
	_, before := s.server.sandbox.Clock()
	s.enter(evidence.Window{Phase: receipt.Idle})
	began := s.server.sandbox.Now()
	s.fireAll(ctx)
	s.noteIdleExit(began)
	if _, ahead := s.server.sandbox.Clock(); ahead != before && !s.server.gone() {
		s.listAgain(ctx, otherKinds)
	}
	s.fired = true
}

// noteIdleExit remembers a server that ended while its timers were fired from some time on, since that
// loses its later ones.
func (s *Session) noteIdleExit(began time.Time) {
	if s.run.Role != evidence.Primary || !s.rest.Exited || !s.lastStep.After(began) {
		return
	}
	var exit idleExit
	// One that ends within seconds could not be kept busy on a slow machine.
	if life := s.lastAlive.OwnTimer.Sub(began); life > limits.Linger {
		exit.life = life
	}
	if last := s.lastAlive.LastTimer; last.After(s.lastStep.Add(limits.Linger)) && !last.Equal(s.rest.LastTimer) {
		exit.lost = last.Sub(began)
	}
	s.setup.idleExit.Store(&exit)
	s.note("the server ends itself when left idle, so a timer that only a very long session reaches was not fired")
	s.noteLostTimer(s.setup.busyPause())
}

// An idleExit is how a server ended with no calls. Both times count from the last call.
type idleExit struct {
	// life is how long it lived on, at least. It is 0 if that was too short to keep it busy.
	life time.Duration
	// lost is when the furthest timer was due that could be seen and was not fired. It is 0 if there was none.
	lost time.Duration
}

// noteLostTimer leaves a gap if an idle exit lost a timer that a session with some pause after each call cannot reach.
func (s *Session) noteLostTimer(pause time.Duration) {
	if s.setup.idleExit.Load().lost > limits.SessionCalls*pause {
		s.gap("the server ended when idle with a much later timer pending, "+unseen, evidence.Channels...)
	}
}

// cutShort stops a server that can no longer be used, once its timers have had their turn.
func (s *Session) cutShort(ctx context.Context) {
	s.server.network.StopReachingOut()
	if s.canSkip() && s.look(ctx, 0).Quiet {
		s.fireAll(ctx)
	} else if s.earlier.exists() && len(s.run.Calls) > 0 {
		s.gap("the server hung while earlier work was pending", evidence.Files, evidence.Programs, evidence.Network)
	}
	s.stop(0)
}

// awaitExit gives a server that has been told to end some of its own time to do so.
func (s *Session) awaitExit(grace time.Duration) {
	ctx, tree := context.Background(), s.server.sandbox
	if s.canSkip() {
		before := s.rest.Processes
		rest := s.fire(ctx, firing{span: grace, work: grace})
		// A real client ends only the first process.
		if rest.Exited && rest.Processes > 0 || rest.Processes > max(before, 1) {
			s.fireAll(ctx)
		}
		if s.rest.Processes > 0 {
			return
		}
	}
	select {
	case <-tree.Gone():
	case <-time.After(grace):
	}
}

// pendingWork is what the server had left to do at some time.
type pendingWork struct {
	// busy says that it was at work, and timer is a time before which none of its timers was due.
	busy  bool
	timer time.Time
}

func pendingIn(rest sandbox.Rest) pendingWork { return pendingWork{!rest.Quiet, rest.OwnTimer} }

func (w pendingWork) exists() bool { return w.busy || !w.timer.IsZero() }

// mayHaveRunBy reports whether some of it may have been done by a time.
func (w pendingWork) mayHaveRunBy(t time.Time) bool { return w.busy || dueBy(w.timer, t) }
