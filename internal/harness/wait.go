package harness

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"saydo/internal/evidence"
	"saydo/internal/limits"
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

	errTimeout = errors.New("it gave no answer")
	errStalled = errors.New("it went to sleep without answering")
)

const pollInterval = 50 * time.Millisecond

// watch returns a context that ends when waiting has become pointless. The
// session must not be used until done has been called.
func (s *Session) watch(ctx context.Context, p patience) (_ context.Context, done func()) {
	ctx, giveUp := context.WithCancelCause(ctx)
	deadline, finished := time.Now().Add(p.total), make(chan struct{})
	go func() {
		defer close(finished)
		for awake := time.Now(); sleep(ctx, pollInterval); {
			switch {
			case time.Now().After(deadline):
				giveUp(fmt.Errorf("%w within %s", errTimeout, p.total))
			case !s.asleep(ctx, p, deadline):
				awake = time.Now()
			case time.Since(awake) > p.asleep:
				giveUp(errStalled)
			}
		}
	}()
	return ctx, func() { giveUp(nil); <-finished }
}

func (s *Session) asleep(ctx context.Context, p patience, deadline time.Time) bool {
	rest := s.server.sandbox.Settle(ctx, 0, pollInterval/5)
	if !rest.Quiet || rest.Processes == 0 || s.server.network.Busy() {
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
	if s.neverRests {
		most = limits.RestlessSettleTime
	}
	rest := s.rest(ctx, limits.SettleHorizon, time.Now().Add(most))
	s.neverRests = !rest.Quiet
	s.restless = !rest.Quiet || dueBy(rest, time.Now().Add(s.setup.Linger))
}

// rest waits until the process tree and the network are quiet at the same time.
func (s *Session) rest(ctx context.Context, horizon time.Duration, deadline time.Time) sandbox.Rest {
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
	defer func() { s.run.Lingered = time.Since(began) }()
	for announced := false; ; announced = true {
		rest := s.rest(ctx, 0, deadline)
		if !rest.Quiet || !dueBy(rest, deadline) {
			if !rest.Quiet || len(rest.Timers) > 0 {
				s.note(fmt.Sprintf("the server had work or a timer pending beyond the wait of %s, and what it does then was not seen", s.setup.Linger))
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
