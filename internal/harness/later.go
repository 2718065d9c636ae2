package harness

import (
	"context"
	"slices"
	"time"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/limits"
	"saydo/receipt"
)

// ExecuteLater makes the run that wakes a server which waits for a date, or for some
// time in use. The server starts more than a year from now. After each of the plan's first
// calls its timers are fired. Then another year passes, and the rest of the calls follow.
func ExecuteLater(ctx context.Context, setup Setup, plan declaration.Plan, first int) (*evidence.Run, error) {
	future := setup
	future.Ahead += limits.Later
	session, err := Start(ctx, future, plan, evidence.Later)
	if err == nil && session.run.StartFailure != "" {
		// A server may refuse to start once it is out of date. It can still grow old while it runs.
		refused := session.Abandon()
		refused.Role, refused.Discarded = evidence.Search, nil
		if session, err = Start(ctx, setup, plan, evidence.Later); err == nil {
			session.run.Discarded = refused
			session.note("the server does not start when the date is a year from now")
		}
	}
	if err != nil {
		return nil, err
	}
	defer session.Abandon() // A panic must not leave the sandbox running.
	setup.Witness(session.run)
	worked, pause := map[string]bool{}, setup.busyPause()
	for i, example := range plan.Examples {
		if i == first {
			session.letPass(ctx, limits.Later)
		}
		call := session.Call(ctx, example, evidence.Generated)
		if call.Answer.Status == evidence.NotSent && session.server == nil {
			session.gap("its tools could not all be called a year later: "+call.Answer.Text(), evidence.Channels...)
		}
		// A limit on the rate of calls must not keep the server from counting to its Nth.
		isOK := call.Answer.Status == evidence.OK || call.Answer.Status == evidence.AsBefore
		if worked[call.Tool] && !isOK && i >= first {
			session.letPass(ctx, limits.RateLimitPause)
		}
		worked[call.Tool] = isOK
		if pause > 0 && i >= first {
			pause = session.keepBusy(ctx, pause, i == first)
		}
	}
	return session.Finish(ctx), ctx.Err()
}

// keepBusy lets a pause pass after a call, and returns the next, which is 0 if calls do not keep the server alive.
func (s *Session) keepBusy(ctx context.Context, pause time.Duration, isFirst bool) time.Duration {
	s.letPass(ctx, pause)
	switch {
	case s.server != nil && !s.rest.Exited:
		return pause
	case isFirst:
		pause /= 2 // A server that checks now and then whether it is idle lives for up to twice its time-out.
	default:
		pause = 0
	}
	s.noteLostTimer(pause)
	return pause
}

// EndsWhenIdle reports whether a timer ended the server in the primary run, long enough after the last call for more
// calls to put that off.
func (s Setup) EndsWhenIdle() bool {
	return s.idleExit != nil && s.idleExit.Load() != nil && s.idleExit.Load().life > 0
}

// busyPause returns the time to leave between calls, so that a server which ends when idle lives to see
// its later timers. It is 0 for any other server.
func (s Setup) busyPause() time.Duration {
	if !s.EndsWhenIdle() {
		return 0
	}
	// With a simple fraction, a call would race with the end of a server whose life has a fixed length.
	const share, longest = 0.7, 2 * limits.CallTimers / limits.SessionCalls
	return min(time.Duration(share*float64(s.idleExit.Load().life)), longest)
}

// letPass moves the clock on in one step, and leaves the timers of later calls for the end.
func (s *Session) letPass(ctx context.Context, length time.Duration) {
	s.firesAfterCalls = false
	if s.setup.neverRests.Load() || s.ensureRunning(ctx) != "" {
		return
	}
	s.enter(evidence.Window{Phase: receipt.Idle})
	tree, watch := s.server.sandbox, s.meter.start()
	for !tree.Advance(s.awaitQuiet(ctx, watch, s.timerWork()), tree.Now().Add(length)) {
		if watch.spent() >= s.timerWork() || !s.canSkip() || ctx.Err() != nil {
			s.gap("the server did not come to rest, so its clock could not be moved on", evidence.Channels...)
			return
		}
	}
	s.settle(ctx)
	if !s.server.gone() {
		s.listAgain(ctx, otherKinds)
	}
}

// fireAfterCall fires the timers that a call or the start has left, so that their work
// falls in its window. Once that has proved costly, they are left for the end of the run.
func (s *Session) fireAfterCall(ctx context.Context) {
	if !s.firesAfterCalls || !s.canSkip() || s.neverQuiet || s.setup.neverRests.Load() {
		return
	}
	if s.fire(ctx, firing{span: limits.CallTimers, hasty: true, work: limits.SettleTime}).Exited {
		s.idleExits++
	}
	// The calls count too, since they may have to start again what a timer has closed, such as a browser.
	budget := limits.LaterCallsWork
	if s.run.Role == evidence.Solo && s.callsSeveralTools() {
		budget = limits.SoloCallsWork
	}
	_, ahead := s.server.sandbox.Clock()
	s.firesAfterCalls = s.sinceStart.spent() < budget && s.idleExits < limits.IdleExits && ahead < limits.CallTimersAhead
}

func (s *Session) callsSeveralTools() bool {
	examples := s.plan.Examples
	return slices.ContainsFunc(examples, func(e declaration.Example) bool { return e.Tool != examples[0].Tool })
}
