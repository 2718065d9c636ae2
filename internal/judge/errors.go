package judge

import (
	"fmt"

	"saydo/internal/evidence"
)

// JSON-RPC errors that are no fault of a tool's.
const (
	invalidParams = -32602
	// These two turn our client away, whatever the arguments.
	methodNotFound    = -32601
	missingCapability = -32021
)

// errorAsValue holds if every call, awkward ones included, ends in an answer.
func errorAsValue(s *scope) ruling {
	provoked := map[string]bool{}
	for run, i := range s.calls {
		call := run.Calls[i]
		var what string
		switch answer := call.Answer; {
		case answer.Status == evidence.Died:
			what = "crashed the server"
		case answer.Status == evidence.TimedOut:
			what = "hung"
		case answer.Status == evidence.Unreadable:
			s.doubt("an answer of %s could not be read", call.Tool)
		case answer.Code == methodNotFound || answer.Code == missingCapability:
		case answer.Status == evidence.RPCError && answer.Code != invalidParams:
			what = fmt.Sprintf("raised JSON-RPC error %d", answer.Code)
		default:
			provoked[call.Tool] = provoked[call.Tool] || call.Purpose == evidence.Hostile
		}
		if what != "" {
			s.blame(call.Tool, what)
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
