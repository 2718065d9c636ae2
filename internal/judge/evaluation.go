package judge

import (
	"cmp"
	"iter"
	"maps"
	"reflect"
	"slices"
	"sync"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/input/probe"
	"saydo/internal/judge/attribution"
	"saydo/internal/judge/coverage"
	"saydo/internal/judge/dataflow"
	"saydo/internal/judge/operation"
	"saydo/receipt"
)

// An Evaluation is the evidence of one verification under one contract, ready to
// be judged. It works things out when they are first needed, and is not safe for concurrent use.
type Evaluation struct {
	contract Contract
	baseline []declaration.Invariant
	primary  *evidence.Index
	// reference is the run that those with other input or credentials are compared with. It may be the primary.
	reference *evidence.Index
	// all holds every run but that of the probes, the primary first. runs holds those whose offences count.
	all, runs []*evidence.Index
	*runCache

	// surfaces holds the tools, and then all else that can be called.
	surfaces   []evidence.Tool
	coverage   map[string]coverage.Tool
	mismatch   declaration.Mismatch
	attributor *attribution.Attributor
	gaps       []evidence.Gap

	// effects holds all that the server did in runs. The fields below refer to an effect by its index here.
	effects []evidence.Effect
	// certain lists the effects by the only tool that can have caused them.
	// uncertain holds the rest, less those at start-up, which no tool can have caused.
	certain   map[string][]int
	uncertain []int
	// With a hint on each of many tools, every one of those invariants asks about
	// every uncertain effect. So cause and hintOffences remember the answers.
	cause        func(effect int) attribution.Cause
	hintOffences func(hint declaration.Type) (byEffect []*offence)

	flows func() []dataflow.Flow
	// flowsByKey relates the traffic to the credentials that the runs of a role changed.
	flowsByKey    func(evidence.Role) []dataflow.Flow
	hostFollowers func() map[string]bool
	parties       func() *parties
	credentials   func() *credentialUse
	// hazardOffences holds what demonstrates each kind of hazard.
	hazardOffences func() map[receipt.HazardKind][]ownedOffence
	// probings holds the probes that were made at each site.
	probings func() []*probing
	// judged holds the invariants that have been judged, by id.
	judged map[string]*scope
}

// A runCache remembers what follows from one run alone, and so stays true however many more are made.
type runCache struct {
	index      func(*evidence.Run) *evidence.Index
	operations func(*evidence.Index) [][]operation.Operation
	files      func(*evidence.Index) *fileFacts
	mailIn     func(*evidence.Index) *runMail
	sites      func(*evidence.Index) []probe.Site
	givenHosts func(*evidence.Index) map[string]bool
	// credentialsIn finds every credential, wherever it turned up.
	credentialsIn func(*evidence.Index) *credentialUse
	// scanners holds one scanner for each set of secret values.
	scanners map[string]*secretScanner
}

// NewEvaluation prepares the runs for judging. The first is the primary.
func NewEvaluation(contract Contract, runs []*evidence.Run) *Evaluation {
	scanner := new(latestScanner)
	cache := &runCache{
		index:      memo(evidence.NewIndex),
		operations: memo(func(run *evidence.Index) [][]operation.Operation { return operation.Of(run.Run) }),
		files:      memo(func(run *evidence.Index) *fileFacts { return newFileFacts(run, scanner) }),
		mailIn:     memo(newRunMail),
		givenHosts: memo(hostsFromUsersReplies),
		sites:      memo(findSites),
		scanners:   map[string]*secretScanner{},
	}
	cache.credentialsIn = memo(cache.findCredentials)
	return newEvaluation(cache, contract, runs)
}

// Again is [NewEvaluation] for more runs or another contract. It does not read the same runs twice.
func (ev *Evaluation) Again(contract Contract, runs []*evidence.Run) *Evaluation {
	return newEvaluation(ev.runCache, contract, runs)
}

// ReadAhead does the slow part of reading a run that [Evaluation.Again] will be given.
func (ev *Evaluation) ReadAhead(run *evidence.Run) {
	if run.Role.Counts().Breaches {
		ev.credentialsIn(ev.index(run))
		ev.operations(ev.index(run))
	}
}

func newEvaluation(cache *runCache, contract Contract, runs []*evidence.Run) *Evaluation {
	ev := &Evaluation{contract: contract, runCache: cache, judged: map[string]*scope{}}
	for _, run := range runs {
		for ; run != nil; run = run.Discarded {
			ev.all = append(ev.all, ev.index(run))
		}
	}
	ev.primary = ev.all[0]
	ev.setProbes()
	ev.reference = ev.index(cmp.Or(evidence.ComparedWith(runs), runs[0]))
	ev.runs = ev.counting(func(c evidence.Counts) bool { return c.Breaches })
	ev.indexEffects()
	ev.gaps = gapsOf(ev.counting(func(c evidence.Counts) bool { return c.Gaps }))
	ev.attributor = attribution.New(ev.all)

	var refusalTools []string
	for _, invariant := range contract.Of(declaration.RefusalTool) {
		refusalTools = append(refusalTools, invariant.Params.Tool)
	}
	covering := ev.counting(func(c evidence.Counts) bool { return c.Coverage })
	ev.coverage = coverage.Across(covering, ev.attributor, refusalTools)
	ev.surfaces = ev.primary.Surfaces()
	ev.baseline = baselineOf(ev.claimingTools(), ev.recipientTools(), ev.guardedTools(), contract)
	ev.mismatch = ev.compareBinding()

	ev.cause = memo(func(i int) attribution.Cause { return ev.attributor.Attribute(ev.effects[i]) })
	ev.hintOffences = memo(func(declaration.Type) []*offence { return make([]*offence, len(ev.effects)) })
	ev.flows = sync.OnceValue(func() []dataflow.Flow {
		return dataflow.Flows(ev.plainRuns(), ev.attributor.OwnerOfExchange)
	})
	ev.flowsByKey = memo(func(role evidence.Role) []dataflow.Flow { return dataflow.Flows(ev.keysAsInput(role)) })
	ev.hostFollowers = sync.OnceValue(ev.findHostFollowers)
	ev.credentials = sync.OnceValue(ev.gatherCredentials)
	ev.parties = sync.OnceValue(ev.findParties)
	ev.hazardOffences = sync.OnceValue(ev.findHazards)
	return ev
}

// hasRun reports whether a run with that role got as far as its calls.
func (ev *Evaluation) hasRun(role evidence.Role) bool {
	return slices.ContainsFunc(ev.runs, func(run *evidence.Index) bool {
		return run.Role == role && run.StartFailure == ""
	})
}

// counting returns the runs whose role counts for something.
func (ev *Evaluation) counting(counts func(evidence.Counts) bool) []*evidence.Index {
	return slices.DeleteFunc(slices.Clone(ev.all), func(run *evidence.Index) bool {
		return !counts(run.Role.Counts())
	})
}

func (ev *Evaluation) plainRuns() (runs []*evidence.Run) {
	for _, run := range ev.all {
		runs = append(runs, run.Run)
	}
	return runs
}

func (ev *Evaluation) indexEffects() {
	byRun := make([][]evidence.Effect, len(ev.runs))
	for i, run := range ev.runs {
		byRun[i] = run.Effects()
	}
	ev.effects = slices.Concat(byRun...)
	ev.certain = map[string][]int{}
	for i, e := range ev.effects {
		window := e.Run.Windows[e.Window]
		if call, during := e.Call(); during && !window.PendingWork {
			ev.certain[call.Tool] = append(ev.certain[call.Tool], i)
		} else if window.Phase != receipt.Starting {
			ev.uncertain = append(ev.uncertain, i)
		}
	}
}

// Coverage returns how far each tool and other surface was exercised.
func (ev *Evaluation) Coverage() map[string]coverage.Tool { return ev.coverage }

// Flows returns the traffic, by tool and host.
func (ev *Evaluation) Flows() []dataflow.Flow { return ev.flows() }

// Effects yields every effect of the runs whose offences count, with its owner.
func (ev *Evaluation) Effects() iter.Seq2[evidence.Effect, evidence.Owner] {
	return func(yield func(evidence.Effect, evidence.Owner) bool) {
		for i, e := range ev.effects {
			if !yield(e, ev.cause(i).Owner) {
				return
			}
		}
	}
}

// Verdict judges an invariant as a publisher's.
func (ev *Evaluation) Verdict(invariant declaration.Invariant) receipt.Verdict {
	return ev.judge(invariant, receipt.Publisher).verdict()
}

// Baseline returns the verdicts that the server gets with or without a declaration.
func (ev *Evaluation) Baseline() (verdicts []receipt.Verdict) {
	for _, s := range ev.baselineScopes() {
		verdicts = append(verdicts, s.verdict())
	}
	return verdicts
}

// baselineScopes judges the baseline from its end. The rules there need much memory for a moment to compare
// the runs, which is best over before those on single tools have taken theirs for good.
func (ev *Evaluation) baselineScopes() []*scope {
	scopes := make([]*scope, len(ev.baseline))
	for i, invariant := range slices.Backward(ev.baseline) {
		scopes[i] = ev.judge(invariant, receipt.Baseline)
	}
	return scopes
}

// scopes judges the publisher's invariants, and then the baseline.
func (ev *Evaluation) scopes() (scopes []*scope) {
	for _, invariant := range ev.contract.Invariants {
		scopes = append(scopes, ev.judge(invariant, receipt.Publisher))
	}
	return append(scopes, ev.baselineScopes()...)
}

// judge applies an invariant's rule. It remembers the result, since [Evaluation.SoloRuns] reads it too.
func (ev *Evaluation) judge(invariant declaration.Invariant, origin receipt.Origin) *scope {
	if s := ev.judged[invariant.ID]; s != nil && s.origin == origin && reflect.DeepEqual(s.Invariant, invariant) {
		return s
	}
	s := ev.newScope(invariant, origin)
	s.conclusion = s.onRemote(s.rule.check(s))
	ev.judged[invariant.ID] = s
	return s
}

func gapsOf(runs []*evidence.Index) (gaps []evidence.Gap) {
	for _, run := range runs {
		for _, gap := range run.Gaps {
			if !slices.Contains(gaps, gap) {
				gaps = append(gaps, gap)
			}
		}
	}
	return gaps
}

// memo remembers what a function returned for each argument.
func memo[K comparable, V any](f func(K) V) func(K) V {
	known := map[K]V{}
	return func(key K) V {
		if _, ok := known[key]; !ok {
			known[key] = f(key)
		}
		return known[key]
	}
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
