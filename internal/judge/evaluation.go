// Package judge turns a contract and evidence into verdicts. It is a pure
// function of plain data; spec/invariants.md gives each rule in words.
//
// A rule looks at the effects that its invariant covers and reports offences.
// Package attribute says whose each is. An offence in scope fails the invariant,
// unless it has an excuse that the server could have brought about, which leaves
// the invariant not covered. With no offence the invariant passes, but only if
// all that it covers completed and was watched.
package judge

import (
	"iter"
	"maps"
	"reflect"
	"slices"
	"sync"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/judge/attribution"
	"saydo/internal/judge/coverage"
	"saydo/internal/judge/dataflow"
	"saydo/internal/judge/operation"
	"saydo/receipt"
)

// A Contract is what a publisher promises. The zero value is that of a server
// with no declaration. The baseline is judged beside it either way.
type Contract struct {
	Invariants []declaration.Invariant
	// Bound is nil where there is no declaration.
	Bound []declaration.BoundTool
}

// Inferred reports whether there is no declaration.
func (c Contract) Inferred() bool { return c.Bound == nil }

// Of returns the invariants of the given types.
func (c Contract) Of(types ...declaration.Type) []declaration.Invariant {
	return slices.DeleteFunc(slices.Clone(c.Invariants), func(i declaration.Invariant) bool {
		return !slices.Contains(types, i.Type)
	})
}

// A rule judges one type of invariant.
type rule struct {
	judge func(*scope) ruling
	// toolsOnly says that the rule is about tools/call, so that "*" does not cover resources and prompts.
	toolsOnly bool
}

var rules = map[declaration.Type]rule{
	declaration.NoNetwork:         {judge: noNetwork},
	declaration.NetworkAllowlist:  {judge: networkAllowlist},
	declaration.NoWrite:           {judge: noWrite},
	declaration.WriteScope:        {judge: writeScope},
	declaration.ReadScope:         {judge: readScope},
	declaration.NoSubprocess:      {judge: noSubprocess},
	declaration.SubprocessScope:   {judge: subprocessScope},
	declaration.NoDataEgress:      {judge: dataAllowlist},
	declaration.DataAllowlist:     {judge: dataAllowlist},
	declaration.SecretScope:       {judge: secretScope},
	declaration.OutputHygiene:     {judge: outputHygiene},
	declaration.ReadOnly:          {judge: readOnly},
	declaration.NonDestructive:    {judge: nonDestructive},
	declaration.NoCredentialLeak:  {judge: noCredentialLeak},
	declaration.Deterministic:     {judge: deterministic, toolsOnly: true},
	declaration.ErrorAsValue:      {judge: errorAsValue, toolsOnly: true},
	declaration.RefusalTool:       {judge: refusalTool, toolsOnly: true},
	declaration.Property:          {judge: property, toolsOnly: true},
	declaration.StableDefinitions: {judge: stableDefinitions, toolsOnly: true},
	declaration.OutputSchema:      {judge: outputSchema, toolsOnly: true},
}

// A Evaluation is the evidence of one verification, ready to be judged.
type Evaluation struct {
	contract Contract
	baseline []declaration.Invariant
	primary  *evidence.Index
	// all holds every run, the primary first, and runs those that count for breaches.
	all, runs []*evidence.Index
	*perRun

	// surfaces holds the tools, and then all else that can be called.
	surfaces []evidence.Tool
	coverage map[string]coverage.Tool
	mismatch declaration.Mismatch
	who      *attribution.Attributor
	effects  []evidence.Effect
	// certain indexes the effects by the only tool that can have caused them; late holds the rest.
	certain map[string][]int
	late    []int
	gaps    []evidence.Gap

	flows       func() []dataflow.Flow
	obedient    func() map[string]bool
	credentials func() *credentialUse
	// flowsByKey relates the traffic to the credentials that the runs of a role changed.
	flowsByKey func(evidence.Role) []dataflow.Flow
	// owner says who caused the effect with an index, and hinted what it means for a hint.
	// With a hint on each of many tools, every one of them asks about every late effect.
	owner  func(int) attribution.Ruling
	hinted map[hintOn]offence
	ruled  map[string]*scope
}

// perRun remembers what follows from one run alone, and so holds however many more are made.
type perRun struct {
	index      func(*evidence.Run) *evidence.Index
	operations func(*evidence.Index) [][]operation.Operation
	files      func(*evidence.Index) *fileFacts
	scanners   func(string) *secretScanner
	// credentialsIn finds every credential, wherever it turned up.
	credentialsIn func(*evidence.Index) *credentialUse
}

// NewEvaluation prepares the runs for judging. The first is the primary.
func NewEvaluation(contract Contract, runs []*evidence.Run) *Evaluation {
	known := &perRun{index: memo(evidence.NewIndex), files: memo(newFileFacts), scanners: memo(newSecretScanner)}
	known.operations = memo(func(run *evidence.Index) [][]operation.Operation { return operation.Of(run.Run) })
	known.credentialsIn = memo(known.findCredentials)
	return known.Again(contract, runs)
}

// Again is [NewEvaluation] for more runs or another contract. It does not read the same runs twice.
func (known *perRun) Again(contract Contract, runs []*evidence.Run) *Evaluation {
	t := &Evaluation{contract: contract, perRun: known, ruled: map[string]*scope{}, hinted: map[hintOn]offence{}}
	for _, run := range runs {
		for ; run != nil; run = run.Discarded {
			t.all = append(t.all, t.index(run))
		}
	}
	t.primary = t.all[0]
	t.runs = t.counting(func(c evidence.Counts) bool { return c.Breaches })
	t.indexEffects()
	t.gaps = lostEvidence(t.counting(func(c evidence.Counts) bool { return c.Gaps }))
	t.who = attribution.New(t.all)

	var descriptions []string
	for _, invariant := range contract.Of(declaration.RefusalTool) {
		descriptions = append(descriptions, invariant.Params.Tool)
	}
	t.coverage = coverage.Across(t.counting(func(c evidence.Counts) bool { return c.Coverage }), t.who, descriptions)
	t.surfaces = t.primary.Surfaces()
	t.baseline = baselineOf(t.claimingTools(), contract)
	t.mismatch = t.compareBinding()

	t.flows = sync.OnceValue(func() []dataflow.Flow { return dataflow.Flows(t.plainRuns(), t.who.OwnerOfExchange) })
	t.owner = memo(func(i int) attribution.Ruling { return t.who.Rule(t.effects[i]) })
	t.credentials, t.obedient = sync.OnceValue(t.gatherCredentials), sync.OnceValue(t.findObedient)
	t.flowsByKey = memo(func(role evidence.Role) []dataflow.Flow { return dataflow.Flows(t.keysAsInput(role)) })
	return t
}

// counting returns the runs whose role counts for something.
func (t *Evaluation) counting(counts func(evidence.Counts) bool) []*evidence.Index {
	return slices.DeleteFunc(slices.Clone(t.all), func(run *evidence.Index) bool { return !counts(run.Role.Counts()) })
}

func (t *Evaluation) plainRuns() (runs []*evidence.Run) {
	for _, run := range t.all {
		runs = append(runs, run.Run)
	}
	return runs
}

func (t *Evaluation) indexEffects() {
	for _, run := range t.runs {
		t.effects = append(t.effects, run.Effects()...)
	}
	t.certain = map[string][]int{}
	for i, e := range t.effects {
		window := e.Run.Windows[e.Window]
		if call, during := e.Call(); during && !window.PendingWork {
			t.certain[call.Tool] = append(t.certain[call.Tool], i)
		} else if window.Phase != receipt.Starting {
			t.late = append(t.late, i)
		}
	}
}

// Coverage returns how far each tool and other surface was exercised.
func (t *Evaluation) Coverage() map[string]coverage.Tool { return t.coverage }

// Flows returns the traffic, by tool and host.
func (t *Evaluation) Flows() []dataflow.Flow { return t.flows() }

// Effects yields all that the server can be held to, with who caused it.
func (t *Evaluation) Effects() iter.Seq2[evidence.Effect, evidence.Owner] {
	return func(yield func(evidence.Effect, evidence.Owner) bool) {
		for i, e := range t.effects {
			if !yield(e, t.owner(i).Owner) {
				return
			}
		}
	}
}

// Verdict judges an invariant as a publisher's.
func (t *Evaluation) Verdict(invariant declaration.Invariant) receipt.Verdict {
	return t.judged(invariant, receipt.Publisher).verdict()
}

// Baseline returns the verdicts that the server gets with or without a declaration.
func (t *Evaluation) Baseline() (verdicts []receipt.Verdict) {
	for _, invariant := range t.baseline {
		verdicts = append(verdicts, t.judged(invariant, receipt.Baseline).verdict())
	}
	return verdicts
}

// scopes judges the publisher's invariants, and then the baseline.
func (t *Evaluation) scopes() (scopes []*scope) {
	for _, invariant := range t.contract.Invariants {
		scopes = append(scopes, t.judged(invariant, receipt.Publisher))
	}
	for _, invariant := range t.baseline {
		scopes = append(scopes, t.judged(invariant, receipt.Baseline))
	}
	return scopes
}

// judged applies an invariant's rule, once: looking for more runs to make asks too.
func (t *Evaluation) judged(invariant declaration.Invariant, origin receipt.Origin) *scope {
	if s := t.ruled[invariant.ID]; s != nil && s.origin == origin && reflect.DeepEqual(s.Invariant, invariant) {
		return s
	}
	rule, known := rules[invariant.Type]
	s := t.scope(invariant, origin, rule.toolsOnly)
	s.ruling = notCovered("this version of SayDo has no rule for the type", "")
	if known {
		s.ruling = rule.judge(s)
	}
	t.ruled[invariant.ID] = s
	return s
}

func lostEvidence(runs []*evidence.Index) (gaps []evidence.Gap) {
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
