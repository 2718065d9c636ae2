// Package drift compares a receipt with the one before it, and keeps the
// receipts to compare with. The rules are specified in spec/drift.md.
package drift

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/plain"
	"saydo/receipt"
)

// The kinds of drift.
const (
	Surface     = "surface-drift"
	Definition  = "definition-drift"
	Behaviour   = "behaviour-drift"
	Destination = "destination-drift"
)

// Between returns what changed from one run to a later one, gravest first.
func Between(before, after receipt.Content) []receipt.Drift {
	return receipt.GravestFirst(slices.Concat(tools(before, after), verdicts(before, after), destinations(before, after)))
}

// Serious reports whether any of the changes is serious, which is what --fail-on-drift asks.
func Serious(changes []receipt.Drift) bool {
	return slices.ContainsFunc(changes, func(d receipt.Drift) bool { return d.Severity == receipt.Serious })
}

func tools(before, after receipt.Content) []receipt.Drift {
	if neverListed(before) || neverListed(after) {
		return nil
	}
	surface, definition := receipt.Notable, receipt.Serious
	when := strings.TrimSpace("under the same version " + after.Subject.Version)
	if before.Subject.Version != after.Subject.Version {
		surface, definition = receipt.Expected, receipt.Notable
		when = fmt.Sprintf("between versions %s and %s", cmp.Or(before.Subject.Version, "(none)"), cmp.Or(after.Subject.Version, "(none)"))
	}
	name := func(t receipt.Tool) string { return t.Name }
	was, now := group(before.Tools, name), group(after.Tools, name)
	var changes []receipt.Drift
	for _, tool := range slices.Sorted(maps.Keys(now)) {
		if was[tool] == nil {
			changes = append(changes, receipt.Drift{Kind: Surface, Subject: tool, Severity: surface, Detail: "added " + when})
		} else if what := redefinition(was[tool], now[tool]); what != "" {
			changes = append(changes, receipt.Drift{Kind: Definition, Subject: tool, Severity: definition, Detail: "changed " + when + ": " + what})
		}
	}
	for _, tool := range slices.Sorted(maps.Keys(was)) {
		if now[tool] == nil {
			changes = append(changes, receipt.Drift{Kind: Surface, Subject: tool, Severity: surface, Detail: "removed " + when})
		}
	}
	return changes
}

// neverListed reports that the server did not get as far as listing its tools, which says nothing of them.
func neverListed(c receipt.Content) bool {
	died := slices.ContainsFunc(c.Findings, func(f receipt.Finding) bool { return f.Kind == receipt.ServerDied })
	return len(c.Tools) == 0 && (c.Run.Protocol == "" || died)
}

// knowsHosts reports whether a host that c lacks is one that the server did not
// contact. 0.1.0 recorded hosts only for a no-data-egress invariant.
func knowsHosts(c receipt.Content) bool {
	egress := slices.ContainsFunc(c.Verdicts, func(v receipt.Verdict) bool { return v.Type == declaration.NoDataEgress })
	return !neverListed(c) && (egress || !c.Legacy)
}

func verdicts(before, after receipt.Content) []receipt.Drift {
	was := group(before.Verdicts, func(v receipt.Verdict) string { return v.Invariant })
	var changes []receipt.Drift
	for _, now := range after.Verdicts {
		earlier := was[now.Invariant]
		// An id that now names another kind of promise is another invariant.
		if earlier == nil || earlier[0].Type != now.Type || earlier[0].Result == now.Result {
			continue
		}
		then := earlier[0].Result
		change := receipt.Drift{Kind: Behaviour, Subject: now.Invariant, Severity: receipt.Notable, Detail: fmt.Sprintf("was %s, is now %s", then, now.Result)}
		switch {
		case then == receipt.Pass && now.Result == receipt.Fail:
			change.Severity = receipt.Serious
		case then == receipt.Fail && now.Result == receipt.Pass:
			change.Severity = receipt.Improvement
		}
		if now.Result != receipt.Pass && now.Evidence != "" {
			change.Detail += ": " + plain.Clip(now.Evidence, 200)
		}
		changes = append(changes, change)
	}
	return changes
}

func destinations(before, after receipt.Content) []receipt.Drift {
	host := func(f receipt.Flow) string { return strings.TrimSuffix(strings.ToLower(f.Host), ".") }
	carries := func(f receipt.Flow) bool { return f.Relation == receipt.InputDependent }
	was, now, known := group(before.Flows, host), group(after.Flows, host), knowsHosts(before)
	var changes []receipt.Drift
	for _, name := range slices.Sorted(maps.Keys(now)) {
		change := receipt.Drift{Kind: Destination, Subject: name, Severity: receipt.Serious}
		carrying := slices.IndexFunc(now[name], carries)
		switch {
		case was[name] == nil && !known:
			flow := now[name][max(carrying, 0)]
			change.Severity = receipt.Notable
			change.Detail = fmt.Sprintf("%s traffic%s; the earlier receipt cannot show whether that is new", flow.Relation, from(flow))
		case carrying >= 0 && was[name] == nil:
			change.Detail = "a new host, which receives input" + from(now[name][carrying])
		case carrying >= 0 && !slices.ContainsFunc(was[name], carries):
			change.Detail = fmt.Sprintf("was %s, and now receives input%s", was[name][0].Relation, from(now[name][carrying]))
		case was[name] == nil:
			change.Severity, change.Detail = receipt.Notable, fmt.Sprintf("a new host, with %s traffic%s", now[name][0].Relation, from(now[name][0]))
		default:
			continue
		}
		changes = append(changes, change)
	}
	return changes
}

func from(f receipt.Flow) string {
	if f.Tool == "" {
		return ""
	}
	return fmt.Sprintf(" from %q", f.Tool)
}

func group[T any](items []T, key func(T) string) map[string][]T {
	groups := map[string][]T{}
	for _, item := range items {
		groups[key(item)] = append(groups[key(item)], item)
	}
	return groups
}
