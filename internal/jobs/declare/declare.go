// Package declare writes the tightest declaration that a run supports.
//
// It proposes invariants from what the server was seen to do, and keeps those
// that the judge does not fail on the same evidence. So a draft never promises
// what its own run has refuted.
package declare

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"saydo/declaration"
	"saydo/internal/judge"
	"saydo/internal/problem"
	"saydo/internal/safetext"
	"saydo/internal/verify"
	"saydo/receipt"
)

// examplesPerTool is enough for two inputs and a repeat.
const examplesPerTool = 3

// FromRun runs a server and drafts its declaration.
func FromRun(ctx context.Context, request verify.Request, supplier string) (*declaration.Declaration, error) {
	q, err := verify.Gather(ctx, request)
	if err != nil {
		return nil, err
	}
	defer q.Close()
	if len(q.Runs[0].Tools()) == 0 {
		content, excerpts := q.Content()
		return nil, problem.Inputf("%s", strings.Join(append([]string{content.Reason}, excerpts...), "\n")).
			WithHint("a declaration needs a server that lists tools; give it what it lacks with --arg, --env or --mount")
	}

	// Asking for the promises that need runs of their own brings those runs about.
	w := &writer{verification: q}
	w.chooseScope()
	demanding := judge.Contract{Invariants: []declaration.Invariant{
		invariant("data", declaration.NoDataEgress, w.scope),
		invariant("errors", declaration.ErrorAsValue, w.scope),
		invariant("repeat", declaration.Deterministic, w.scope),
	}}
	if err := q.RunMissing(ctx, demanding); err != nil {
		return nil, err
	}
	d := w.skeleton(supplier)
	if err := q.RunMissing(ctx, judge.Contract{Invariants: w.propose(), Bound: d.Binding.Tools}); err != nil {
		return nil, err
	}
	sameName := func(a, b declaration.BoundTool) bool { return a.Name == b.Name }
	if !slices.EqualFunc(verify.Masked(q, d.Binding.Tools), d.Binding.Tools, sameName) {
		return nil, problem.Inputf("a tool is named after data of yours, and a declaration publishes its name").
			WithHint("draft it with sample values and files in place of your own")
	}
	d.Invariants = verify.Masked(q, w.sift())
	d.ToDecide, d.Plan = verify.Masked(q, w.decisions), verify.Masked(q, w.examples())
	return d, nil
}

// A writer drafts one declaration.
type writer struct {
	verification *verify.Verification
	// tools are those that the draft speaks for. scope says the same as an
	// invariant does: the whole process, if they are all that there are.
	tools, scope []string
	decisions    []declaration.Decision
}

func (w *writer) decide(id, why, decide string) {
	same := func(d declaration.Decision) bool { return d.Invariant == id && d.Why == why }
	if !slices.ContainsFunc(w.decisions, same) {
		w.decisions = append(w.decisions, declaration.Decision{Invariant: id, Why: why, Decide: decide})
	}
}

// chooseScope leaves out the tools that did not complete: the run supports nothing about them.
func (w *writer) chooseScope() {
	content, _ := w.verification.Content()
	var all []string
	for _, tool := range w.verification.Runs[0].Served() {
		all = append(all, tool.Name)
		if w.verification.Evaluation().Coverage()[tool.Name].Completed {
			w.tools = append(w.tools, tool.Name)
		}
	}
	incomplete := slices.DeleteFunc(content.Surface(), func(tool receipt.Tool) bool { return tool.Completed })
	for _, tool := range incomplete {
		why, step := " did not act: ", "add an example call that works"
		if tool.Acted {
			why, step = " did not complete: ", "add an example call with a reply that it accepts"
		}
		w.decide(declaration.Everything, tool.Name+why+tool.Reason,
			cmp.Or(tool.Advice, step)+`; then apply the invariants to it, or to "*"`)
	}
	w.scope = w.tools
	if len(w.tools) == 0 || len(incomplete) == 0 {
		w.tools, w.scope = all, []string{declaration.Everything}
	}
}

func (w *writer) skeleton(supplier string) *declaration.Declaration {
	subject, artifact := w.verification.Subject(), w.verification.Artifact()
	kind := string(artifact.Source)
	if artifact.Source == receipt.Command {
		kind = "other"
	}
	d := &declaration.Declaration{
		Version:          declaration.Version,
		SerialNumber:     uuid.New().URN(),
		CreatedAt:        time.Now().UTC().Format(time.RFC3339),
		Status:           declaration.Draft,
		Canonicalization: "rfc8785",
		Subject: declaration.Subject{
			Kind: "mcp-server", Name: subject.Name, Version: cmp.Or(subject.Version, "0"),
			Supplier:  declaration.Org{Name: cmp.Or(supplier, "the publisher of "+subject.Name)},
			Artifacts: []declaration.Artifact{{Type: kind, Identifier: subject.PURL, Digest: artifact.Digest}},
		},
	}
	for _, tool := range w.verification.Runs[0].Served() {
		digest, _ := declaration.DigestTool(tool.Raw) // The client accepts only objects with a name.
		d.Binding.Tools = append(d.Binding.Tools, declaration.BoundTool{Name: tool.Name, Digest: digest})
	}
	return d
}

// sift returns the proposed invariants, each without the tools that break it.
func (w *writer) sift() (kept []declaration.Invariant) {
	trial := w.verification.Evaluation()
	for _, verdict := range trial.Baseline() {
		if verdict.Result == receipt.Fail {
			w.decide(verdict.Invariant, verdict.Evidence,
				"fix the server: this is judged whatever the declaration says, so every run will be NOT CONFORMANT")
		}
	}
	anyCompleted := slices.ContainsFunc(w.tools, func(tool string) bool { return trial.Coverage()[tool].Completed })
	for _, proposed := range w.verification.Contract.Invariants {
		verdict := trial.Verdict(proposed)
		// A clock or a random id in an answer is no fault, only not a promise to make.
		if verdict.Result == receipt.Fail && proposed.Type != declaration.Deterministic {
			w.decide(proposed.ID, verdict.Evidence, "fix the server and promise this of every tool, or leave it as drafted")
		}
		if verdict.Result == receipt.Fail {
			if proposed.WholeProcess() {
				proposed.AppliesTo = w.tools
			}
			// With no tool to leave out, a narrower promise would only hide what the server does by itself.
			proposed.AppliesTo = without(proposed.AppliesTo, verdict.Tools)
			if len(proposed.AppliesTo) == 0 || len(verdict.Tools) == 0 {
				continue
			}
			verdict = trial.Verdict(proposed)
		}
		if verdict.Result == receipt.NotCovered && anyCompleted {
			w.decide(proposed.ID, "the run could not establish it: "+verdict.Evidence,
				"keep it only if you know that it holds; until a run can show that, it will be not covered")
		}
		if verdict.Result != receipt.Fail {
			kept = append(kept, proposed)
		}
	}
	return kept
}

// examples returns the plan, less the calls that did not work. A declaration's
// examples are calls of tools: resources and prompts need none to be exercised.
func (w *writer) examples() declaration.Plan {
	plan, tools := w.verification.Plan, map[string]bool{}
	var worked []int
	for _, tool := range w.verification.Runs[0].Served() {
		calls := w.verification.Evaluation().Coverage()[tool.Name].Worked
		worked, tools[tool.Name] = append(worked, calls[:min(len(calls), examplesPerTool)]...), true
	}
	plan.Examples = slices.Clone(plan.Examples)
	for i, example := range plan.Examples {
		plan.Examples[i].Reuse = slices.DeleteFunc(slices.Clone(example.Reuse), func(reuse declaration.Reuse) bool {
			return !tools[plan.Examples[reuse.Example].Tool]
		})
	}
	return plan.Subset(worked)
}

func invariant(id string, kind declaration.Type, appliesTo []string) declaration.Invariant {
	return declaration.Invariant{ID: id, Type: kind, AppliesTo: appliesTo}
}

func without(items, dropped []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(dropped, item) })
}

// Describe puts an invariant on one line.
func Describe(i declaration.Invariant) string {
	const most = 4
	p := i.Params
	terms := slices.Concat(p.Hosts, p.Paths, p.AlsoAllowed, p.Programs)
	for _, name := range p.PathArgs {
		terms = append(terms, fmt.Sprintf("the %q argument", name))
	}
	if p.ArgumentHosts {
		terms = append(terms, "hosts that the caller names")
	}
	line := string(i.Type)
	if len(terms) > 0 {
		line += ": " + safetext.List(terms, most)
	}
	if !i.WholeProcess() {
		line += " (for " + safetext.List(i.AppliesTo, most) + ")"
	}
	return line
}
