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
	"saydo/internal/sandbox"
	"saydo/internal/search"
	"saydo/internal/target"
)

// A Verification is the evidence gathered about one server.
type Verification struct {
	Contract judge.Contract
	// Plan is what the primary run did.
	Plan declaration.Plan
	// Runs begins with the primary run.
	Runs []*evidence.Run

	request Request
	setup   harness.Setup
	began   time.Time
	started *runLog
	// shortPlan, if set, holds the only calls that the compared runs make.
	shortPlan *declaration.Plan
	// leftUnexamined remembers [Verification.unexamined].
	leftUnexamined *bool
	// lingered is the time spent on nothing but waiting for the server's timers.
	lingered time.Duration
	// advice says how to cover each tool that did not complete; under "", how to start the server.
	advice map[string]string
	// evaluation is the judge's view of Runs under Contract, and outdated says that either has changed since.
	evaluation *judge.Evaluation
	outdated   bool
}

// Gather runs a server as often as its contract needs. The caller must close the verification.
func Gather(ctx context.Context, r Request) (*Verification, error) {
	v, err := prepare(ctx, r)
	if err != nil {
		return nil, err
	}
	crash.Record(ctx, v.recordCrash) // The caller's judging may panic too.
	err = crash.Guard(ctx, r.Home, func(ctx context.Context) error {
		crash.Record(ctx, v.recordCrash)
		primary := v.searchAndRepair
		if v.isRemote() {
			primary = v.visit
		}
		if err := primary(ctx); err != nil {
			return err
		}
		return v.RunMissing(ctx, v.declaredContract())
	})
	if err != nil {
		v.Close()
		return nil, err
	}
	v.checkDigest()
	return v, nil
}

// declaredContract returns the declaration's, or the empty one.
func (v *Verification) declaredContract() judge.Contract {
	if d := v.request.Declaration; d != nil {
		return judge.ContractOf(&d.Declaration, v.setup.Server.Localize(d.Invariants))
	}
	return judge.Contract{}
}

// Setup returns the server that was run, and how.
func (v *Verification) Setup() harness.Setup { return v.setup }

// Close removes what was set up for the server.
func (v *Verification) Close() { v.setup.Server.Close() }

// Evaluation returns the evidence, ready to be judged.
func (v *Verification) Evaluation() *judge.Evaluation {
	switch {
	case v.evaluation == nil:
		v.evaluation = judge.NewEvaluation(v.Contract, v.Runs)
	case v.outdated:
		v.evaluation = v.evaluation.Again(v.Contract, v.Runs)
	}
	v.outdated = false
	return v.evaluation
}

func prepare(ctx context.Context, r Request) (*Verification, error) {
	if r.Progress == nil {
		r.Progress = func(string) {}
	}
	if err := r.checkLive(); err != nil {
		return nil, err
	}
	containment := r.containment()
	// A user whose machine cannot contain should not wait for a download to learn that.
	if _, isSandbox := containment.(harness.Sandbox); isSandbox {
		if err := sandbox.Available(); err != nil {
			return nil, err
		}
	}
	options := target.Options{Home: r.Home, OnHost: containment.SharesHost(), Progress: r.Progress}
	options.Identified = r.Identified
	if !options.OnHost {
		options.RunScripts = harness.Install
	}
	server, err := target.Resolve(ctx, r.Target, options)
	if err != nil {
		return nil, err
	}
	v := &Verification{request: r, began: time.Now().UTC()}
	if err := v.begin(server, cmp.Or(r.Seed, input.NewSeed())); err != nil {
		server.Close()
		return nil, err
	}
	return v, nil
}

// begin sets up the runs of a server, and forgets those of any other.
func (v *Verification) begin(server *target.Server, seed input.Seed) error {
	setup, err := harness.NewSetup(server, seed)
	if err != nil {
		return err
	}
	r := v.request
	*v = Verification{request: r, setup: setup, began: v.began, started: &runLog{}}
	v.setup.Containment, v.setup.Witness = r.containment(), v.started.add
	v.setup.Network.Given = r.Replies
	v.setup.CallTime, v.setup.Linger = cmp.Or(r.CallTime, v.setup.CallTime), cmp.Or(r.Linger, v.setup.Linger)
	mask := v.masker()
	v.setup.Progress = func(text string) { r.Progress(mask.Mask(text)) }
	return nil
}

// search makes the primary run.
func (v *Verification) search(ctx context.Context) (err error) {
	known := search.Known{DeclaredOnly: v.declaredOnly()}
	if earlier := v.receiptToRepeat(); earlier != nil {
		v.follow(earlier, &known)
	}
	if d := v.request.Declaration; d != nil {
		known.Declared, v.setup.Secrets, err = v.supplySecrets(d.Plan, d.Invariants)
		if err != nil {
			return err
		}
	}
	if err := v.unmaskFolder(&known); err != nil {
		return err
	}
	if err := v.unmaskNames(ctx, &known); err != nil {
		return err
	}

	found, err := search.Search(ctx, v.setup, known)
	if err != nil {
		return err
	}
	v.Plan, v.advice = found.Plan, found.Advice
	v.Runs = slices.Concat([]*evidence.Run{found.Primary}, found.Tries, v.Runs)
	for _, run := range v.Runs {
		v.lingered += run.Lingered
	}
	for _, run := range []*evidence.Run{v.setup.Server.Build, v.setup.Server.Install} {
		if run != nil {
			v.Runs = append(v.Runs, run)
		}
	}
	return ctx.Err()
}

// declaredOnly reports whether calls have real effects that the user has not agreed to.
func (v *Verification) declaredOnly() bool {
	return v.setup.Containment.ActsForReal() && !v.request.CallAll
}
