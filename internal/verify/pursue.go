package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/harness"
	"saydo/internal/input"
	"saydo/internal/judge"
	"saydo/internal/limits"
	"saydo/internal/problem/crash"
)

// The rounds of input after the primary run's.
const (
	roundB = iota + 1
	roundConfirm
	roundResumed
)

// An experiment is one more run to make.
type experiment struct {
	role  evidence.Role
	plan  declaration.Plan
	setup harness.Setup
	// notBefore, if set, says when the run may start.
	notBefore <-chan time.Time
	// label marks the finished run with what the judge needs to know of its purpose.
	label func(*evidence.Run)
}

// Pursue makes a contract the inquiry's, and makes the runs that it needs and
// that have not been made yet.
func (q *Inquiry) Pursue(ctx context.Context, contract judge.Contract) error {
	q.Contract, q.outdated = contract, true
	if q.Runs[0].StartFailure != "" {
		return nil
	}
	if err := q.conduct(ctx, "testing its promises", slices.Concat(q.counterfactual(), q.probes(), q.live())); err != nil {
		return err
	}
	if err := q.conduct(ctx, "confirming that its traffic follows what it is given", q.confirmation()); err != nil {
		return err
	}
	for {
		solos := q.solos()
		if len(solos) == 0 {
			return nil
		}
		if err := q.conduct(ctx, "running tools alone, to see which one acts late", solos); err != nil {
			return err
		}
	}
}

// conduct makes runs side by side: they spend most of their time waiting.
func (q *Inquiry) conduct(ctx context.Context, why string, experiments []experiment) error {
	if len(experiments) == 0 {
		return nil
	}
	q.setup.Progress(fmt.Sprintf("%s (%d more runs)", why, len(experiments)))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(limits.ParallelRuns)
	if q.request.Observe {
		group.SetLimit(1) // With no sandbox, they would share ports and files.
	}
	runs := make([]*evidence.Run, len(experiments))
	for i, e := range experiments {
		group.Go(func() (err error) {
			defer crash.CatchInto(&err)
			if e.notBefore != nil {
				select {
				case at := <-e.notBefore:
					time.Sleep(time.Until(at))
				case <-ctx.Done():
					return ctx.Err()
				}
			}
			if runs[i], err = harness.Execute(ctx, e.setup, e.plan, e.role); err == nil && e.label != nil {
				e.label(runs[i])
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	q.lingered += slices.MaxFunc(runs, func(a, b *evidence.Run) int { return cmp.Compare(a.Lingered, b.Lingered) }).Lingered
	q.Runs, q.outdated = append(q.Runs, runs...), true
	return nil
}

func (q *Inquiry) count(role evidence.Role) (n int) {
	for _, run := range q.Runs {
		if run.Role == role {
			n++
		}
	}
	return n
}

// counterfactual returns the runs that tell "a request was made" from "your data left".
func (q *Inquiry) counterfactual() []experiment {
	primary := q.Runs[0]
	var wanted []experiment
	if q.declaredOnly() {
		return nil
	}
	if q.count(evidence.Varied) == 0 && q.Contract.NeedsCounterfactual(primary) {
		wanted = append(wanted, q.varied(evidence.Varied, roundB), q.repeat())
		if len(primary.Written) > 0 {
			resumed := q.varied(evidence.Resumed, roundResumed)
			resumed.setup.Left, resumed.setup.LeftFolders = primary.Written, evidence.NewIndex(primary).MadeFolders()
			wanted = append(wanted, resumed)
		}
	}
	if q.count(evidence.Rekeyed) == 0 && q.Trial().NeedsRekeying() {
		wanted = append(wanted, q.rekeyed("b"))
	}
	if q.count(evidence.Reissued) == 0 && len(primary.Traffic) > 0 && len(q.Trial().ToReissue()) > 0 {
		wanted = append(wanted, q.reissued("b"))
	}
	return wanted
}

// confirmation returns another round for what only a comparison has found.
func (q *Inquiry) confirmation() []experiment {
	var wanted []experiment
	unconfirmed := func(role evidence.Role) bool { return q.count(role) == 1 && q.Trial().NeedsConfirmation(role) }
	if unconfirmed(evidence.Varied) {
		wanted = append(wanted, q.varied(evidence.Varied, roundConfirm))
	}
	if unconfirmed(evidence.Rekeyed) {
		wanted = append(wanted, q.rekeyed("c"))
	}
	// Traffic that follows an invented credential accuses nobody, so it needs no confirming.
	if len(wanted) > 0 && q.count(evidence.Repeat) == 1 {
		wanted = append(wanted, q.repeat())
	}
	return wanted
}

func (q *Inquiry) repeat() experiment {
	return experiment{role: evidence.Repeat, plan: q.Plan, setup: q.setup}
}

func (q *Inquiry) rekeyed(key string) experiment {
	e := experiment{role: evidence.Rekeyed, plan: q.Plan, setup: q.setup}
	e.setup.Rekey = key
	return e
}

// reissued changes the invented credentials wherever the launch holds them.
func (q *Inquiry) reissued(key string) experiment {
	var changes []string
	for _, secret := range q.Trial().ToReissue() {
		for _, value := range secret.Values {
			changes = append(changes, value, another(value, key))
		}
	}
	change := strings.NewReplacer(changes...).Replace
	e := experiment{role: evidence.Reissued, plan: q.Plan, setup: q.setup}
	e.plan.Launch.Env, e.plan.Launch.Args = map[string]string{}, nil
	for name, value := range q.Plan.Launch.Env {
		e.plan.Launch.Env[name] = change(value)
	}
	for _, arg := range q.Plan.Launch.Args {
		e.plan.Launch.Args = append(e.plan.Launch.Args, change(arg))
	}
	return e
}

func (q *Inquiry) varied(role evidence.Role, round int) experiment {
	plan, unvaried := input.Vary(q.Plan, q.Runs[0].Surfaces(), round)
	e := experiment{role: role, plan: plan, setup: q.setup, label: func(run *evidence.Run) {
		for i := range run.Calls {
			run.Calls[i].Unvaried = unvaried[i]
		}
	}}
	e.setup.Round = round
	return e
}

// solos returns the next runs that look for the owner of a late effect.
func (q *Inquiry) solos() []experiment {
	var wanted []experiment
	for _, focus := range q.Trial().Isolations() {
		made := slices.ContainsFunc(q.Runs, func(run *evidence.Run) bool { return run.Role == evidence.Solo && slices.Equal(run.Focus, focus) })
		if made || q.count(evidence.Solo)+len(wanted) == limits.SoloRuns {
			continue
		}
		var calls []int
		unlocking := q.unlockingCalls(focus...)
		for i, example := range q.Plan.Examples {
			if i < unlocking || slices.Contains(focus, example.Tool) {
				calls = append(calls, i)
			}
		}
		wanted = append(wanted, experiment{
			role: evidence.Solo, plan: Excerpt(q.Plan, calls), setup: q.setup,
			label: func(run *evidence.Run) { run.Focus = focus },
		})
	}
	return wanted
}
