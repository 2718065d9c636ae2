package client

import (
	"cmp"
	"encoding/json"
	"fmt"
)

// An RPCError is a JSON-RPC error from the server.
type RPCError struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`

	// rejectedByHTTP marks an HTTP status that refuses a request before any tool sees it, such as 413.
	rejectedByHTTP bool
}

func (e *RPCError) Error() string { return fmt.Sprintf("error %d: %s", e.Code, e.Message) }

// JSON-RPC error codes.
const (
	codeParseError         = -32700
	codeInvalidRequest     = -32600
	CodeMethodNotFound     = -32601
	codeUnsupportedVersion = -32022
)

type message struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *RPCError       `json:"error,omitempty"`

	// call holds the parameters, if the message calls a surface.
	call *invocation
}

// parseMessage goes by exact names, so that a server cannot show us a "RESULT"
// in place of the "result" that other clients read.
func parseMessage(data []byte) message {
	all := members(data)
	m := message{
		JSONRPC: text(all["jsonrpc"]),
		ID:      present(all["id"]),
		Method:  text(all["method"]),
		Params:  all["params"],
		Result:  all["result"],
	}
	if failure := present(all["error"]); failure != nil {
		parts := members(failure)
		m.Error = &RPCError{Message: cmp.Or(text(parts["message"]), text(failure)), Data: parts["data"]}
		_ = json.Unmarshal(parts["code"], &m.Error.Code) // A malformed error is still an answer.
	}
	return m
}

func (m message) encode() []byte {
	m.JSONRPC = "2.0"
	return encode(m)
}
