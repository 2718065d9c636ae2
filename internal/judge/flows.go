package judge

import (
	"cmp"

	"saydo/internal/judge/attribution"
	"saydo/internal/judge/dataflow"
)

func causeOf(flow dataflow.Flow) attribution.Cause {
	return attribution.Cause{Owner: flow.Owner}
}

// coversSender reports whether the invariant covers anyone who may have sent a flow.
func (s *scope) coversSender(flow dataflow.Flow) bool {
	return s.covers(flow.Tool) || s.coversAny(flow.Owner.Suspects)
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
