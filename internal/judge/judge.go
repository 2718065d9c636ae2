// Package judge turns a contract and evidence into verdicts. It is a pure
// function of plain data; spec/invariants.md gives each rule in words.
package judge

import (
	"iter"
	"maps"
	"reflect"
	"slices"
	"sync"

	"saydo/declaration"
	"saydo/internal/attribute"
	"saydo/internal/coverage"
	"saydo/internal/dataflow"
	"saydo/internal/evidence"
	"saydo/receipt"
)

// A Contract is what a server is held to.
type Contract struct {
	Invariants []declaration.Invariant
	// Bound is nil for an inferred contract, which binds nothing.
	Bound []declaration.BoundTool
}

// Inferred reports whether the contract is not a publisher's.
func (c Contract) Inferred() bool { return c.Bound == nil }

// rules holds the rule for each type of invariant.
var rules = map[declaration.Type]func(*scope) ruling{
	declaration.NoNetwork:         noNetwork,
	declaration.NetworkAllowlist:  networkAllowlist,
	declaration.NoWrite:           noWrite,
	declaration.WriteScope:        writeScope,
	declaration.ReadScope:         readScope,
	declaration.NoSubprocess:      noSubprocess,
	declaration.SubprocessScope:   subprocessScope,
	declaration.NoDataEgress:      dataAllowlist,
	declaration.DataAllowlist:     dataAllowlist,
	declaration.SecretScope:       secretScope,
	declaration.Deterministic:     deterministic,
	declaration.ErrorAsValue:      errorAsValue,
	declaration.RefusalTool:       refusalTool,
	declaration.OutputHygiene:     outputHygiene,
	declaration.Property:          property,
	declaration.ReadOnly:          readOnly,
	declaration.NonDestructive:    nonDestructive,
	declaration.NoCredentialLeak:  noCredentialLeak,
	declaration.StableDefinitions: stableDefinitions,
	declaration.OutputSchema:      outputSchema,
}

// A Trial is the evidence of one verification, ready to be judged.
type Trial struct {
	contract Contract
	primary  *evidence.Run
	// all holds every run that counts, the primary first; runs is all but the install.
	all, runs []*evidence.Run

	tools    []evidence.Tool
	coverage map[string]coverage.Tool
	mismatch declaration.Mismatch
	court    *attribute.Court
	effects  []attribute.Effect
	// certain indexes the effects by the only tool that can have caused them; late holds the rest.
	certain map[string][]int
	late    []int
	gaps    []evidence.Gap
	files   map[*evidence.Run]*fileHistory
	flows   func() []dataflow.Flow
	ruled   map[string]*scope
}

// NewTrial prepares the runs for judging. The first is the primary.
func NewTrial(contract Contract, runs []*evidence.Run) *Trial {
	if contract.Inferred() && contract.Invariants == nil {
		contract = Infer(runs[0].Served())
	}
	t := &Trial{contract: contract, primary: runs[0], files: map[*evidence.Run]*fileHistory{}, ruled: map[string]*scope{}}
	for _, run := range runs {
		// A guess at a command line that led to no call says nothing about the server.
		if run.Role == evidence.Guess {
			continue
		}
		t.all = append(t.all, run)
		if run.Role != evidence.Install {
			t.runs = append(t.runs, run)
			t.effects = append(t.effects, attribute.Effects(run)...)
		}
	}
	t.indexEffects()
	t.gaps = lostEvidence(t.runs)
	var descriptions []string
	for _, invariant := range contract.Invariants {
		if invariant.Type == declaration.RefusalTool {
			descriptions = append(descriptions, invariant.Params.Tool)
		}
	}
	t.tools = t.primary.Served()
	t.coverage = coverage.Excepting(descriptions, t.exercised()...)
	t.mismatch = t.compareBinding()
	t.court = attribute.NewCourt(t.all)
	t.flows = sync.OnceValue(func() []dataflow.Flow { return dataflow.Flows(t.all, t.court.OwnerOfExchange) })
	return t
}

func (t *Trial) indexEffects() {
	t.certain = map[string][]int{}
	for i, e := range t.effects {
		window := e.Run.Windows[e.Window]
		if call, during := e.Call(); during && !window.Restless {
			t.certain[call.Tool] = append(t.certain[call.Tool], i)
		} else if window.Phase != evidence.Starting {
			t.late = append(t.late, i)
		}
	}
}

// exercised returns the runs in which a tool's acting counts. A search's tries
// do not: they were not watched to their end.
func (t *Trial) exercised() []*evidence.Run {
	return slices.DeleteFunc(slices.Clone(t.runs), func(run *evidence.Run) bool {
		return !slices.Contains([]evidence.Role{evidence.Primary, evidence.Live}, run.Role) && !isProperty(run)
	})
}

func isProperty(run *evidence.Run) bool {
	return run.Role == evidence.Probe && len(run.Calls) > 0 && run.Calls[0].Invariant != ""
}

// Coverage returns how far each served tool was exercised.
func (t *Trial) Coverage() map[string]coverage.Tool { return t.coverage }

// Flows returns the traffic, by tool and host.
func (t *Trial) Flows() []dataflow.Flow { return t.flows() }

// Effects yields all that the server did in any run, with who caused it.
func (t *Trial) Effects() iter.Seq2[attribute.Effect, evidence.Owner] {
	return func(yield func(attribute.Effect, evidence.Owner) bool) {
		for _, e := range t.effects {
			if !yield(e, t.court.Rule(e).Owner) {
				return
			}
		}
	}
}

// Verdict judges one invariant. Beside the verdict, which is for publishing, it
// returns excerpts of what the server sent, which are not.
func (t *Trial) Verdict(invariant declaration.Invariant) (verdict receipt.Verdict, excerpts []string) {
	r := t.rule(invariant).ruling
	return receipt.Verdict{
		Invariant: invariant.ID,
		Type:      invariant.Type,
		AppliesTo: invariant.AppliesTo,
		Result:    r.result,
		Evidence:  r.evidence,
		Tools:     append([]string{}, r.blamed...),
		Advice:    r.advice,
	}, r.excerpts
}

// rule applies an invariant's rule, once: looking for more runs to make asks too.
func (t *Trial) rule(invariant declaration.Invariant) *scope {
	if s := t.ruled[invariant.ID]; s != nil && reflect.DeepEqual(s.Invariant, invariant) {
		return s
	}
	s := t.scope(invariant)
	s.ruling = notCovered("this version of SayDo has no rule for the type", "")
	if rule, ok := rules[invariant.Type]; ok {
		s.ruling = rule(s)
	}
	t.ruled[invariant.ID] = s
	return s
}

func lostEvidence(runs []*evidence.Run) (gaps []evidence.Gap) {
	for _, run := range runs {
		// A probe may crash the server on purpose, and a search may abandon it.
		if run.Role == evidence.Search || run.Role == evidence.Probe {
			continue
		}
		for _, gap := range run.Gaps {
			if !slices.Contains(gaps, gap) {
				gaps = append(gaps, gap)
			}
		}
	}
	return gaps
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
