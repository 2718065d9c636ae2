package judge

import (
	"saydo/declaration"
	"saydo/internal/evidence"
)

// A rule judges the invariants of one type. Each has a file of its own, rule_TYPE.go, which registers it.
type rule struct {
	// kind is the type, as spec/declaration.schema.json spells it.
	kind declaration.Type
	// channels are those in which an offence would show. A gap in one of them prevents a pass.
	channels []evidence.Channel
	// extraRuns are the runs that are made only because an invariant of this type is declared.
	extraRuns []ExtraRuns
	// toolsOnly says that the rule is about tools/call, so that "*" does not cover resources and prompts.
	toolsOnly bool
	// everyLaunch says that an offence fails the invariant even in a run whose
	// role would excuse it, such as one on a command line that SayDo guessed.
	everyLaunch bool
	// check reports the offences and doubts that it finds to the scope, and ends with [scope.conclude].
	check func(*scope) conclusion
}

// rules holds every rule, by its type. It does not change once the package is initialised.
var rules = map[declaration.Type]rule{}

func register(r rule) {
	if _, taken := rules[r.kind]; taken {
		panic("judge: two rules for " + r.kind)
	}
	rules[r.kind] = r
}

// ruleFor returns the rule of a type. Evidence that a later release saved may name one that this does not know.
func ruleFor(kind declaration.Type) rule {
	if r, known := rules[kind]; known {
		return r
	}
	return rule{kind: kind, check: func(*scope) conclusion {
		return notCovered("this version of SayDo has no rule for the type", "")
	}}
}
