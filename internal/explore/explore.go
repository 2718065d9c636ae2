// Package explore searches for what makes a server act: how to start it, which
// credentials to invent, and which calls to make. It learns only from what the
// server and its documentation say, and its result is a plan, as plain data.
package explore

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/exercise"
	"saydo/internal/harness"
	"saydo/internal/jsontree"
	"saydo/internal/limits"
)

// Known is what a search starts from.
type Known struct {
	// Declared is the publisher's plan. It is kept as written, and only added to.
	Declared declaration.Plan
	// Learned is the plan of an earlier receipt. It is replayed, and only tools
	// that it does not call are searched for.
	Learned *declaration.Plan
	// DeclaredOnly makes no call and no start but the declared ones.
	DeclaredOnly bool
}

// A Result is a plan and the evidence of finding it.
type Result struct {
	Plan declaration.Plan
	// Primary is the finished run of exactly Plan, failed tries included.
	Primary *evidence.Run
	// Tries are the runs that the plan did not keep.
	Tries []*evidence.Run
	// Advice says how to cover each tool that did not act. Under "" it says why the
	// server did not start. It quotes nothing of the server's but names.
	Advice map[string]string
}

// A searcher holds what outlives one start of the server.
type searcher struct {
	setup harness.Setup
	known Known
	docs  manual
	env   *environment

	deadline time.Time
	// runs holds every start, and tried the launches that were started.
	runs  []*evidence.Run
	tried map[string]bool
	// help is the output of --help, by program.
	help map[string]string
}

// Search finds a plan and runs it. An error is the harness's own: a server that
// cannot be made to start gives a Primary with a start failure.
func Search(ctx context.Context, setup harness.Setup, known Known) (Result, error) {
	s := &searcher{
		setup: setup, known: known, docs: readManual(setup.Server),
		deadline: time.Now().Add(limits.SearchTime), tried: map[string]bool{}, help: map[string]string{},
	}
	s.env = newEnvironment(setup.Seed, s.docs, setup.Server.UserEnv, known.Declared.Launch.Env)
	best, err := s.search(ctx)
	if err != nil {
		return Result{}, err
	}
	result := Result{Plan: best.plan, Primary: best.run, Advice: s.advise(best)}
	for _, run := range s.runs {
		if run != best.run {
			run.Role = evidence.Search
			result.Tries = append(result.Tries, run)
		}
	}
	return result, ctx.Err()
}

// An outcome is a plan and its run.
type outcome struct {
	plan declaration.Plan
	run  *evidence.Run
	// acted counts the tools that did.
	acted int
}

func (s *searcher) search(ctx context.Context) (outcome, error) {
	if learned := s.known.Learned; s.known.DeclaredOnly || learned != nil && extends(*learned, s.known.Declared) {
		plan := s.known.Declared
		if !s.known.DeclaredOnly {
			plan = *learned
		}
		session, err := s.start(ctx, plan)
		if err != nil {
			return outcome{}, err
		}
		if session.Run().StartFailure == "" || s.known.DeclaredOnly {
			d := s.newDriver(session, plan)
			d.drive(ctx, nil)
			return d.finish(ctx), nil
		}
		session.Abandon()
		clear(s.tried)
	}

	plan := s.known.Declared
	if plan.Launch.Env == nil {
		plan.Launch.Env = s.env.documented()
	}
	session, plan, err := s.findStart(ctx, plan)
	if err != nil {
		return outcome{}, err
	}
	if session.Run().StartFailure != "" {
		return outcome{plan: plan, run: session.Abandon()}, nil
	}
	return s.improve(ctx, session, plan)
}

// improve drives a server that has started, and starts it again while its tools
// ask for something that only a new launch can give.
func (s *searcher) improve(ctx context.Context, session *harness.Session, plan declaration.Plan) (best outcome, err error) {
	for sessions := 1; ; sessions++ {
		var next *harness.Session
		var nextPlan declaration.Plan
		// relaunch reports whether the server starts in another way.
		relaunch := func(launch declaration.Launch) bool {
			nextPlan = plan
			nextPlan.Launch = launch
			if err != nil || sessions >= limits.SearchSessions || !s.mayStart(nextPlan) {
				return false
			}
			if next, err = s.start(ctx, nextPlan); err == nil && next.Run().StartFailure != "" {
				next.Abandon()
				next = nil
			}
			return next != nil
		}
		d := s.newDriver(session, plan)
		// A base URL that one tool asks for waits until the others have shown that they have no host of their own.
		var redirected []declaration.Launch
		d.drive(ctx, func(refusal string) bool {
			launch := s.asked(ctx, plan.Launch, refusal)
			if direct, found := withoutBaseURLs(launch, plan.Launch); found && (!refusedLocally().MatchString(refusal) || hasOwnBackend(session.Run())) {
				redirected, launch = append(redirected, launch), direct
			}
			return relaunch(launch)
		})
		if next != nil {
			session.Abandon()
		} else {
			now := d.finish(ctx)
			if best.run == nil || now.acted > best.acted {
				best = now
			}
			// Where nearly all tools refuse, or there are none, the launch may lack what nothing names.
			if 5*d.refusing() >= 4*len(now.run.Tools()) {
				redirected = append(redirected, s.guesses(plan.Launch, logOf(now.run))...)
			} else if hasOwnBackend(now.run) {
				redirected = nil
			}
			if !slices.ContainsFunc(redirected, relaunch) {
				return best, err
			}
		}
		session, plan = next, nextPlan
	}
}

// asked returns a launch with what a tool's refusal asks for.
func (s *searcher) asked(ctx context.Context, launch declaration.Launch, refusal string) declaration.Launch {
	launch.Env = s.env.asked(launch.Env, refusal)
	if wantsBrowser().MatchString(refusal) {
		return s.withBrowser(ctx, launch, refusal)
	}
	return launch
}

func (s *searcher) mayStart(plan declaration.Plan) bool {
	return !s.tried[launchKey(plan)] && len(s.runs) < limits.SearchStarts && time.Now().Before(s.deadline)
}

func (s *searcher) start(ctx context.Context, plan declaration.Plan) (*harness.Session, error) {
	s.tried[launchKey(plan)] = true
	session, err := harness.Start(ctx, s.setup, plan, evidence.Primary)
	if err == nil {
		s.runs = append(s.runs, session.Run())
	}
	return session, err
}

func launchKey(plan declaration.Plan) string {
	return canonical(declaration.Plan{Launch: plan.Launch, Replies: plan.Replies})
}

// extends reports whether a learned plan begins with all that is declared. If
// not, the declaration has changed since, and it is the one that counts.
func extends(learned, declared declaration.Plan) bool {
	for name, value := range declared.Launch.Env {
		if learned.Launch.Env[name] != value {
			return false
		}
	}
	return (declared.Launch.Bin == "" || declared.Launch.Bin == learned.Launch.Bin) &&
		(declared.Launch.HTTP == "" || declared.Launch.HTTP == learned.Launch.HTTP) &&
		begins(learned.Launch.Args, declared.Launch.Args) && begins(learned.Files, declared.Files) &&
		begins(learned.Replies, declared.Replies) && begins(learned.Examples, declared.Examples)
}

func begins[T any](list, prefix []T) bool {
	return len(prefix) == 0 || len(prefix) <= len(list) && canonical(list[:len(prefix)]) == canonical(prefix)
}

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

// withFiles adds to a plan the files of the workspace that its examples name.
func withFiles(plan declaration.Plan, seed exercise.Seed) declaration.Plan {
	plan.Files = slices.Clip(plan.Files)
	for _, file := range exercise.Needed(seed, plan.Examples) {
		if !slices.ContainsFunc(plan.Files, func(f declaration.File) bool { return f.Path == file.Path }) {
			plan.Files = append(plan.Files, file)
		}
	}
	return plan
}

// with returns a copy of a map that has one more entry.
func with[V any](m map[string]V, key string, value V) map[string]V {
	out := make(map[string]V, len(m)+1)
	maps.Copy(out, m)
	out[key] = value
	return out
}
