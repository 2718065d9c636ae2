package judge

import (
	"strings"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/judge/operation"
	"saydo/receipt"
)

// The rules for the two hints of a tool's annotations, read-only and non-destructive, share what is here.

// A hintOn is a type of hint, and the index of an effect.
type hintOn struct {
	hint   declaration.Type
	effect int
}

// forbidByHint is forbid for a rule that has no parameters, and so finds the same whichever tool it is about.
func (s *scope) forbidByHint(find func(evidence.Effect) offence) {
	claimed := memo(s.claimedIn)
	s.forbidAt(func(i int) offence {
		if !claimed(s.effects[i].Run) {
			return offence{}
		}
		o, known := s.hintOffences[hintOn{s.Type, i}]
		if !known {
			o = find(s.effects[i])
			s.hintOffences[hintOn{s.Type, i}] = o
		}
		if o.baselineOnly && s.origin == receipt.Publisher {
			return offence{}
		}
		return o
	})
}

// backendOffence returns the gravest of the operations in an effect. weigh says
// whether one certainly breaks the rule, or else may.
func (s *scope) backendOffence(e evidence.Effect, weigh func(operation.Operation) (breaks, mayBreak bool)) (o offence) {
	if e.Connection != nil {
		o = offence{kind: connected, place: e.Target(), excuse: "where nothing answers in the sandbox"}
		return o.forBaselineOnly()
	}
	if e.Exchange == nil {
		return offence{}
	}
	for _, op := range s.operations(e.Run)[e.Position] {
		breaks, mayBreak := weigh(op)
		if !breaks && !mayBreak || op.Excuse == operation.Token {
			continue
		}
		request := strings.TrimSpace(op.Verb + " " + op.Target)
		found := offence{kind: requested, thing: request, place: s.hostOf(e.Exchange)}
		switch {
		case op.Excuse != "":
			o = found.excused("which was " + string(op.Excuse))
		case !breaks:
			o = found.excused("whose effect is unknown")
		default:
			return found
		}
	}
	return o.forBaselineOnly()
}

// concludeHint ends a hint's rule. A publisher's promise is about the user's files: a
// request that certainly writes breaks it, but its pass says nothing of backends.
// Traffic that was lost may have held such a request, so it keeps either from passing.
func (s *scope) concludeHint(ofFiles, ofBackends string) conclusion {
	held := ofFiles
	if s.origin == receipt.Baseline {
		held += ", and " + ofBackends
	}
	return s.conclude(held)
}
