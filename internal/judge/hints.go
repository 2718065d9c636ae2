package judge

import (
	"cmp"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/judge/dataflow"
	"saydo/internal/judge/operation"
	"saydo/internal/limits"
	"saydo/receipt"
)

// backendOffence returns the gravest of the operations in an effect. weigh says
// whether one certainly breaks the rule, or else may.
func (s *scope) backendOffence(e evidence.Effect, weigh func(operation.Operation) (breaks, mayBreak bool)) (o offence) {
	if e.Connection != nil {
		o = offence{deed: connected, place: e.Target(), excuse: "where nothing answers in the sandbox"}
		return o.beyondDeclarations()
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
		found := offence{deed: requested, thing: request, place: s.hostOf(e.Exchange)}
		switch {
		case op.Excuse != "":
			o = found.excused("which was " + string(op.Excuse))
		case !breaks:
			o = found.excused("whose effect is unknown")
		default:
			return found
		}
	}
	return o.beyondDeclarations()
}

// concludeHint ends a hint's rule. A publisher's promise is about the user's files: a
// request that certainly writes breaks it, but its pass says nothing of backends.
// Traffic that was lost may have held such a request, so it keeps either from passing.
func (s *scope) concludeHint(ofFiles, ofBackends string) ruling {
	held := ofFiles
	if s.origin == receipt.Baseline {
		held += ", and " + ofBackends
	}
	return s.conclude(held, evidence.Files, evidence.Network, evidence.Payloads)
}

// gravity orders operations for a reader.
var gravity = []receipt.OperationEffect{receipt.Deletes, receipt.Writes, receipt.UnknownEffect, receipt.Reads}

// operationsOf returns what a flow asked of its host, gravest first. Requests
// that differ only in their fields are one operation, with all of those fields.
func (t *Evaluation) operationsOf(flow dataflow.Flow) []receipt.Operation {
	type name struct {
		verb, target string
		effect       receipt.OperationEffect
	}
	fields := map[name][]string{}
	for _, sent := range flow.Sent {
		for _, op := range t.operations(t.index(sent.Run))[sent.Index] {
			key := name{op.Verb, op.Target, op.Effect}
			fields[key] = append(fields[key], op.Fields...)
		}
	}
	operations := []receipt.Operation{}
	for key, names := range fields {
		slices.Sort(names)
		names = slices.Compact(names)
		names = append([]string{}, names[:min(len(names), limits.OperationFields)]...)
		merged := receipt.Operation{Verb: key.verb, Target: key.target, Fields: names, Effect: key.effect}
		operations = append(operations, merged)
	}
	slices.SortFunc(operations, func(a, b receipt.Operation) int {
		byGravity := slices.Index(gravity, a.Effect) - slices.Index(gravity, b.Effect)
		return cmp.Or(byGravity, strings.Compare(a.Target, b.Target), strings.Compare(a.Verb, b.Verb))
	})
	return operations[:min(len(operations), limits.Operations)]
}
