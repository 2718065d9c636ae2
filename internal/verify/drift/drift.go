// Package drift compares a receipt with the one before it, and keeps the
// receipts to compare with. The rules are specified in spec/drift.md.
package drift

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/safetext"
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
	u := upgradeBetween(before, after)
	return receipt.GravestFirst(slices.Concat(
		surfaces(before, after, u), verdicts(before, after, u), destinations(before, after, u),
	))
}

// Serious reports whether any of the changes is serious, which is what --fail-on-drift asks.
func Serious(changes []receipt.Drift) bool {
	return slices.ContainsFunc(changes, func(d receipt.Drift) bool { return d.Severity == receipt.Serious })
}

// knowsHosts reports whether a host that c lacks is one that the server did not
// contact. 0.1.0 recorded hosts only for a no-data-egress invariant.
func knowsHosts(c receipt.Content) bool {
	egress := slices.ContainsFunc(c.Verdicts, func(v receipt.Verdict) bool {
		return v.Type == declaration.NoDataEgress
	})
	return !neverListed(c) && (egress || !c.Legacy)
}

func verdicts(before, after receipt.Content, u *upgrade) []receipt.Drift {
	was := group(before.Verdicts, func(v receipt.Verdict) string { return v.Invariant })
	var changes []receipt.Drift
	for _, now := range after.Verdicts {
		earlier := was[now.Invariant]
		// An id that now names another kind of promise is another invariant.
		if earlier == nil || earlier[0].Type != now.Type || earlier[0].Result == now.Result {
			continue
		}
		then := earlier[0].Result
		change := receipt.Drift{Kind: Behaviour, Subject: now.Invariant, Severity: receipt.Notable}
		change.Detail = fmt.Sprintf("was %s, is now %s", then, now.Result)
		switch {
		case then == receipt.Pass && now.Result == receipt.Fail:
			change.Severity = receipt.Serious
		case then == receipt.Fail && now.Result == receipt.Pass:
			change.Severity = receipt.Improvement
		}
		if now.Result != receipt.Pass && now.Evidence != "" {
			change.Detail += ": " + safetext.Clip(now.Evidence, 200)
		}
		changes = append(changes, u.causeOfVerdict(earlier[0], now).weigh(change)...)
	}
	return changes
}

func destinations(before, after receipt.Content, u *upgrade) []receipt.Drift {
	host := func(f receipt.Flow) string { return strings.TrimSuffix(strings.ToLower(f.Host), ".") }
	was, now, known := group(before.Flows, host), group(after.Flows, host), knowsHosts(before)
	var changes []receipt.Drift
	for _, name := range slices.Sorted(maps.Keys(now)) {
		earlier := was[name]
		if earlier == nil && u != nil {
			// The newer format masks more, so this may be the name of a host that seems to be gone.
			for _, other := range slices.Sorted(maps.Keys(was)) {
				if now[other] == nil && sameIfMasked(name, other) {
					earlier = append(earlier, was[other]...)
				}
			}
		}
		byCause := group(now[name], func(f receipt.Flow) cause { return u.causeOfFlow(f, earlier) })
		for _, cause := range []cause{theServer, either} {
			if change, ok := destination(name, earlier, byCause[cause], known); ok {
				changes = append(changes, cause.weigh(change)...)
				break
			}
		}
	}
	return changes
}

// destination compares the flows to one host. known says whether the earlier receipt shows every host.
func destination(host string, was, now []receipt.Flow, known bool) (change receipt.Drift, changed bool) {
	carries := func(f receipt.Flow) bool { return f.Relation == receipt.InputDependent }
	change = receipt.Drift{Kind: Destination, Subject: host, Severity: receipt.Serious}
	carrying := slices.IndexFunc(now, carries)
	switch {
	case now == nil:
		return change, false
	case was == nil && !known:
		flow := now[max(carrying, 0)]
		change.Severity = receipt.Notable
		change.Detail = fmt.Sprintf("%s traffic%s; the earlier receipt cannot show whether that is new",
			flow.Relation, from(flow))
	case carrying >= 0 && was == nil:
		change.Detail = "a new host, which receives input" + from(now[carrying])
	case carrying >= 0 && !slices.ContainsFunc(was, carries):
		change.Detail = fmt.Sprintf("was %s, and now receives input%s", was[0].Relation, from(now[carrying]))
	case was == nil:
		change.Severity = receipt.Notable
		change.Detail = fmt.Sprintf("a new host, with %s traffic%s", now[0].Relation, from(now[0]))
	default:
		return change, false
	}
	return change, true
}

func from(f receipt.Flow) string {
	if f.Tool == "" {
		return ""
	}
	return fmt.Sprintf(" from %q", f.Tool)
}

func group[T any, K comparable](items []T, key func(T) K) map[K][]T {
	groups := map[K][]T{}
	for _, item := range items {
		k := key(item)
		groups[k] = append(groups[k], item)
	}
	return groups
}
