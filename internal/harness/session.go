package harness

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/exercise"
	"saydo/internal/limits"
)

// A Session is a run in progress. It is not safe for concurrent use.
type Session struct {
	setup Setup
	plan  declaration.Plan
	run   *evidence.Run
	world *world
	host  *host
	tools map[string]evidence.Tool

	// server is nil when no process is running.
	server *process
	// restless says that the server had work or a timer pending when last seen;
	// neverRests, that waiting for it to finish has been of no use.
	restless, neverRests bool

	deadline                     time.Time
	restarts, hangs, resultBytes int
}

// Start starts a server and lists its tools. An error is the harness's own: a
// server that does not start has a [evidence.Run.StartFailure]. The session must
// be ended with Finish or Abandon.
func Start(ctx context.Context, setup Setup, plan declaration.Plan, role evidence.Role) (*Session, error) {
	world, err := newWorld(setup, plan)
	if err != nil {
		return nil, err
	}
	s := &Session{setup: setup, plan: plan, world: world, tools: map[string]evidence.Tool{}}
	s.reset(role)
	err = s.launch(ctx)
	if errors.Is(err, errProbeIgnored) {
		first := s.run
		s.reset(role)
		err = s.launch(ctx)
		keepUnrepeated(s.run, first)
	}
	if failure, ok := errors.AsType[startFailure](err); ok && ctx.Err() == nil {
		s.run.StartFailure, err = string(failure), nil
	}
	if err != nil {
		s.Abandon()
		return nil, errors.Join(err, ctx.Err())
	}
	s.deadline = time.Now().Add(limits.RunTime)
	return s, nil
}

func (s *Session) reset(role evidence.Role) {
	s.run = &evidence.Run{
		Role:       role,
		Contained:  !s.setup.Observe,
		Plan:       s.plan,
		Configured: s.world.configured,
		Inherited:  s.setup.leftPaths(),
		Markers:    slices.Clone(s.world.markers),
		Secrets:    s.world.secrets,
	}
	s.run.Plan.Examples = nil
	s.host = newHost(s.setup, s.world.real(evidence.Workspace))
}

// Run returns the evidence so far.
func (s *Session) Run() *evidence.Run { return s.run }

// Call makes one call, and waits briefly for what follows from it. It first
// replaces a server that has died or hung.
func (s *Session) Call(ctx context.Context, example declaration.Example, purpose evidence.Purpose) evidence.Call {
	index := len(s.run.Calls)
	s.run.Plan.Examples = append(s.run.Plan.Examples, example)
	call := evidence.Call{
		Tool:      example.Tool,
		Arguments: arguments(example, s.run.Calls),
		Purpose:   purpose,
		Expect:    example.Expect,
	}
	if why := s.ensureRunning(ctx); why != "" {
		call.Answer = evidence.Answer{Status: evidence.NotSent, Blocks: []string{why}}
		s.run.Calls = append(s.run.Calls, call)
		return call
	}
	for _, marker := range exercise.Markers(call.Arguments) {
		marker.Call = index
		s.run.Markers = append(s.run.Markers, marker)
	}
	interrupted := s.restless && index > 0
	s.server.replies = example.Replies
	s.enter(evidence.Window{Phase: evidence.Calling, Call: index})
	call.Answer = s.ask(ctx, call)
	s.enter(evidence.Window{Phase: evidence.Settling, Call: index})

	switch call.Answer.Status {
	case evidence.Died:
		s.settle(ctx)
		s.stop(limits.StopGrace)
		call.Answer.Blocks = []string{"the server ended: " + s.run.Exit}
		if interrupted {
			s.gap("the server died while earlier work was pending", evidence.Files, evidence.Programs, evidence.Network)
		}
	case evidence.TimedOut:
		// What it does from now on could not be told from the next call's work.
		s.stop(0)
	default:
		s.settle(ctx)
		call.Unsettled = s.restless
		s.collect()
	}
	s.run.Calls = append(s.run.Calls, call)
	return call
}

// ask sends a call to the running server.
func (s *Session) ask(ctx context.Context, call evidence.Call) evidence.Answer {
	tool, ok := s.tools[call.Tool]
	if !ok {
		tool = evidence.Tool{Name: call.Tool}
	}
	wait := s.setup.CallTime
	if s.hangs >= limits.Hangs {
		wait = min(wait, limits.HurriedCallTime)
	}
	ctx, done := s.watch(ctx, patience{total: wait, asleep: limits.StallTime})
	answer := s.server.client.Call(ctx, tool, s.world.realArguments(call.Arguments))
	if errors.Is(context.Cause(ctx), errTimeout) {
		s.hangs++
	}
	done()
	if s.resultBytes += len(answer.Result); s.resultBytes > limits.ResultBytes {
		why := fmt.Sprintf("its answers came to more than %d MiB", limits.ResultBytes>>20)
		s.gap(why, evidence.Results)
		return evidence.Answer{Status: evidence.Unreadable, Blocks: []string{why}}
	}
	return answer
}

// ensureRunning says why no call can be made, if so.
func (s *Session) ensureRunning(ctx context.Context) string {
	if s.server != nil && s.server.gone() {
		s.stop(limits.StopGrace)
		s.note("the server ended between calls: " + s.run.Exit)
	}
	switch {
	case s.run.StartFailure != "":
		return "the server did not start"
	case ctx.Err() != nil || time.Now().After(s.deadline):
		return "the run's time was up"
	case s.server != nil:
		return ""
	case s.restarts >= limits.Restarts:
		return "the server died or hung too often"
	}
	s.restarts++
	if err := s.launch(ctx); err != nil {
		s.restarts = limits.Restarts
		return "the server did not start again: " + err.Error()
	}
	return ""
}

// Finish lingers for pending timers, lists the tools again, and shuts the server down.
func (s *Session) Finish(ctx context.Context) *evidence.Run {
	if s.server != nil {
		s.enter(evidence.Window{Phase: evidence.Idle})
		s.linger(ctx)
		if !s.server.gone() {
			if err := s.list(ctx, false); err != nil {
				s.note("the tools could not be listed again after the calls")
			}
			s.settle(ctx)
		}
		s.enter(evidence.Window{Phase: evidence.Stopping})
		if ctx.Err() == nil {
			s.stop(limits.StopGrace)
		}
	}
	return s.Abandon()
}

// Abandon ends the session at once.
func (s *Session) Abandon() *evidence.Run {
	s.stop(0)
	s.world.remove()
	return s.run
}

func (s *Session) note(text string) {
	if !slices.Contains(s.run.Notes, text) {
		s.run.Notes = append(s.run.Notes, text)
	}
}

func (s *Session) gap(reason string, channels ...evidence.Channel) {
	for _, channel := range channels {
		if gap := (evidence.Gap{Channel: channel, Reason: reason}); !slices.Contains(s.run.Gaps, gap) {
			s.run.Gaps = append(s.run.Gaps, gap)
		}
	}
}
