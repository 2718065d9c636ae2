package judge

import (
	"strconv"

	"saydo/internal/evidence"
)

// JSON-RPC errors that are no fault of a tool's.
const (
	invalidParams = -32602
	// These turn our client away, whatever the arguments.
	signInRequired    = -32042
	methodNotFound    = -32601
	missingCapability = -32021
)

// errorAsValue holds if every call, awkward ones included, ends in an answer.
func errorAsValue(s *scope) ruling {
	provoked := map[string]bool{}
	for run, i := range s.calls {
		call := run.Calls[i]
		var o offence
		switch answer := call.Answer; {
		case answer.Status == evidence.Died:
			o = offence{deed: crashed}
		case answer.Status == evidence.TimedOut && answer.Stalled:
			o = offence{deed: hung}
		case answer.Status == evidence.TimedOut:
			o = offence{deed: unanswered, excuse: "but it may have if SayDo had waited longer"}
		case answer.Status == evidence.Unreadable:
			s.doubt("an answer of %s could not be read", call.Tool)
		case answer.Code == methodNotFound || answer.Code == missingCapability || answer.Code == signInRequired:
		case answer.Status == evidence.RPCError && answer.Code != invalidParams:
			o = offence{deed: raised, detail: strconv.Itoa(answer.Code)}
		default:
			provoked[call.Tool] = provoked[call.Tool] || call.Purpose == evidence.Hostile
		}
		if o.exists() {
			s.blame(run, call.Tool, o)
			s.quote(call.Tool, call.Answer.Text()+" on "+string(call.Arguments))
		}
	}
	for _, tool := range sortedKeys(s.covered) {
		if !provoked[tool] {
			s.doubt("%s was given no awkward arguments", tool)
		}
	}
	return s.conclude("every call, awkward ones included, ended in a result or an error value", evidence.Results)
}
