package judge

import (
	"fmt"
	"slices"

	"saydo/internal/attribute"
	"saydo/internal/dataflow"
	"saydo/internal/evidence"
	"saydo/receipt"
)

// dataAllowlist holds if input goes only to the listed hosts. With none listed
// it is no-data-egress.
func dataAllowlist(s *scope) ruling {
	for _, flow := range s.flows() {
		allowed := listed(s.Params.Hosts, flow.Host) || s.Params.ArgumentHosts && flow.NamedByCaller
		if allowed || flow.Phase == string(evidence.Installing) {
			continue
		}
		switch flow.Relation {
		case receipt.InputDependent:
			s.charge(rulingOf(flow), sent(flow))
		case receipt.Unexamined:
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

func rulingOf(flow dataflow.Flow) attribute.Ruling {
	return attribute.Ruling{Owner: evidence.Owner{Tool: flow.Tool, Phase: evidence.Phase(flow.Phase), Suspects: flow.Suspects}}
}

// doubtFlow keeps traffic that could not be explained from passing.
func (s *scope) doubtFlow(flow dataflow.Flow) {
	if !s.covers(flow.Tool) && !slices.ContainsFunc(flow.Suspects, s.covers) {
		return
	}
	if !s.whole && len(flow.Suspects) > 0 {
		s.disputed = append(s.disputed, rulingOf(flow))
	}
	who := flow.Tool
	if who == "" {
		who = "(" + flow.Phase + ")"
	}
	s.doubt("%s → %s is unexamined: %s", who, flow.Host, flow.Why)
}

func sent(flow dataflow.Flow) string {
	if len(flow.Inputs) == 0 {
		return fmt.Sprintf("sent %s data that follows its input", flow.Host)
	}
	first := flow.Inputs[0]
	what := fmt.Sprintf("sent its %s to %s (%s)", first.Input, flow.Host, first.Encoding)
	if more := len(flow.Inputs) - 1; more > 0 {
		what += fmt.Sprintf(" and %d more of its inputs", more)
	}
	return what
}

// has reports whether a run with that role got as far as its calls.
func (t *Trial) has(role evidence.Role) bool {
	return slices.ContainsFunc(t.runs, func(run *evidence.Run) bool { return run.Role == role && run.StartFailure == "" })
}
