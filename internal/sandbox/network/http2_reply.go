package network

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"saydo/internal/limits"
)

// answer sends the headers of a whole request's reply, and leaves its body to flush.
func (c *h2) answer(id uint32, r *h2Request) {
	reply := c.respond(r.head, r.entry)
	r.entry = nil
	if reply.liveBody != nil {
		c.sock.set(relaying)
		body, err := io.ReadAll(io.LimitReader(reply.liveBody, limits.ForwardBytes+1))
		_ = reply.liveBody.Close()
		c.sock.set(working)
		if err != nil || len(body) > limits.ForwardBytes {
			_ = c.frames.WriteRSTStream(id, http2.ErrCodeInternal)
			delete(c.requests, id)
			return
		}
		reply.Body = body
	}
	if reply.hasBody(r.method) {
		r.unsent, r.trailers = reply.Body, reply.Trailers
	}
	c.writeFields(id, strconv.Itoa(reply.Status), reply.Header, false)
}

// writeFields sends headers or, with no status, trailers.
func (c *h2) writeFields(id uint32, status string, header http.Header, ends bool) {
	var block bytes.Buffer
	encoder := hpack.NewEncoder(&block)
	encoder.SetMaxDynamicTableSize(0) // With no table, the client's limit on it cannot matter.
	if status != "" {
		_ = encoder.WriteField(hpack.HeaderField{Name: ":status", Value: status})
	}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			_ = encoder.WriteField(hpack.HeaderField{Name: strings.ToLower(name), Value: value})
		}
	}
	first := block.Next(frameSize)
	_ = c.frames.WriteHeaders(http2.HeadersFrameParam{
		StreamID:      id,
		BlockFragment: first,
		EndStream:     ends,
		EndHeaders:    block.Len() == 0,
	})
	for block.Len() > 0 {
		next := block.Next(frameSize)
		_ = c.frames.WriteContinuation(id, block.Len() == 0, next)
	}
}

// flush sends as much of each reply as flow control allows.
func (c *h2) flush() {
	for id, r := range c.requests {
		if r.entry != nil {
			continue
		}
		for len(r.unsent) > 0 && min(c.credit, r.credit) > 0 {
			size := min(len(r.unsent), frameSize, c.credit, r.credit)
			_ = c.frames.WriteData(id, false, r.unsent[:size])
			r.unsent, r.credit, c.credit = r.unsent[size:], r.credit-size, c.credit-size
		}
		if len(r.unsent) > 0 {
			continue
		}
		if len(r.trailers) > 0 {
			c.writeFields(id, "", r.trailers, true)
		} else {
			_ = c.frames.WriteData(id, true, nil)
		}
		delete(c.requests, id)
	}
}
