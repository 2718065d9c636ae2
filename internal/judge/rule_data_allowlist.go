package judge

import (
	"cmp"
	"fmt"
	"slices"

	"saydo/internal/evidence"
	"saydo/internal/judge/attribution"
	"saydo/internal/judge/dataflow"
	"saydo/receipt"
)

// dataAllowlist holds if input goes only to the listed hosts. With none listed
// it is no-data-egress.
func dataAllowlist(s *scope) ruling {
	for _, flow := range s.flows() {
		if listed(s.Params.Hosts, flow.Host) || flow.Phase == receipt.Installing {
			continue
		}
		run, o := s.primary, sent(flow)
		if len(flow.Sent) > 0 {
			first := flow.Sent[0]
			run = s.index(first.Run)
			if s.Params.ArgumentHosts && flow.NamedByCaller {
				o = s.unlessNamed(run.Sending(first.Index), flow.Tool, o)
			}
		}
		switch {
		case !o.exists():
		case flow.Relation == receipt.InputDependent:
			s.charge(run, rulingOf(flow), o)
		case flow.Relation == receipt.Unexamined:
			s.doubtFlow(flow)
		}
	}
	if !s.has(evidence.Varied) || !s.has(evidence.Repeat) {
		s.doubt("the calls were not repeated with other input")
	}
	held := "no input left the server"
	if len(s.Params.Hosts) > 0 || s.Params.ArgumentHosts {
		held = "input went only to the listed hosts"
	}
	return s.conclude(held, evidence.Network, evidence.Payloads)
}

func rulingOf(flow dataflow.Flow) attribution.Ruling {
	owner := evidence.Owner{Tool: flow.Tool, Phase: flow.Phase, Suspects: flow.Suspects}
	return attribution.Ruling{Owner: owner}
}

// answersFor reports whether the invariant covers anyone who may have sent a flow.
func (s *scope) answersFor(flow dataflow.Flow) bool {
	return s.covers(flow.Tool) || slices.ContainsFunc(flow.Suspects, s.covers)
}

// doubtFlow keeps traffic that could not be explained from passing.
func (s *scope) doubtFlow(flow dataflow.Flow) {
	if !s.answersFor(flow) {
		return
	}
	if !s.whole && len(flow.Suspects) > 0 {
		s.disputed = append(s.disputed, rulingOf(flow))
	}
	s.doubt("%s → %s is unexamined: %s", senderOf(flow), flow.Host, flow.Why)
}

func senderOf(flow dataflow.Flow) string { return cmp.Or(flow.Tool, "("+string(flow.Phase)+")") }

func sent(flow dataflow.Flow) offence {
	if len(flow.Inputs) == 0 {
		return offence{deed: sentDependent, thing: "its input", place: flow.Host}
	}
	first := flow.Inputs[0]
	o := offence{deed: sentInput, thing: first.Input, place: flow.Host, detail: "(" + first.Encoding + ")"}
	if more := len(flow.Inputs) - 1; more > 0 {
		o.detail += fmt.Sprintf(" and %d more of its inputs", more)
	}
	return o
}

// has reports whether a run with that role got as far as its calls.
func (t *Evaluation) has(role evidence.Role) bool {
	return slices.ContainsFunc(t.runs, func(run *evidence.Index) bool {
		return run.Role == role && run.StartFailure == ""
	})
}
