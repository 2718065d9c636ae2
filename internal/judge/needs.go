package judge

import (
	"slices"

	"saydo/declaration"
	"saydo/internal/evidence"
)

// Isolations returns the sets of tools to run alone next, so that a late effect
// which decides a verdict, or who is blamed for it, finds its owner. The empty
// set is a run with no calls. Nothing is left to learn when it returns none.
func (t *Trial) Isolations() [][]string {
	var wanted [][]string
	want := func(focus ...string) bool {
		if t.court.Tried(focus) {
			return false
		}
		if !slices.ContainsFunc(wanted, func(other []string) bool { return slices.Equal(other, focus) }) {
			wanted = append(wanted, focus)
		}
		return true
	}
	for _, invariant := range t.contract.Invariants {
		s := t.rule(invariant)
		for _, r := range s.disputed {
			want()
			accused := r.Tool != "" && s.covers(r.Tool)
			// The likely answers come first, each in one run: that the call which was
			// running does it alone too, or that the covered tools together do not.
			if accused && want(r.Tool) || !accused && !s.whole && want(sortedKeys(s.covered)...) {
				continue
			}
			for _, suspect := range r.Suspects {
				if accused || s.covers(suspect) {
					want(suspect)
				}
			}
		}
	}
	return wanted
}

// NeedsCounterfactual reports whether the calls must be repeated with other
// input: the server sent something, or an invariant says that it would not.
func (c Contract) NeedsCounterfactual(primary *evidence.Run) bool {
	return len(primary.Traffic) > 0 || len(c.Of(declaration.NoDataEgress, declaration.DataAllowlist)) > 0
}

// NeedsRekeying reports whether the server had a decoy or an invented secret, and
// the chance to send it in disguise.
func (t *Trial) NeedsRekeying() bool {
	read, services := t.decoysRead()
	return len(t.contract.Of(declaration.NoCredentialLeak)) > 0 && len(read) > 0 && t.sentOutside(services) ||
		slices.ContainsFunc(t.contract.Of(declaration.SecretScope), t.mayHideSecret)
}

// Of returns the invariants of the given types.
func (c Contract) Of(types ...declaration.Type) []declaration.Invariant {
	return slices.DeleteFunc(slices.Clone(c.Invariants), func(i declaration.Invariant) bool { return !slices.Contains(types, i.Type) })
}
