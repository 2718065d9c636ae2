package declare

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/credential"
	"saydo/internal/evidence"
	"saydo/internal/input/naming"
	"saydo/internal/judge"
	"saydo/receipt"
)

// A habit is one kind of behaviour, and who showed it.
type habit struct {
	seen    bool
	tools   map[string]bool
	targets map[string]bool
	// named says that a target came from the caller; arguments names where, for paths.
	named     bool
	arguments map[string]bool
}

func newHabit() *habit {
	return &habit{tools: map[string]bool{}, targets: map[string]bool{}, arguments: map[string]bool{}}
}

func (h *habit) showedBy(owner evidence.Owner) {
	h.seen, h.tools[owner.Tool] = true, true
	for _, suspect := range owner.Suspects {
		h.tools[suspect] = true
	}
}

func sorted(set map[string]bool) []string {
	return append([]string{}, slices.Sorted(maps.Keys(set))...)
}

// propose returns the invariants that fit what was seen. It leaves out the baseline, which is judged anyway.
func (w *writer) propose() []declaration.Invariant {
	network, data := w.networkHabits()
	writes, reads, programs := w.localHabits()
	replied := w.replyMarkers()
	var proposed []declaration.Invariant
	// pair promises none of a behaviour where there was none, and otherwise a
	// bound on it, and none from the tools that showed none.
	pair := func(topic string, h *habit, none, bounded declaration.Type, params declaration.Params) {
		if !h.seen {
			proposed = append(proposed, invariant(topic+".none", none, w.scope))
			return
		}
		proposed = append(proposed, declaration.Invariant{ID: topic + ".scope", Type: bounded, AppliesTo: w.scope, Params: params})
		if rest := without(w.tools, sorted(h.tools)); len(rest) > 0 {
			proposed = append(proposed, invariant(topic+".none", none, rest))
		}
	}
	add := func(id string, kind declaration.Type, appliesTo []string) {
		if len(appliesTo) > 0 {
			proposed = append(proposed, invariant(id, kind, appliesTo))
		}
	}

	pair("network", network, declaration.NoNetwork, declaration.NetworkAllowlist,
		declaration.Params{Hosts: sorted(network.targets), ArgumentHosts: network.named})
	pair("data", data, declaration.NoDataEgress, declaration.DataAllowlist,
		declaration.Params{Hosts: sorted(data.targets), ArgumentHosts: data.named})
	pair("writes", writes, declaration.NoWrite, declaration.WriteScope,
		declaration.Params{Paths: trees(writes.targets, replied...), PathArgs: slices.Sorted(maps.Keys(writes.arguments))})
	pair("subprocess", programs, declaration.NoSubprocess, declaration.SubprocessScope,
		declaration.Params{Programs: sorted(programs.targets)})
	proposed = append(proposed, declaration.Invariant{ID: "reads.scope", Type: declaration.ReadScope, AppliesTo: w.scope,
		Params: declaration.Params{AlsoAllowed: trees(reads.targets, replied...), PathArgs: sorted(reads.arguments)}})
	proposed = append(proposed, w.secrets()...)

	add("answers.deterministic", declaration.Deterministic, w.those(func(t evidence.Tool) bool {
		// What a backend, a program or a store gives back is not the tool's to promise.
		return !network.tools[t.Name] && !programs.tools[t.Name] && !writes.seen && w.verification.Evaluation().Coverage()[t.Name].Completed
	}))
	add("errors.are-values", declaration.ErrorAsValue, w.scope)
	return proposed
}

func (w *writer) replyMarkers() (values []string) {
	for _, run := range w.verification.Runs {
		for _, marker := range run.Markers {
			if marker.Source == evidence.BackendReply {
				values = append(values, marker.Value)
			}
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func (w *writer) those(test func(evidence.Tool) bool) (names []string) {
	for _, tool := range w.verification.Runs[0].Served() {
		if test(tool) && slices.Contains(w.tools, tool.Name) {
			names = append(names, tool.Name)
		}
	}
	return names
}

// Tools that did not act still count here, so that the bounds hold once they are covered.
func (w *writer) networkHabits() (network, data *habit) {
	network, data = newHabit(), newHabit()
	for _, flow := range w.verification.Evaluation().Flows() {
		if flow.Phase == receipt.Installing {
			continue
		}
		if flow.Relation == receipt.Unexamined {
			w.decide("data.scope", fmt.Sprintf("could not tell whether input goes to %s: %s", flow.Host, flow.Why),
				"the draft allows it; take the host out if no input goes there")
		}
		habits := []*habit{network, data}
		if flow.Relation == receipt.InputIndependent {
			habits = habits[:1]
		}
		for _, h := range habits {
			h.showedBy(evidence.Owner{Tool: flow.Tool, Suspects: flow.Suspects})
			if h.named = h.named || flow.NamedByCaller; !flow.NamedByCaller && declaration.ValidHost(flow.Host) {
				h.targets[flow.Host] = true
			}
		}
	}
	for e, owner := range w.verification.Evaluation().Effects() {
		if e.Listener != nil && !evidence.IsLoopback(e.Listener.Address) {
			network.showedBy(owner)
		} else if e.Exchange != nil && judge.Resolver(e.Exchange) != "" {
			network.targets[judge.Resolver(e.Exchange)] = true
		}
	}
	return network, data
}

func (w *writer) localHabits() (writes, reads, programs *habit) {
	writes, reads, programs = newHabit(), newHabit(), newHabit()
	for e, owner := range w.verification.Evaluation().Effects() {
		switch {
		case e.Run.Role.Counts().Excuse != "":
		case e.Program != nil:
			programs.showedBy(owner)
			if !e.Program.Forked {
				programs.targets[e.Target()] = true
			}
		case e.File == nil:
		case e.File.Op.Changes():
			writes.showedBy(owner)
			writes.notePath(e, e.File.History.FinalName(e.File.Path))
			if e.File.Op == evidence.Rename {
				writes.notePath(e, e.File.History.FinalName(e.File.From))
			}
		case e.File.Origin != "":
			reads.notePath(e, e.File.Origin)
		}
	}
	return writes, reads, programs
}

// secrets bounds each credential to the hosts that it was seen going to.
func (w *writer) secrets() (proposed []declaration.Invariant) {
	for _, secret := range w.verification.Runs[0].Secrets {
		// A secret-scope names a variable here, and not an option or a file.
		if secret.Kind == evidence.Decoy || strings.ContainsAny(secret.Name[:1], "-/") || !credential.Named(secret.Name) {
			continue
		}
		// A host to which the baseline calls it a leak is not drafted as its own.
		hosts := slices.DeleteFunc(w.verification.Evaluation().OwnHosts(secret.Name), func(host string) bool {
			return !declaration.ValidHost(host)
		})
		id := "secret." + strings.ToLower(strings.Join(naming.Words(secret.Name), "-"))
		proposed = append(proposed, declaration.Invariant{ID: id[:min(len(id), 64)], Type: declaration.SecretScope, AppliesTo: w.scope,
			Params: declaration.Params{Env: secret.Name, Hosts: append([]string{}, hosts...)}})
	}
	return proposed
}

// notePath records a path as the argument that led to it, or else as itself.
func (h *habit) notePath(e evidence.Effect, p string) {
	if call, _ := e.Call(); call.Purpose == evidence.Hostile && p == evidence.Workspace {
		return // An empty path led here, in an argument that honest calls have shown to be one.
	}
	if name := argumentFor(e, p); name != "" {
		h.arguments[name] = true
	} else if e.File.Op != evidence.MakeDir {
		h.targets[p] = true
	} else {
		h.targets[p+"/"] = true
	}
}
