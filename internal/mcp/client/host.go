package client

import (
	"encoding/json"
	"errors"

	"saydo/internal/evidence"
)

// A Host is the application behind the client. Its methods are called from the
// client's goroutines.
type Host interface {
	// Answer gives the result for a request from the server, or nil if it has none.
	Answer(method string, params json.RawMessage) json.RawMessage
	// Overhear is given all that the server says and the client does not return: each request
	// and notification, any answer that nothing waits for, and the rest of a handshake or a
	// list. It is also given every error that answers no call, and each distinct HTTP header.
	Overhear(message []byte)
	// Noise is given output that is not MCP.
	Noise(text []byte)
}

// overhearRest gives the host a result, less the members that the caller returns.
func (c *Client) overhearRest(result json.RawMessage, returned ...string) {
	if rest := members(result); rest != nil {
		for _, name := range returned {
			delete(rest, name)
		}
		if len(rest) == 0 {
			return
		}
		result = encode(rest)
	}
	c.host.Overhear(message{Result: result}.encode())
}

// overhearError gives the host an error, if it came from the server.
func (c *Client) overhearError(err error) {
	if rpc, ok := errors.AsType[*RPCError](err); ok {
		c.host.Overhear(message{Error: rpc}.encode())
	}
}

// overhearHandshake leaves out the instructions only if they are text, since no others are returned.
func (c *Client) overhearHandshake(result json.RawMessage) {
	if text(at(result, "instructions")) == "" {
		c.overhearRest(result)
	} else {
		c.overhearRest(result, "instructions")
	}
}

// OverhearInstructions gives a host the instructions of a handshake that is not otherwise kept.
func OverhearInstructions(host Host, server evidence.Server) {
	if server.Instructions != "" {
		host.Overhear(message{Result: encode(map[string]string{"instructions": server.Instructions})}.encode())
	}
}
