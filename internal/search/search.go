package search

import (
	"context"
	"encoding/json"
	"maps"
	"sync"
	"time"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/harness"
	"saydo/internal/jsontree"
	"saydo/internal/limits"
	"saydo/internal/search/clues"
	"saydo/internal/search/source"
)

// Known is what a search starts from.
type Known struct {
	// Declared is the publisher's plan. It is kept as written, and only added to.
	Declared declaration.Plan
	// Learned is the plan of an earlier receipt. It is replayed, and only tools
	// that it does not call are searched for.
	Learned *declaration.Plan
	// Tries are launches that the earlier search gave up, and that one of its verdicts cites. Each is made again.
	Tries []declaration.Plan
	// SearchAgain searches as well as replaying Learned, for a receipt that does not list its tries.
	SearchAgain bool
	// DeclaredOnly makes no call and no start but the declared ones.
	DeclaredOnly bool
}

// A Result is a plan and the evidence of finding it.
type Result struct {
	Plan declaration.Plan
	// Primary is the finished run of exactly Plan, with the calls that failed.
	Primary *evidence.Run
	// Tries are the runs of the launches that the search gave up.
	Tries []*evidence.Run
	// Advice says how to cover each tool that did not complete. Under "" it says why the
	// server did not start. It quotes nothing of the server's but names.
	Advice map[string]string
}

// A searcher looks for a launch. It holds what outlives one start of the server.
type searcher struct {
	setup  harness.Setup
	known  Known
	manual clues.Manual
	// code reads the package when it is first needed.
	code   func() *source.Code
	env    *environment
	bounds *bounds

	// sessions holds every start, and tried the launches that were started.
	sessions []*harness.Session
	tried    map[string]bool
	// help is the output of --help, by program.
	help map[string]string
}

// Search finds a plan and runs it. An error is the harness's own: a server that
// cannot be made to start gives a Primary with a start failure.
func Search(ctx context.Context, setup harness.Setup, known Known) (Result, error) {
	grant, err := setup.Grant(known.Declared.Launch)
	if err != nil {
		return Result{}, err
	}
	if !known.DeclaredOnly {
		setup.AllowUndeclared()
	}
	s := &searcher{
		setup: setup, known: known, manual: readManual(setup.Server), bounds: newBounds(grant),
		code:  sync.OnceValue(func() *source.Code { return readCode(setup.Server) }),
		tried: map[string]bool{}, help: map[string]string{},
	}
	s.env = newEnvironment(setup.Seed, s.manual, s.bounds)
	s.env.needs = setup.Server.Needs
	defer s.abandonAll()
	repeated, err := s.repeatTries(ctx)
	if err != nil {
		return Result{}, err
	}
	best, err := s.search(ctx)
	if err != nil {
		return Result{}, err
	}
	result := Result{Plan: best.plan, Primary: best.run, Tries: repeated, Advice: s.advise(best)}
	for _, session := range s.sessions {
		if run := session.Run(); run != best.run {
			run.Role = s.roleOf(run.Plan)
			result.Tries = append(result.Tries, run)
		}
	}
	return result, ctx.Err()
}

// abandonAll ends any session that an error or a panic has left running.
func (s *searcher) abandonAll() {
	for _, session := range s.sessions {
		session.Abandon()
	}
}

// An outcome is a plan and its run.
type outcome struct {
	plan declaration.Plan
	run  *evidence.Run
}

// search follows the declared plan or the learned one if it may, and otherwise discovers one.
func (s *searcher) search(ctx context.Context) (found outcome, err error) {
	if s.known.DeclaredOnly {
		session, err := s.start(ctx, s.known.Declared)
		if err != nil {
			return outcome{}, err
		}
		return s.follow(ctx, session), nil
	}
	if s.known.SearchAgain {
		found, err = s.discover(ctx)
		if err != nil || canonical(found.plan) == canonical(s.known.Learned) {
			return found, err
		}
	}
	if replayed, err := s.replay(ctx); err != nil || replayed.run != nil {
		return replayed, err
	}
	if found.run != nil {
		return found, nil
	}
	clear(s.tried)
	return s.discover(ctx)
}

// discover searches from nothing but what is declared.
func (s *searcher) discover(ctx context.Context) (outcome, error) {
	plan := s.known.Declared
	if plan.Launch.Env == nil {
		plan.Launch.Env = s.env.documented()
	}
	session, err := s.findStart(ctx, plan)
	if err != nil {
		return outcome{}, err
	}
	if session.Run().StartFailure != "" {
		return outcome{plan: session.Plan(), run: session.Abandon()}, nil
	}
	s.bounds.failingToStart = false
	return s.improve(ctx, session)
}

// follow drives a session to its end, whatever other launch its tools ask for.
func (s *searcher) follow(ctx context.Context, session *harness.Session) outcome {
	d := s.newDriver(session)
	d.drive(ctx)
	return d.finish(ctx)
}

// mayStart reports whether a plan is a new way to start the server, within the bounds and the budget.
func (s *searcher) mayStart(plan declaration.Plan) bool {
	return s.affords(plan) && s.bounds.admits(plan.Launch, s.known.Declared.Launch)
}

// affords reports whether a plan is a new way to start the server, within the budget.
func (s *searcher) affords(plan declaration.Plan) bool {
	return !s.tried[launchKey(s.withSettingsFiles(plan))] && len(s.sessions) < limits.SearchStarts && s.hasTime()
}

func (s *searcher) hasTime() bool {
	var spent time.Duration
	for _, session := range s.sessions {
		spent += session.Spent()
	}
	return spent < limits.SearchTime
}

func (s *searcher) start(ctx context.Context, plan declaration.Plan) (*harness.Session, error) {
	plan = s.withSettingsFiles(plan)
	s.tried[launchKey(plan)] = true
	session, err := harness.Start(ctx, s.setup, plan, evidence.Primary)
	if err == nil {
		s.sessions = append(s.sessions, session)
		s.setup.Witness(session.Run())
	}
	return session, err
}

func launchKey(plan declaration.Plan) string {
	return canonical(declaration.Plan{Launch: plan.Launch, Files: plan.Files, Replies: plan.Replies})
}

// canonical returns a text by which to compare plans, or their parts.
func canonical(value any) string {
	tree, err := jsontree.From(value)
	if err != nil {
		return string(marshal(value))
	}
	return string(tree.Canonical())
}

func marshal(value any) json.RawMessage {
	raw, _ := json.Marshal(value) // Only plain data and decoded JSON come here.
	return raw
}

// with returns a copy of a map that has one more entry.
func with[V any](m map[string]V, key string, value V) map[string]V {
	out := make(map[string]V, len(m)+1)
	maps.Copy(out, m)
	out[key] = value
	return out
}

// clip cuts a text of the server's to the length that is read for clues.
func clip(text string) string { return text[:min(len(text), limits.SearchText)] }
