package client

import (
	"bytes"
	"encoding/json"

	"saydo/internal/limits"
)

// receive handles one JSON-RPC message or batch, and reports whether it was one.
func (c *Client) receive(data []byte) bool {
	if bytes.HasPrefix(data, []byte("[")) {
		return c.receiveBatch(data)
	}
	m := parseMessage(data)
	if m.JSONRPC == "" {
		return false
	}
	switch {
	case m.Method != "":
		c.host.Overhear(data)
		c.serve(m)
	case m.Error != nil:
		if !c.resolve(c.answeredID(m), outcome{err: m.Error}) {
			c.host.Overhear(data)
		}
	case m.Result == nil:
		return false
	case !c.resolve(m.ID, outcome{result: m.Result}):
		c.host.Overhear(data)
	}
	return true
}

// receiveBatch handles the arrays that revision 2025-03-26 allows.
func (c *Client) receiveBatch(data []byte) bool {
	var batch []json.RawMessage
	if json.Unmarshal(data, &batch) != nil {
		return false
	}
	for _, item := range batch {
		if !bytes.HasPrefix(item, []byte("{")) || !c.receive(item) {
			c.host.Noise(item)
		}
	}
	return true
}

func (c *Client) serve(m message) {
	c.recordListChange(m.Method)
	if m.ID == nil || c.answered.Add(1) > limits.ServerRequests {
		return
	}
	reply := message{ID: m.ID, Result: json.RawMessage("{}")}
	if m.Method != "ping" {
		reply.Result = c.host.Answer(m.Method, m.Params)
	}
	if reply.Result == nil {
		reply.Error = &RPCError{Code: CodeMethodNotFound, Message: "Method not found"}
	}
	c.transport.send(c.lifetime, reply)
}

// receiveLine finds the message in a line. A banner printed without a line end
// leaves one in the middle.
func (c *Client) receiveLine(line []byte) {
	if len(line) == 0 {
		return
	}
	if !bytes.Contains(line, []byte(`"jsonrpc"`)) {
		c.host.Noise(line)
		return
	}
	const tries = 8
	for start, try := 0, 0; try < tries; try++ {
		if c.receive(line[start:]) {
			if start > 0 {
				c.host.Noise(line[:start])
			}
			return
		}
		next := bytes.Index(line[start+1:], []byte(`{"`))
		if next < 0 {
			break
		}
		start += 1 + next
	}
	c.host.Noise(line)
}

// answeredID returns the id of the request that an error answers. A server that cannot
// parse a request does not know its id. Only a call's arguments can be hard to parse, so
// such an error is taken to answer the last call.
func (c *Client) answeredID(m message) json.RawMessage {
	if m.ID != nil || m.Error.Code != codeParseError && m.Error.Code != codeInvalidRequest {
		return m.ID
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lastCall
}
