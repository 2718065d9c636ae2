package judge

import (
	"slices"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/judge/dataflow"
)

// Isolations returns the sets of tools to run alone next, so that a late effect
// which decides a verdict, or who is blamed for it, finds its owner. The empty
// set is a run with no calls. Nothing is left to learn when it returns none.
func (t *Evaluation) Isolations() [][]string {
	var wanted [][]string
	want := func(focus ...string) bool {
		if t.who.Tried(focus) {
			return false
		}
		if !slices.ContainsFunc(wanted, func(other []string) bool { return slices.Equal(other, focus) }) {
			wanted = append(wanted, focus)
		}
		return true
	}
	for _, s := range t.scopes() {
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

// NeedsConfirmation reports whether traffic with no marker in it seems to follow
// what the runs of a role changed: the input, or the credentials.
func (t *Evaluation) NeedsConfirmation(role evidence.Role) bool {
	if role == evidence.Varied {
		return dataflow.NeedsConfirmation(t.plainRuns(), t.who.OwnerOfExchange)
	}
	return dataflow.NeedsConfirmation(t.keysAsInput(role))
}

// NeedsRekeying reports whether the server had the chance to send a decoy in disguise.
func (t *Evaluation) NeedsRekeying() bool {
	return len(t.primary.Traffic) > 0 && len(t.decoysInReach()) > 0
}

// ToReissue returns the invented credentials that the server had the chance to send in disguise.
func (t *Evaluation) ToReissue() []evidence.Secret {
	return slices.DeleteFunc(slices.Clone(t.primary.Secrets), func(secret evidence.Secret) bool {
		return secret.Kind != evidence.Invented || secret.InFile() || !t.contactedStranger(secret)
	})
}
