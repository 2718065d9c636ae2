package verify

import (
	"slices"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/problem"
)

// checkLive refuses a live host unless both the user and the publisher name it.
func (r Request) checkLive() error {
	for host := range r.Resolve {
		if !r.isLive(host) {
			return problem.Inputf("--resolve maps %s, which is not a live host", host).WithHint("add --live %s", host)
		}
	}
	if len(r.Live) == 0 {
		return nil
	}
	if r.Declaration == nil || len(r.Declaration.Examples) == 0 {
		return problem.Inputf("--live makes only the example calls of a declaration, and there are none").
			WithHint("draft one with `saydo declare`, edit its examples, and give it with --declaration")
	}
	for _, host := range r.Live {
		if !declaration.ValidHost(host) {
			return problem.Inputf("--live %q is not a host name", host).
				WithHint("give the name alone, with no scheme, port or path")
		}
		if !allows(r.Declaration.Invariants, host) {
			return problem.Inputf("the declaration does not allow %s", host).
				WithHint("list it in a network-allowlist invariant, or leave it sealed")
		}
	}
	return nil
}

func (r Request) isLive(host string) bool { return matchesAny(r.Live, host) }

// allows reports whether an allowlist names a host, and nothing bars the whole process from it.
func allows(invariants []declaration.Invariant, host string) bool {
	named := false
	for _, i := range invariants {
		listed := matchesAny(i.Params.Hosts, host)
		if i.WholeProcess() && (i.Type == declaration.NoNetwork || i.Type == declaration.NetworkAllowlist && !listed) {
			return false
		}
		named = named || listed && (i.Type == declaration.NetworkAllowlist || i.Type == declaration.DataAllowlist)
	}
	return named
}

func matchesAny(patterns []string, host string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return declaration.MatchHost(pattern, host) })
}

// live returns the one run that reaches real hosts. It makes no call that the
// publisher did not write.
func (v *Verification) live() []experiment {
	r := v.request
	if len(r.Live) == 0 || v.count(evidence.Live) > 0 {
		return nil
	}
	e := experiment{role: evidence.Live, plan: v.Plan.Subset(nil), setup: v.setup, label: func(run *evidence.Run) {
		for i := range run.Calls {
			run.Calls[i].Purpose = evidence.Declared
		}
	}}
	e.plan.Examples = r.Declaration.Examples
	e.setup.Network.Live, e.setup.Network.Resolve = r.isLive, r.Resolve
	return []experiment{e}
}
