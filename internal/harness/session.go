package harness

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/input"
	"saydo/internal/limits"
	"saydo/internal/sandbox"
	"saydo/receipt"
)

// A Session is a run in progress. It is not safe for concurrent use.
type Session struct {
	setup Setup
	plan  declaration.Plan
	run   *evidence.Run
	world *world
	host  *host

	// lists holds each of the server's lists, and offer what they came to.
	lists map[evidence.Surface]*listState
	offer offer
	// counterparts maps a resource of the plan to the one that is read in its place.
	counterparts map[string]string
	// reviewed says that the server has been neither called nor started since the last review.
	reviewed                           bool
	reviews, toolNotices, otherNotices int

	// server is nil when no process is running.
	server *process
	// ahead is how far the clock of the next process begins ahead.
	ahead time.Duration
	// rest is the server as it was last seen, and earlier what it had pending
	// before the present call, or whatever else the present window is for.
	rest    sandbox.Rest
	earlier pendingWork
	// neverQuiet says that waiting for the server to finish has been of no use.
	neverQuiet bool
	// fired says that it has been neither called nor started since all its timers were fired.
	fired bool
	// firesAfterCalls says that they are fired after each call. sinceStart measures what
	// the calls have cost, and idleExits counts the times that a timer then ended the server.
	firesAfterCalls bool
	sinceStart      stopwatch
	idleExits       int
	// lastAlive is the server as it was before the latest step of the clock that its first process lived to see.
	// lastStep is where that step went.
	lastAlive sandbox.Rest
	lastStep  time.Time

	// slow holds the tools that have used up the whole wait for an answer.
	slow map[string]bool
	// subscribed holds the URIs for which a subscription has been tried.
	subscribed map[string]bool
	// linksRead holds the URIs that were read because a result linked to them.
	linksRead map[string]bool
	// These say that such a try went unanswered, and that one cost the process.
	subscriptionIgnored, subscriptionBroke bool

	meter meter
	// age runs from the start, and spentAtEnd is where it stopped once the session has ended.
	age        stopwatch
	ended      bool
	spentAtEnd time.Duration

	restarts, resultBytes int
}

// Start starts a server and lists its tools. An error is the harness's own: a
// server that does not start has a [evidence.Run.StartFailure]. The session must
// be ended with Finish or Abandon.
func Start(ctx context.Context, setup Setup, plan declaration.Plan, role evidence.Role) (*Session, error) {
	if err := setup.checkSealed(role); err != nil {
		return nil, err
	}
	world, err := newWorld(setup, plan)
	if err != nil {
		return nil, err
	}
	s := &Session{
		setup:        setup,
		plan:         plan,
		world:        world,
		lists:        map[evidence.Surface]*listState{},
		counterparts: map[string]string{},
		slow:         map[string]bool{},
		subscribed:   map[string]bool{},
		linksRead:    map[string]bool{},

		ahead:           setup.Ahead,
		firesAfterCalls: role.Counts().FiresAfterCalls,
	}
	s.age = s.meter.start()
	started := false
	defer func() {
		if !started {
			s.Abandon() // After a panic too.
		}
	}()
	s.reset(role)
	for err = s.launch(ctx); needsNewProcess(err); err = s.launch(ctx) {
		// What that process did is judged, as a run of its own. Later runs will not
		// need it, and must differ from this one by nothing but their input.
		discarded := s.run
		discarded.Role, discarded.StartFailure = evidence.Search, err.Error()
		s.reset(role)
		s.run.Discarded = discarded
	}
	if failure, ok := errors.AsType[startFailure](err); ok && ctx.Err() == nil {
		s.run.StartFailure, err = string(failure), nil
	}
	if err != nil {
		return nil, errors.Join(err, ctx.Err())
	}
	s.sinceStart = s.meter.start()
	if s.server != nil && s.firesAfterCalls {
		s.enter(evidence.Window{Phase: receipt.Idle})
		s.fireAfterCall(ctx)
	}
	started = true
	return s, nil
}

func (s *Session) reset(role evidence.Role) {
	s.run = &evidence.Run{
		Role:       role,
		Contained:  s.setup.Containment.Enforcement() == receipt.Contained,
		Plan:       s.plan,
		Configured: s.world.configured,
		Inherited:  s.setup.leftPaths(),
		Markers:    slices.Clone(s.world.markers),
		Secrets:    s.world.secrets,

		ConfiguredRecipients: s.world.recipients,
	}
	if image := s.world.program.Image; image != nil {
		s.run.Package = image.Package
	}
	s.run.Plan.Examples = nil
	s.offer = offer{wasTool: map[string]bool{}}
	s.host = newHost(s.setup, s.world.roots())
}

// Plan returns the one that the session was started with.
func (s *Session) Plan() declaration.Plan { return s.plan }

// Run returns the evidence so far.
func (s *Session) Run() *evidence.Run { return s.run }

// Call makes one call, and waits briefly for what follows from it. It first
// replaces a server that has died or hung, and lists again after a notice.
func (s *Session) Call(ctx context.Context, example declaration.Example, purpose evidence.Purpose) evidence.Call {
	index := len(s.run.Calls)
	s.run.Plan.Examples = append(s.run.Plan.Examples, example)
	tree := arguments(example, s.run.Calls)
	call := evidence.Call{
		Tool:      example.Tool,
		Arguments: tree.Compact(),
		Purpose:   purpose,
		Expect:    example.Expect,
	}
	tool, why := s.prepare(ctx, example.Tool)
	if why != "" {
		call.Answer = evidence.Answer{Status: evidence.NotSent, Blocks: []string{why}}
		s.run.Calls = append(s.run.Calls, call)
		return call
	}
	var given []string
	for _, marker := range input.MarkersOf(tree) {
		marker.Call = index
		s.run.Markers, given = append(s.run.Markers, marker), append(given, marker.Value)
	}
	s.server.network.BeginCall(given)
	tree.MapStrings(s.world.site.toServer)
	sent := tree.Compact()
	s.server.replies, s.reviewed, s.fired = example.Replies, false, false
	s.enter(evidence.Window{Phase: receipt.Calling, Call: index})
	call.Answer = s.ask(ctx, tool, sent)
	s.enter(evidence.Window{Phase: receipt.Settling, Call: index})

	switch call.Answer.Status {
	case evidence.Died:
		interrupted := s.earlier.exists() && index > 0
		s.settle(ctx)
		s.stop(limits.StopGrace)
		call.Answer.Blocks = []string{"the server ended: " + s.run.Exit}
		if interrupted {
			s.gap("the server died while earlier work was pending", evidence.Files, evidence.Programs, evidence.Network)
		}
	case evidence.TimedOut:
		// What it does from now on could not be told from the next call's work.
		s.cutShort(ctx)
		call.Answer.Stalled = call.Answer.Stalled && !s.awaitedNetwork(index)
	default:
		if call.Answer.Status == evidence.OK {
			s.trySubscription(ctx, tool, sent)
		}
		if s.server != nil {
			s.settle(ctx)
			s.fireAfterCall(ctx)
			call.Unsettled = pendingIn(s.rest).exists()
			s.collect()
		}
	}
	s.run.Calls = append(s.run.Calls, call)
	s.followNotices(ctx)
	return call
}

// prepare returns the surface to call, or says why it cannot be called.
func (s *Session) prepare(ctx context.Context, name string) (_ evidence.Tool, why string) {
	if why := s.ensureRunning(ctx); why != "" {
		return evidence.Tool{}, why
	}
	tool, listed := s.resolve(ctx, name)
	if s.server == nil { // Listing cost the process, and the next may offer other things.
		if why := s.ensureRunning(ctx); why != "" {
			return evidence.Tool{}, why
		}
		tool, listed = s.lookUp(name)
	}
	if !listed {
		return tool, "the server did not list it at the time"
	}
	return tool, ""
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
	case ctx.Err() != nil || s.Spent() > limits.RunTime:
		return "the run's time was up"
	case s.server != nil:
		return ""
	case s.restarts >= limits.Restarts:
		return "the server died or hung too often"
	}
	s.restarts++
	err := s.launch(ctx)
	for needsNewProcess(err) {
		err = s.launch(ctx)
	}
	if err != nil {
		s.restarts = limits.Restarts
		return "the server did not start again: " + err.Error()
	}
	return ""
}

// Finish reviews the server and fires its timers, unless that has just been done, and shuts it down.
func (s *Session) Finish(ctx context.Context) *evidence.Run {
	s.review(ctx)
	s.FireTimers(ctx)
	if s.server != nil && s.server.network.ReachesOut() {
		// Its lists are not read after this, since they may rest on what real hosts say.
		s.enter(evidence.Window{Phase: receipt.Idle})
		s.server.network.StopReachingOut()
		s.fireAll(ctx)
	}
	if s.server != nil {
		s.enter(evidence.Window{Phase: receipt.Stopping})
		if ctx.Err() == nil {
			leaving, cancel := context.WithTimeout(ctx, limits.StopGrace)
			s.server.client.Leave(leaving)
			cancel()
			s.stop(limits.StopGrace)
		}
	}
	return s.Abandon()
}

// Abandon ends the session at once.
func (s *Session) Abandon() *evidence.Run {
	s.stop(0)
	if !s.ended {
		s.setup.pool.shrink(s.run)
	}
	s.spentAtEnd, s.ended = s.Spent(), true
	s.addListGaps()
	if !s.run.ClockMoves && s.run.Role == evidence.Primary && s.run.StartFailure == "" {
		const text = "time was real: timers were awaited for %s, and no later date or longer session was tried"
		s.note(fmt.Sprintf(text, s.setup.Linger))
	}
	s.world.site.remove()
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
