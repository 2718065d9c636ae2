package verify

import (
	"cmp"
	"context"
	"slices"
	"time"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/harness"
	"saydo/internal/input"
	"saydo/internal/judge"
	"saydo/internal/problem/crash"
	"saydo/internal/search"
	"saydo/internal/target"
)

// An Inquiry is the evidence gathered about one server.
type Inquiry struct {
	Contract judge.Contract
	// Plan is what the primary run did.
	Plan declaration.Plan
	// Runs begins with the primary run.
	Runs []*evidence.Run

	request Request
	setup   harness.Setup
	began   time.Time
	started runLog
	// lingered is the time spent on nothing but waiting for the server's timers.
	lingered time.Duration
	// advice says how to cover each tool that did not act; under "", how to start the server.
	advice map[string]string
	// trial is the judge's view of Runs under Contract, and outdated says that either has changed since.
	trial    *judge.Trial
	outdated bool
}

// Investigate runs a server as often as its contract needs. The caller must close the inquiry.
func Investigate(ctx context.Context, r Request) (*Inquiry, error) {
	q, err := prepare(ctx, r)
	if err != nil {
		return nil, err
	}
	crash.Record(ctx, q.recordCrash) // The caller's judging may panic too.
	err = crash.Watch(ctx, r.Home, func(ctx context.Context) error {
		crash.Record(ctx, q.recordCrash)
		if err := q.search(ctx); err != nil {
			return err
		}
		var contract judge.Contract
		if d := r.Declaration; d != nil {
			contract = judge.Contract{Invariants: q.setup.Server.Localize(d.Invariants), Bound: d.Binding.Tools}
		}
		return q.Pursue(ctx, contract)
	})
	if err != nil {
		q.Close()
		return nil, err
	}
	return q, nil
}

// Close removes what was set up for the server.
func (q *Inquiry) Close() { q.setup.Server.Close() }

// Trial returns the evidence, ready to be judged.
func (q *Inquiry) Trial() *judge.Trial {
	switch {
	case q.trial == nil:
		q.trial = judge.NewTrial(q.Contract, q.Runs)
	case q.outdated:
		q.trial = q.trial.Again(q.Contract, q.Runs)
	}
	q.outdated = false
	return q.trial
}

func prepare(ctx context.Context, r Request) (*Inquiry, error) {
	if r.Progress == nil {
		r.Progress = func(string) {}
	}
	if err := r.checkLive(); err != nil {
		return nil, err
	}
	options := target.Options{Home: r.Home, Observe: r.Observe, Progress: r.Progress}
	if !r.Observe {
		options.RunScripts = harness.Install
	}
	server, err := target.Resolve(ctx, r.Target, options)
	if err != nil {
		return nil, err
	}
	q := &Inquiry{request: r, began: time.Now().UTC()}
	if q.setup, err = harness.NewSetup(server, cmp.Or(r.Seed, input.NewSeed())); err != nil {
		server.Close()
		return nil, err
	}
	q.setup.Observe, q.setup.Witness = r.Observe, q.started.add
	q.setup.CallTime, q.setup.Linger = cmp.Or(r.CallTime, q.setup.CallTime), cmp.Or(r.Linger, q.setup.Linger)
	mask := q.masker()
	q.setup.Progress = func(text string) { r.Progress(mask.Mask(text)) }
	return q, nil
}

// search makes the primary run.
func (q *Inquiry) search(ctx context.Context) (err error) {
	known := search.Known{DeclaredOnly: q.declaredOnly()}
	if earlier := q.precedent(); earlier != nil {
		q.follow(earlier, &known)
	}
	if d := q.request.Declaration; d != nil {
		if known.Declared, q.setup.Secrets, err = q.supplySecrets(d.Plan, d.Invariants); err != nil {
			return err
		}
	}
	if err := q.unmaskFolder(&known); err != nil {
		return err
	}
	if err := q.unmaskNames(ctx, &known); err != nil {
		return err
	}

	found, err := search.Search(ctx, q.setup, known)
	if err != nil {
		return err
	}
	q.Plan, q.advice = found.Plan, found.Advice
	q.Runs = slices.Concat([]*evidence.Run{found.Primary}, found.Tries, q.Runs)
	for _, run := range q.Runs {
		q.lingered += run.Lingered
	}
	if install := q.setup.Server.Install; install != nil {
		q.Runs = append(q.Runs, install)
	}
	return ctx.Err()
}

// declaredOnly reports whether calls have real effects that the user has not agreed to.
func (q *Inquiry) declaredOnly() bool { return q.request.Observe && !q.request.CallAll }
