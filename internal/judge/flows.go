package judge

import (
	"cmp"

	"saydo/internal/evidence"
	"saydo/internal/judge/attribution"
	"saydo/internal/judge/dataflow"
)

func causeOf(flow dataflow.Flow) attribution.Cause {
	owner := evidence.Owner{Tool: flow.Tool, Phase: flow.Phase, Suspects: flow.Suspects}
	return attribution.Cause{Owner: owner}
}

// coversSender reports whether the invariant covers anyone who may have sent a flow.
func (s *scope) coversSender(flow dataflow.Flow) bool {
	return s.covers(flow.Tool) || s.coversAny(flow.Suspects)
}

// doubtFlow keeps the invariant from passing over traffic that could not be explained.
func (s *scope) doubtFlow(flow dataflow.Flow) {
	if !s.coversSender(flow) {
		return
	}
	s.reports = append(s.reports, report{cause: causeOf(flow)})
	s.doubt("%s → %s is unexamined: %s", senderOf(flow), flow.Host, flow.Why)
}

func senderOf(flow dataflow.Flow) string { return cmp.Or(flow.Tool, "("+string(flow.Phase)+")") }
