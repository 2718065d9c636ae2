package drift

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/receipt"
)

// knowsHosts reports whether a host that c lacks is one that the server did not
// contact. 0.1.0 recorded hosts only for a no-data-egress invariant.
func knowsHosts(c receipt.Content) bool {
	egress := slices.ContainsFunc(c.Verdicts, func(v receipt.Verdict) bool {
		return v.Type == declaration.NoDataEgress
	})
	return !neverListed(c) && (egress || !c.Legacy)
}

func hostOf(f receipt.Flow) string { return strings.TrimSuffix(strings.ToLower(f.Host), ".") }

// destinations reports the new hosts, and the input and credentials that a host did not get before.
func (c *comparison) destinations() (changes []receipt.Drift) {
	flows := slices.DeleteFunc(slices.Clone(c.after.Flows), func(f receipt.Flow) bool { return c.further[f.Tool] })
	was, now := group(c.before.Flows, hostOf), group(flows, hostOf)
	for _, name := range slices.Sorted(maps.Keys(now)) {
		earlier := was[name]
		if earlier == nil && c.upgrade != nil {
			// The newer format masks more, so this may be the name of a host that seems to be gone.
			for _, other := range slices.Sorted(maps.Keys(was)) {
				if now[other] == nil && sameIfMasked(name, other) {
					earlier = append(earlier, was[other]...)
				}
			}
		}
		ofHost := c.host(name, earlier, now[name])
		if !Serious(ofHost) {
			if cargo := c.cargo(name, earlier, now[name]); len(ofHost) == 0 || Serious(cargo) {
				ofHost = cargo
			}
		}
		changes = append(changes, ofHost...)
	}
	return changes
}

// host reports a host that is new, or that gets input for the first time.
func (c *comparison) host(name string, was, now []receipt.Flow) []receipt.Drift {
	byCause := group(now, func(f receipt.Flow) cause { return c.upgrade.causeOfFlow(f, was) })
	for _, cause := range []cause{theServer, either} {
		if change, ok := destination(name, was, byCause[cause], knowsHosts(c.before)); ok {
			if cause == theServer && c.upgrade == nil && c.madeDifferently() {
				cause = theHarness
			}
			return cause.weigh(change)
		}
	}
	return nil
}

// cargo reports a credential or a kind of input that is new to a host.
func (c *comparison) cargo(host string, was, now []receipt.Flow) (changes []receipt.Drift) {
	if neverListed(c.before) || c.before.Legacy {
		return nil
	}
	news := c.news(c.cargoFacts(host, was), c.cargoFacts(host, now))
	if c.upgrade == nil {
		return news
	}
	// The newer format plants more credentials, and finds more input.
	for _, change := range news {
		if change.Severity == receipt.Serious || c.sameCode {
			changes = append(changes, c.upgrade.likelyCause().weigh(change)...)
		} else {
			changes = append(changes, change)
		}
	}
	return changes
}

// sourcePhrases words the sources of input that are the user's, and so leaves out a backend's reply.
var sourcePhrases = map[receipt.InputSource]string{
	receipt.FromArgument:     "its arguments",
	receipt.FromArguments:    "its arguments",
	receipt.FromFile:         "the content of files",
	receipt.FromClientAnswer: "the client's answers",
}

func (c *comparison) cargoFacts(host string, flows []receipt.Flow) (facts []fact) {
	for _, flow := range flows {
		add := func(what string, tie tie) {
			facts = append(facts, fact{
				key: what, tool: flow.Tool, phase: flow.Phase, tie: tie,
				change: receipt.Drift{
					Kind: Destination, Subject: host, Severity: receipt.Serious, Detail: receipt.NowSends + what,
				},
			})
		}
		for _, name := range flow.Credentials {
			add("the credential "+name, toServer)
		}
		inputTie := tieOf(flow)
		if inputTie == toTool && c.onlyAside(flow) {
			inputTie = toServer
		}
		for _, in := range flow.Inputs {
			if phrase, ok := sourcePhrases[in.Source]; ok {
				add(phrase, inputTie)
			}
		}
		if flow.Relation == receipt.InputDependent && len(flow.Inputs) == 0 {
			add(sourcePhrases[receipt.FromArguments], toServer)
		}
	}
	return facts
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
