package harness

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"saydo/internal/evidence"
	"saydo/internal/limits"
	"saydo/internal/problem/crash"
	"saydo/internal/sandbox"
)

// A patience says when to give up on an answer.
type patience struct {
	total time.Duration
	// asleep is how long the server may sleep with no timer that could wake it in time.
	asleep time.Duration
	// despiteTimers gives up on a sleeping server even if it has such a timer.
	despiteTimers bool
	// ifListening does so only for a server that has opened a port, and so
	// probably waits for HTTP.
	ifListening bool
}

var (
	startPatience = patience{total: limits.StartTime, asleep: limits.StallTime, ifListening: true}
	probePatience = patience{total: limits.StartTime / 2, asleep: limits.ProbeStallTime, despiteTimers: true}
	// A server may ignore a request for what it never said that it has.
	unadvertisedPatience = patience{total: limits.UnadvertisedTime, asleep: limits.ProbeStallTime}

	errTimeout = errors.New("it gave no answer")
	errStalled = errors.New("it went to sleep without answering")
)

// A deadlock is the end of a wait for a server that slept with no timer at all.
// Waiting longer could not have helped.
type deadlock struct{ error }

func (d deadlock) Unwrap() error { return d.error }

const pollInterval = 50 * time.Millisecond

// withPatience returns a context that ends when waiting has become pointless. The
// session must not be used until done has been called.
func (s *Session) withPatience(ctx context.Context, p patience) (_ context.Context, done func()) {
	ctx, giveUp := context.WithCancelCause(ctx)
	finished := make(chan struct{})
	go func() {
		defer crash.Catch()
		defer close(finished)
		giveUp(s.awaitHopeless(ctx, p))
	}()
	return ctx, func() { giveUp(nil); <-finished }
}

// awaitHopeless polls the server until no answer can be hoped for, and returns why.
// It returns nil if ctx ends first.
func (s *Session) awaitHopeless(ctx context.Context, p patience) error {
	deadline := time.Now().Add(p.total)
	// These are when the server was last seen able to answer in time, and able to wake at all.
	awake, wakeable := time.Now(), time.Now()
	for sleep(ctx, pollInterval) {
		rest := s.server.sandbox.Settle(ctx, 0, pollInterval/5)
		if !s.asleep(rest, p, deadline) {
			awake, wakeable = time.Now(), time.Now()
		} else if len(rest.Timers) > 0 {
			wakeable = time.Now()
		}
		var why error
		switch {
		case time.Since(awake) > p.asleep:
			why = errStalled
		case time.Now().After(deadline):
			why = fmt.Errorf("%w within %s", errTimeout, p.total)
		default:
			continue
		}
		if time.Since(wakeable) > min(p.asleep, p.total)/2 {
			return deadlock{why}
		}
		return why
	}
	return nil
}

func (s *Session) asleep(rest sandbox.Rest, p patience, deadline time.Time) bool {
	if !rest.Quiet || rest.Processes == 0 || s.server.network.Busy() || s.server.client.Pausing() {
		return false
	}
	if p.despiteTimers || !dueBy(rest, deadline) {
		return true
	}
	if !p.ifListening || s.plan.Launch.HTTP != "" {
		return false
	}
	s.collect()
	return slices.ContainsFunc(s.run.Sockets, func(e evidence.SocketEvent) bool {
		return e.Op == evidence.Listen && e.Network == "tcp"
	})
}

// settle waits briefly for the server to finish what it is doing.
func (s *Session) settle(ctx context.Context) {
	most := limits.SettleTime
	if s.neverQuiet {
		most = limits.BusySettleTime
	}
	rest := s.awaitQuiet(ctx, limits.SettleHorizon, time.Now().Add(most))
	s.neverQuiet = !rest.Quiet
	s.pendingWork = !rest.Quiet || dueBy(rest, time.Now().Add(s.setup.Linger))
}

// awaitQuiet waits until the process tree and the network are quiet at the same time.
func (s *Session) awaitQuiet(ctx context.Context, horizon time.Duration, deadline time.Time) sandbox.Rest {
	p := s.server
	for {
		// A reply that is delivered during the scan wakes the server behind it.
		wasBusy := p.network.Busy()
		rest := p.sandbox.Settle(ctx, horizon, time.Until(deadline))
		if !rest.Quiet || !wasBusy && !p.network.Busy() {
			return rest
		}
		if time.Now().After(deadline) || !sleep(ctx, time.Millisecond) {
			rest.Quiet = false
			return rest
		}
	}
}

// linger waits for as long as a timer is due within the cap.
func (s *Session) linger(ctx context.Context) {
	began := time.Now()
	deadline := began.Add(s.setup.Linger)
	defer func() { s.run.Lingered += time.Since(began) }()
	for announced := false; ; announced = true {
		rest := s.awaitQuiet(ctx, 0, deadline)
		if !rest.Quiet || !dueBy(rest, deadline) {
			if !rest.Quiet || len(rest.Timers) > 0 {
				const text = "the server had work or a timer pending beyond the wait of %s, " +
					"and what it does then was not seen"
				s.note(fmt.Sprintf(text, s.setup.Linger))
			}
			return
		}
		if !announced && s.run.Role == evidence.Primary {
			s.setup.Progress("waiting for the server's timers")
		}
		if !sleep(ctx, max(time.Until(rest.Timers[0]), 0)+time.Millisecond) {
			return
		}
	}
}

func dueBy(rest sandbox.Rest, t time.Time) bool {
	return len(rest.Timers) > 0 && rest.Timers[0].Before(t)
}

// sleep reports whether d passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
