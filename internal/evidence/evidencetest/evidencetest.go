// Package evidencetest writes evidence as a script, for tests of the packages that weigh it.
package evidencetest

import (
	"encoding/json"
	"fmt"
	"strconv"

	"saydo/internal/evidence"
)

// Two markers, different in content and length.
const (
	MarkerA = "kqzvwplmxrtb"
	MarkerB = "hjdfnsgycuoeaiw"
)

// A Run is a run being written. Each effect goes into the newest window.
type Run struct {
	*evidence.Run
	pending bool
}

// New starts a primary run of a server whose tools each take a "text" argument.
func New(tools ...string) *Run {
	listing := evidence.Listing{First: true}
	for _, name := range tools {
		const schema = `{"type":"object","properties":{"text":{"type":"string"}}}`
		listing.Tools = append(listing.Tools, evidence.Tool{
			Name: name, InputSchema: json.RawMessage(schema),
			Raw: fmt.Appendf(nil, `{"name":%q,"description":"","inputSchema":%s}`, name, schema),
		})
	}
	return &Run{Run: &evidence.Run{
		Role: evidence.Primary, Contained: true,
		Listings: []evidence.Listing{listing}, Windows: []evidence.Window{{Phase: evidence.Starting}},
	}}
}

// Alone makes it a solo run of some tools.
func (r *Run) Alone(focus ...string) *Run {
	r.Role, r.Focus = evidence.Solo, focus
	return r
}

// Call adds a call that succeeds with some text. Input as long as a marker is one.
func (r *Run) Call(tool, input, answer string) *Run {
	index := len(r.Calls)
	r.Windows = append(r.Windows, evidence.Window{Phase: evidence.Calling, Call: index, Restless: r.pending})
	r.Calls = append(r.Calls, evidence.Call{
		Tool: tool, Arguments: fmt.Appendf(nil, `{"text":%q}`, input), Purpose: evidence.Generated, Unsettled: r.pending,
		Answer: evidence.Answer{
			Status: evidence.OK, Blocks: []string{answer},
			Result: json.RawMessage(`{"content":[{"type":"text","text":` + strconv.Quote(answer) + `}]}`),
		},
	})
	if input == MarkerA || input == MarkerB {
		r.Markers = append(r.Markers, evidence.Marker{Value: input, Source: evidence.Argument, Call: index, Name: "/text"})
	}
	return r
}

// Timer says that the last call left a timer, which stays pending.
func (r *Run) Timer() *Run {
	r.pending = true
	if len(r.Calls) > 0 {
		r.Calls[len(r.Calls)-1].Unsettled = true
	}
	return r
}

// Idle begins the wait after the calls.
func (r *Run) Idle() *Run {
	r.Windows = append(r.Windows, evidence.Window{Phase: evidence.Idle, Restless: r.pending})
	return r
}

// File adds an operation on a path that did not exist before.
func (r *Run) File(op evidence.FileOp, path string) *Run {
	return r.Event(evidence.FileEvent{Op: op, Path: path})
}

// Event adds any operation on a file.
func (r *Run) Event(e evidence.FileEvent) *Run {
	e.Window = len(r.Windows) - 1
	r.Files = append(r.Files, e)
	return r
}

// Program adds a child process.
func (r *Run) Program(path string) *Run {
	r.Programs = append(r.Programs, evidence.ProgramEvent{Window: len(r.Windows) - 1, Path: path, Args: []string{path}})
	return r
}

// Request adds a POST.
func (r *Run) Request(host, body string) *Run {
	r.Traffic = append(r.Traffic, evidence.Exchange{
		Window: len(r.Windows) - 1, Protocol: evidence.HTTP, Host: host, Port: 443, Method: "POST", URL: "/v1", Body: []byte(body),
	})
	return r
}

// End lists the same tools again, and returns the evidence.
func (r *Run) End() *evidence.Run {
	r.Listings = append(r.Listings, evidence.Listing{Tools: r.Listings[0].Tools})
	return r.Run
}
