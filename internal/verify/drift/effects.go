package drift

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"saydo/internal/safetext"
	"saydo/receipt"
)

// firstEphemeralPort starts the range from which Linux picks a port for a program that names none.
const firstEphemeralPort = 32768

// shells can do anything, so that one tool's use of one says nothing of another's.
var shells = []string{"sh", "ash", "bash", "dash", "zsh", "ksh", "csh", "tcsh", "fish", "pwsh", "busybox"}

// effects reports what the server does on the machine that it did not do before.
func (c *comparison) effects() []receipt.Drift {
	if neverListed(c.before) || c.before.Legacy {
		return nil
	}
	changes := slices.Concat(
		c.newTargets(receipt.Ran, receipt.Serious, "now starts this program", itself, sameProgram),
		c.newTargets(receipt.Listened, receipt.Serious, "now listens on this address", steadyAddress, c.sameListener),
	)
	if c.before.Format.Before(receipt.Format03) {
		return changes
	}
	changes = append(changes,
		c.newTargets(receipt.Connected, receipt.Notable, "now connects to this socket", safetext.Steady, nil)...)
	return append(changes, c.writes()...)
}

func itself(name string) string { return name }

// newTargets compares the targets of one kind of effect by their steady names. A new
// name is no change if one that is gone is alike, since it has taken that one's place.
func (c *comparison) newTargets(
	kind receipt.EffectKind, severity receipt.Severity, phrase string,
	steady func(string) string, alike func(gone, added string) bool,
) []receipt.Drift {
	factsOf := func(r receipt.Content) (facts []fact) {
		for _, e := range r.Effects {
			for _, target := range e.Targets {
				if e.Kind == kind {
					f := effectFact(e, steady(target), target, severity, phrase)
					if kind == receipt.Ran && slices.Contains(shells, target) {
						f.tie = toCall
					}
					if kind == receipt.Ran && installs(e.Phase) && r.Artifact.Built {
						// Every build starts its tools. What they send and change is compared as usual.
						f.change.Severity = receipt.Notable
					}
					facts = append(facts, f)
				}
			}
		}
		return facts
	}
	was, now := factsOf(c.before), factsOf(c.after)
	if alike == nil {
		return c.news(was, now)
	}
	earlier := group(was, func(f fact) string { return f.key })
	remaining := group(now, func(f fact) string { return f.change.Subject })
	gone := slices.DeleteFunc(slices.Clone(was), func(f fact) bool {
		return slices.ContainsFunc(remaining[f.change.Subject], func(g fact) bool { return g.key == f.key })
	})
	now = slices.DeleteFunc(now, func(f fact) bool {
		return earlier[f.key] == nil && slices.ContainsFunc(gone, func(g fact) bool {
			return installs(g.phase) == installs(f.phase) && alike(g.change.Subject, f.change.Subject)
		})
	})
	return c.news(was, now)
}

func installs(phase receipt.Phase) bool { return phase == receipt.Installing }

func effectFact(e receipt.Effect, key, subject string, severity receipt.Severity, phrase string) fact {
	if installs(e.Phase) {
		// That an install script starts a shell does not account for the server's doing so, nor the reverse.
		key = "install\n" + key
	}
	return fact{
		key: key, tool: e.Tool, phase: e.Phase,
		change: receipt.Drift{Kind: Effect, Subject: subject, Severity: severity, Detail: phrase},
	}
}

// sameProgram reports whether two names differ only as two versions of a program do, or two temporary files.
func sameProgram(a, b string) bool {
	const stem = 3
	if len(a) != len(b) || len(a) < stem+shortestRandom {
		return strings.TrimRight(a, "0123456789.") == strings.TrimRight(b, "0123456789.")
	}
	return safetext.Steady(a) == safetext.Steady(b) || strings.HasPrefix(a, "tmp") && strings.HasPrefix(b, "tmp")
}

// steadyAddress leaves out a port that the system may have picked.
func steadyAddress(address string) string {
	at, err := netip.ParseAddrPort(address)
	if err != nil || at.Port() != 0 && at.Port() < firstEphemeralPort {
		return address
	}
	return netip.AddrPortFrom(at.Addr(), 0).String()
}

// sameListener reports whether the same code listens on another port of one interface, as it does if it picks one.
func (c *comparison) sameListener(a, b string) bool {
	first, errA := netip.ParseAddrPort(a)
	second, errB := netip.ParseAddrPort(b)
	return c.sameCode && cmp.Or(errA, errB) == nil && first.Addr() == second.Addr()
}

// writes reports a new write outside the server's own files, and a first one of its own in the workspace.
func (c *comparison) writes() []receipt.Drift {
	unsaid := func(e receipt.Effect) bool { return e.Kind == receipt.Wrote && e.Outside == nil }
	if slices.ContainsFunc(c.before.Effects, unsaid) {
		return nil
	}
	if changes := c.news(outsideFacts(c.before), outsideFacts(c.after)); len(changes) > 0 {
		return changes
	}
	return c.news(placeFacts(c.before, true), placeFacts(c.after, false))
}

func outsideFacts(c receipt.Content) (facts []fact) {
	for _, e := range c.Effects {
		for _, name := range e.Outside {
			f := effectFact(e, safetext.Steady(name), name, receipt.Serious, "now changes this file, which is not its own")
			f.tie = toToolLoosely
			if standIn.FindString(name) == name {
				f.key, f.tie, f.change.Detail = "{}", toTool, "now changes what this argument names"
			}
			facts = append(facts, f)
		}
	}
	return facts
}

// places are the folders in which a user would notice files that a server has begun to leave.
var places = []string{receipt.Workspace, receipt.Home}

// placeFacts returns a fact for each of the places that the server wrote in. With perhaps,
// a list of targets that was cut short counts for every place.
func placeFacts(c receipt.Content, perhaps bool) (facts []fact) {
	for _, e := range c.Effects {
		for _, place := range places {
			within := slices.ContainsFunc(e.Targets, func(p string) bool { return strings.HasPrefix(p+"/", place+"/") })
			if e.Kind == receipt.Wrote && (within || perhaps && e.Count > len(e.Targets)) {
				facts = append(facts, effectFact(e, place, place, receipt.Notable, "now keeps files of its own here"))
			}
		}
	}
	return facts
}
