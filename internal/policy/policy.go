// Package policy holds a receipt to the user's own rules. The format is specified in spec/policy.md.
//
// [Load] reads a policy, and [Policy.Decide] is a pure function of a receipt's content. To break a
// user's rule is not to lie, so a decision never changes a receipt or its outcome.
//
// A nil *Policy is none: it gives a nil *Decision, which refuses nothing.
package policy

import (
	"slices"

	"saydo/internal/registry/status"
	"saydo/receipt"
)

// A Policy is the user's rules.
type Policy struct {
	rules rules
	// exceptions for all of a server's versions stand before those for one, which outrank them.
	exceptions []exception
}

// A rule returns the evidence on which it refuses a run, or says what evidence it lacks.
type rule func(receipt.Content) []string

// rules are keyed by the name of their member.
type rules map[string]written

// A written is a rule, and the words that it was made from.
type written struct {
	words []string
	check rule
}

// A Decision is a policy's answer.
type Decision struct {
	Allowed bool `json:"allowed"`
	// Reasons is empty if it is allowed. Each names a rule and its evidence, and may hold a server's text.
	Reasons []string `json:"reasons"`
}

// Refuses reports whether there is a decision, and it is no.
func (d *Decision) Refuses() bool { return d != nil && !d.Allowed }

// Decide says whether the rules allow a run. The content must be that of a valid receipt.
func (p *Policy) Decide(c receipt.Content) *Decision {
	if p == nil {
		return nil
	}
	reasons := []string{}
	for _, m := range members {
		r, name := p.ruleFor(m.name, c)
		if r.check == nil {
			continue
		}
		for _, evidence := range r.check(c) {
			reasons = append(reasons, name+": "+evidence)
		}
	}
	claimed := slices.IndexFunc(p.exceptions, func(e exception) bool { return e.names(c) && !e.owns(c) })
	if len(reasons) > 0 && claimed >= 0 {
		reasons = append(reasons, "servers: the exception for "+p.exceptions[claimed].subject.String()+
			" does not apply, since the code that ran only claims that name")
	}
	return &Decision{Allowed: len(reasons) == 0, Reasons: reasons}
}

// ruleFor returns a member's rule for a server, and its name in a reason.
func (p *Policy) ruleFor(member string, c receipt.Content) (r written, name string) {
	r, name = p.rules[member], member
	for _, e := range p.exceptions {
		if replacement, has := e.rules[member]; has && e.names(c) && e.owns(c) {
			r, name = replacement, member+" (for "+e.subject.String()+")"
		}
	}
	return r, name
}

// DeniedHosts returns the patterns of the hosts that a server may have no contact with, for its permit.
func (p *Policy) DeniedHosts(c receipt.Content) []string {
	if p == nil {
		return nil
	}
	r, _ := p.ruleFor("denyHosts", c)
	return r.words
}

// Unchecked refuses a server of which there is no valid receipt, and says why there is none.
func (p *Policy) Unchecked(why string) *Decision {
	if p == nil {
		return nil
	}
	return &Decision{Reasons: []string{"not checked: " + why}}
}

// DecideRevoked refuses a server that is revoked, whatever its run showed.
func (p *Policy) DecideRevoked() *Decision { return p.Unchecked("it is revoked") }

// DecideStatus is [Policy.Decide] for the receipt behind a registry's answer, if that still counts.
func (p *Policy) DecideStatus(s status.Status) *Decision {
	switch {
	case s.Verdict == status.Revoked:
		return p.DecideRevoked()
	case s.Verdict == status.Expired:
		return p.Unchecked("its claim has expired")
	case s.Run == nil:
		return p.Unchecked("the registry gives no receipt for it")
	case !s.Vouched():
		return p.Unchecked("no key that you trust signed its receipt")
	}
	return p.Decide(*s.Content)
}
