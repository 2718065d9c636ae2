package judge

import (
	"strconv"

	"saydo/declaration"
	"saydo/internal/evidence"
)

func init() {
	register(rule{
		kind:      declaration.ErrorAsValue,
		channels:  []evidence.Channel{evidence.Results},
		extraRuns: []ExtraRuns{AwkwardCalls},
		toolsOnly: true,
		check:     errorAsValue,
	})
}

// JSON-RPC errors that are no fault of a tool's.
const (
	invalidParams = -32602
	// These refuse the harness as a client, whatever the arguments.
	signInRequired    = -32042
	methodNotFound    = -32601
	missingCapability = -32021
)

// errorAsValue holds if every call, awkward ones included, ends in an answer.
func errorAsValue(s *scope) conclusion {
	gotAwkward := map[string]bool{}
	for run, i := range s.calls {
		call := run.Calls[i]
		var o offence
		answer := call.Answer
		switch {
		case answer.Status == evidence.Died:
			o = offence{kind: crashed}
		case answer.Status == evidence.TimedOut && answer.Stalled:
			o = offence{kind: hung}
		case answer.Status == evidence.TimedOut:
			o = offence{kind: unanswered, excuse: "but it may have if SayDo had waited longer"}
		case answer.Status == evidence.Unreadable:
			s.doubt("an answer of %s could not be read", call.Tool)
		case answer.Code == methodNotFound || answer.Code == missingCapability || answer.Code == signInRequired:
		case answer.Status == evidence.RPCError && answer.Code != invalidParams:
			o = offence{kind: raised, detail: strconv.Itoa(answer.Code)}
		default:
			gotAwkward[call.Tool] = gotAwkward[call.Tool] || call.Purpose == evidence.Hostile
		}
		if o.exists() {
			s.blame(run, call.Tool, o)
			s.quote(call.Tool, call.Answer.Text()+" on "+string(call.Arguments))
		}
	}
	for _, tool := range sortedKeys(s.covered) {
		if !gotAwkward[tool] {
			s.doubt("%s was given no awkward arguments", tool)
		}
	}
	return s.conclude("every call, awkward ones included, ended in a result or an error value")
}
