// Package client is an MCP client for testing servers. It speaks every
// revision from 2024-11-05 to 2026-07-28, keeps the bytes that the server sent,
// and carries on where an ordinary client would hang up.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"saydo/internal/evidence"
	"saydo/internal/limits"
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

var (
	// ErrClosed means that the server closed the connection.
	ErrClosed = errors.New("the server closed the connection")
	// ErrTooLarge means that a message was dropped for its size.
	ErrTooLarge = fmt.Errorf("a message was larger than %d MiB", limits.MessageBytes>>20)

	errSessionExpired = errors.New("the server ended the session")
	errStreamBroken   = errors.New("the server closed the stream without an answer")
)

// An RPCError is a JSON-RPC error from the server.
type RPCError struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`

	// turnedAway marks an HTTP status that refuses a request before any tool sees it, such as 413.
	turnedAway bool
}

func (e *RPCError) Error() string { return fmt.Sprintf("error %d: %s", e.Code, e.Message) }

// JSON-RPC error codes.
const (
	codeParseError         = -32700
	codeInvalidRequest     = -32600
	CodeMethodNotFound     = -32601
	CodeInvalidParams      = -32602
	codeUnsupportedVersion = -32022
)

type message struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *RPCError       `json:"error,omitempty"`

	// call is the use of a surface that the message makes, if it makes one.
	call *invocation
}

type outcome struct {
	result json.RawMessage
	err    error
}

// A transport delivers messages without blocking. What comes back goes to
// Client.receive, and a failure to Client.settle.
type transport interface {
	send(ctx context.Context, m message)
	// opened is called once a revision with a handshake has been agreed.
	opened()
	// leave ends the session, where there is one.
	leave(ctx context.Context)
}

// A Client is one connection to a server.
type Client struct {
	host      Host
	transport transport
	// life ends with the connection.
	life context.Context
	end  context.CancelFunc

	lastID, lastToken, answered, sessions atomic.Int64
	// pausing counts the requests that are waiting on the client's own clock.
	pausing atomic.Int64
	dropped atomic.Bool

	mu      sync.Mutex
	pending map[string]chan outcome
	// lastCall is the id of the latest use of a surface.
	lastCall json.RawMessage
	// changed holds the lists for which a notice has come.
	changed  map[evidence.Surface]bool
	revision string
	// offered holds the server's capabilities.
	offered json.RawMessage
}

func newClient(host Host) *Client {
	c := &Client{host: host, pending: map[string]chan outcome{}, changed: map[evidence.Surface]bool{}}
	c.life, c.end = context.WithCancel(context.Background())
	return c
}

// Close ends the client's own work. It does not stop the server.
func (c *Client) Close() { c.end() }

// Closed is closed when the connection has ended.
func (c *Client) Closed() <-chan struct{} { return c.life.Done() }

// Dropped reports whether any output was lost for its size.
func (c *Client) Dropped() bool { return c.dropped.Load() }

// Pausing reports whether the next move is the client's, which is waiting to
// resume a stream. A server that sleeps meanwhile has not stalled.
func (c *Client) Pausing() bool { return c.pausing.Load() > 0 }

func (c *Client) currentRevision() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.revision
}

func (c *Client) agree(revision string, offered json.RawMessage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.revision, c.offered = revision, offered
}

func (c *Client) nextID() json.RawMessage {
	return strconv.AppendInt(nil, c.lastID.Add(1), 10)
}

// request is [Client.roundTrip], repeated where the specification tells a client to.
func (c *Client) request(ctx context.Context, m message) (json.RawMessage, error) {
	for resends := 0; ; resends++ {
		result, err := c.roundTrip(ctx, m)
		switch {
		case resends == limits.Resends:
			return result, err
		case errors.Is(err, errSessionExpired):
			renewed, err := c.Initialize(ctx)
			if errors.Is(err, ErrClosed) {
				return nil, err
			} else if err != nil {
				return nil, fmt.Errorf("%w, and began no other", errSessionExpired)
			}
			OverhearInstructions(c.host, renewed)
		case errors.Is(err, errStreamBroken) && c.currentRevision() == stateless:
		default:
			return result, err
		}
	}
}

// roundTrip sends a request and waits for its answer. If ctx ends first, the
// error is its cause. No cancellation is sent: the caller then stops the server.
func (c *Client) roundTrip(ctx context.Context, m message) (json.RawMessage, error) {
	m.ID = c.nextID()
	done := make(chan outcome, 1)
	c.mu.Lock()
	c.pending[string(m.ID)] = done
	if m.call != nil {
		c.lastCall = m.ID
	}
	c.mu.Unlock()

	c.transport.send(ctx, m)
	select {
	case out := <-done:
		return out.result, out.err
	case <-c.life.Done():
		c.settle(m.ID, outcome{err: ErrClosed})
	case <-ctx.Done():
		c.settle(m.ID, outcome{err: context.Cause(ctx)})
	}
	out := <-done // The answer itself, if it won the race.
	return out.result, out.err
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

// overhearError gives the host an error, if the words are the server's.
func (c *Client) overhearError(err error) {
	if rpc, ok := errors.AsType[*RPCError](err); ok {
		c.host.Overhear(message{Error: rpc}.encode())
	}
}

// settle ends the wait for a request, and reports whether there was one.
func (c *Client) settle(id json.RawMessage, out outcome) bool {
	// Some servers hand a number back as a string, or with a fraction.
	key := strings.TrimSuffix(string(bytes.Trim(id, `"`)), ".0")
	c.mu.Lock()
	defer c.mu.Unlock()
	done, ok := c.pending[key]
	if ok {
		delete(c.pending, key)
		done <- out
	}
	return ok
}

// awaits reports whether a request has yet to be answered.
func (c *Client) awaits(id json.RawMessage) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.pending[string(id)] != nil
}

// addressee returns the id of the request that an error answers. A server that
// cannot read a request cannot name it, and only a call holds anything hard to read.
func (c *Client) addressee(m message) json.RawMessage {
	if m.ID != nil || m.Error.Code != codeParseError && m.Error.Code != codeInvalidRequest {
		return m.ID
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lastCall
}

func (c *Client) settleAll(out outcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, done := range c.pending {
		done <- out
	}
	clear(c.pending)
}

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
		if !c.settle(c.addressee(m), outcome{err: m.Error}) {
			c.host.Overhear(data)
		}
	case m.Result == nil:
		return false
	case !c.settle(m.ID, outcome{result: m.Result}):
		c.host.Overhear(data)
	}
	return true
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
	c.notice(m.Method)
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
	c.transport.send(c.life, reply)
}

func (m message) encode() []byte {
	m.JSONRPC = "2.0"
	return encode(m)
}
