// Package stdio is the transport of SayDo's own MCP servers. Pass [Transport] to the SDK's Server.Run.
package stdio

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"saydo/internal/limits"
)

// Transport is [mcp.StdioTransport], but shuts down differently in two cases. When input
// ends, it waits a moment for calls in progress; the SDK drops their answers, so requests
// piped in would get none. When the server's context ends, it cancels those calls; the
// SDK waits for them, however long they take.
type Transport struct{}

// Connect implements [mcp.Transport].
func (Transport) Connect(ctx context.Context) (mcp.Connection, error) {
	inner, err := (&mcp.StdioTransport{}).Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &connection{Connection: inner, server: ctx, answered: make(chan struct{}, 1)}, nil
}

type connection struct {
	mcp.Connection
	server context.Context
	// due has the id of each call that awaits its answer.
	due      sync.Map
	answered chan struct{}
}

func (c *connection) Read(ctx context.Context) (jsonrpc.Message, error) {
	// The SDK cancels the calls in progress when a read fails.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.server, cancel)()
	message, err := c.Connection.Read(ctx)
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		c.due.Store(request.ID, nil)
	}
	if errors.Is(err, io.EOF) {
		c.drain(ctx)
	}
	return message, err
}

func (c *connection) Write(ctx context.Context, message jsonrpc.Message) error {
	err := c.Connection.Write(ctx, message)
	if response, ok := message.(*jsonrpc.Response); ok {
		c.due.Delete(response.ID)
		select {
		case c.answered <- struct{}{}:
		default:
		}
	}
	return err
}

func (c *connection) drain(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, limits.LastAnswers)
	defer cancel()
	for !c.idle() && ctx.Err() == nil {
		select {
		case <-c.answered:
		case <-ctx.Done():
		}
	}
}

func (c *connection) idle() bool {
	for range c.due.Range {
		return false
	}
	return true
}
