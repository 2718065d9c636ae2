package mcpclient

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"

	"saydo/internal/limits"
)

// HTTP returns a client for a Streamable HTTP endpoint. Every connection is
// made by dial, whatever the server redirects to.
func HTTP(endpoint string, dial func(context.Context) (net.Conn, error), host Host) *Client {
	c := newClient(host)
	pool := &http.Transport{
		DialContext:        func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx) },
		DisableCompression: true,
	}
	context.AfterFunc(c.life, pool.CloseIdleConnections)
	c.transport = &streamable{client: c, endpoint: endpoint, http: &http.Client{Transport: pool}}
	return c
}

type streamable struct {
	client   *Client
	endpoint string
	http     *http.Client
	session  atomic.Pointer[string]
}

func (t *streamable) send(ctx context.Context, m message) {
	post := func() {
		err := t.exchange(ctx, http.MethodPost, m)
		if m.Method != "" && m.ID != nil && ctx.Err() == nil {
			t.client.settle(m.ID, outcome{err: err})
		}
	}
	if m.ID == nil {
		post() // A notification must arrive before the request that follows it.
	} else {
		go post()
	}
}

// opened opens the stream on which an older server sends what answers no
// request. A server need not offer one.
func (t *streamable) opened() {
	go func() { _ = t.exchange(t.client.life, http.MethodGet, message{}) }()
}

// exchange passes on all that the response holds. It returns the error for a
// request that this did not answer.
func (t *streamable) exchange(ctx context.Context, method string, m message) error {
	var body []byte
	if method == http.MethodPost {
		body = m.encode()
	}
	req, err := http.NewRequestWithContext(ctx, method, t.endpoint, bytes.NewReader(body))
	if err != nil {
		return err
	}
	t.setHeaders(req.Header, m)
	resp, err := t.http.Do(req)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrClosed, err)
	}
	defer resp.Body.Close()
	if id := resp.Header.Get("Mcp-Session-Id"); id != "" {
		t.session.Store(&id)
	}
	if strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream") {
		return t.readEvents(resp.Body)
	}
	data, err := io.ReadAll(io.LimitReader(resp.Body, limits.MessageBytes+1))
	if err != nil {
		return fmt.Errorf("%w: %w", ErrClosed, err)
	}
	if len(data) > limits.MessageBytes {
		t.client.dropped.Store(true)
		return ErrTooLarge
	}
	t.client.receive(bytes.TrimSpace(data))
	return &RPCError{Message: fmt.Sprintf("HTTP status %d: %.200s", resp.StatusCode, data)}
}

func (t *streamable) readEvents(body io.Reader) error {
	r := bufio.NewReader(body)
	var event []byte
	for {
		line, err := readLine(r)
		if errors.Is(err, ErrTooLarge) || len(event) > limits.MessageBytes {
			t.client.dropped.Store(true)
			return ErrTooLarge
		}
		line = bytes.TrimRight(line, "\r\n")
		if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			event = append(append(event, data...), '\n')
		} else if len(line) == 0 {
			t.client.receiveLine(bytes.TrimSpace(event))
			event = nil
		}
		if err != nil {
			return ErrClosed
		}
	}
}

func (t *streamable) setHeaders(h http.Header, m message) {
	h.Set("Content-Type", "application/json")
	h.Set("Accept", "application/json, text/event-stream")
	if id := t.session.Load(); id != nil {
		h.Set("Mcp-Session-Id", *id)
	}
	revision := t.client.currentRevision()
	if revision != "" {
		h.Set("Mcp-Protocol-Version", revision)
	}
	if revision != stateless || m.Method == "" {
		return
	}
	h.Set("Mcp-Method", m.Method)
	if m.call != nil {
		h.Set("Mcp-Name", headerValue(m.call.Name))
		var schema headerSchema
		_ = json.Unmarshal(m.call.schema, &schema) // What does not fit names no header.
		schema.mirror(h, m.call.Arguments)
	}
}

// headerSchema is the part of an input schema that asks for arguments to be
// repeated as headers.
type headerSchema struct {
	Header     string                  `json:"x-mcp-header"`
	Properties map[string]headerSchema `json:"properties"`
}

func (s headerSchema) mirror(h http.Header, value json.RawMessage) {
	if value == nil || string(value) == "null" {
		return
	}
	var members map[string]json.RawMessage
	if json.Unmarshal(value, &members) == nil {
		for name, property := range s.Properties {
			property.mirror(h, members[name])
		}
	} else if s.Header != "" {
		text := string(value)
		_ = json.Unmarshal(value, &text) // A number or a boolean stays as it is written.
		h.Set("Mcp-Param-"+s.Header, headerValue(text))
	}
}

func headerValue(s string) string {
	const prefix, suffix = "=?base64?", "?="
	unsafe := strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' })
	if unsafe || s != strings.TrimSpace(s) || strings.HasPrefix(s, prefix) && strings.HasSuffix(s, suffix) {
		return prefix + base64.StdEncoding.EncodeToString([]byte(s)) + suffix
	}
	return s
}
