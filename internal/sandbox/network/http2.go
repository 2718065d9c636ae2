package network

import (
	"bytes"
	"encoding/binary"
	"maps"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"saydo/internal/evidence"
	"saydo/internal/limits"
	"saydo/internal/sandbox/simulate/wire"
)

// The protocol's fixed numbers (RFC 9113).
const (
	http2Preface   = http2.ClientPreface
	frameHeader    = 9
	frameSize      = 16384
	initialWindow  = 65535
	hpackTableSize = 4096
)

// An h2 is our side of an HTTP/2 connection. It is lenient where a
// real backend would drop bytes: any frame that is not part of a request or mere
// bookkeeping is recorded raw.
type h2 struct {
	*stream
	frames  *http2.Framer
	decoder *hpack.Decoder
	// block gathers the fields of a HEADERS frame and its continuations.
	block []evidence.Header
	// blockSize is its decoded size. It is above 0 while any block is unfinished, even one with no whole field.
	blockSize int
	// blockEnds says that no body follows the block.
	blockEnds bool

	requests map[uint32]*h2Request
	// credit is what we may send on the connection, and startCredit on a new stream.
	credit, startCredit int
}

// An h2Request lives from its headers until its reply is sent.
type h2Request struct {
	head
	// entry is nil once the request is on record.
	entry    *entry
	unsent   []byte
	trailers http.Header
	credit   int
}

func (s *stream) serveHTTP2() {
	_, _ = s.in.Discard(len(http2Preface))
	c := &h2{
		stream:      s,
		frames:      http2.NewFramer(s.out, nil),
		requests:    map[uint32]*h2Request{},
		credit:      initialWindow,
		startCredit: initialWindow,
	}
	c.decoder = hpack.NewDecoder(hpackTableSize, func(f hpack.HeaderField) {
		// One byte can stand for a whole field, so the decoded size needs its own bound.
		c.blockSize += int(f.Size())
		if c.blockSize <= limits.ParsedBytes {
			c.block = append(c.block, evidence.Header{Name: f.Name, Value: f.Value})
		}
	})
	c.decoder.SetMaxStringLength(limits.ParsedBytes)
	// Writes cannot fail: see socket.Write.
	_ = c.frames.WriteSettings(http2.Setting{ID: http2.SettingMaxConcurrentStreams, Val: limits.HTTP2Streams})
	for s.next() && c.serveFrame() {
		c.flush()
	}
	if c.blockSize > 0 {
		x := s.exchange(evidence.HTTP)
		x.Headers, x.Opaque = append(x.Headers, c.block...), "an HTTP/2 header block was cut off or too long"
		s.network.record.add(x)
	}
	for _, id := range slices.Sorted(maps.Keys(c.requests)) {
		c.forget(id)
	}
	_ = c.frames.WriteGoAway(0, http2.ErrCodeProtocol, nil)
	_ = s.hangUp()
}

// serveFrame reports whether the connection can go on.
func (c *h2) serveFrame() bool {
	start, err := c.in.Peek(frameHeader)
	if err != nil {
		return false
	}
	header, _ := http2.ReadFrameHeader(bytes.NewReader(start)) // Peek returned all of it.
	if header.Length > limits.ParsedBytes {
		return false
	}
	raw, err := wire.ReadUpTo(c.in, frameHeader+int(header.Length))
	if err != nil {
		c.cutOff(header, raw)
		return false
	}
	payload, id := raw[frameHeader:], header.StreamID
	switch kind := header.Type; {
	case kind == http2.FrameData:
		c.data(header, raw)
	case kind == http2.FrameHeaders || kind == http2.FrameContinuation:
		if !c.headers(header, payload) {
			c.keep(raw)
			c.blockSize++ // Compressed fields may be among these bytes.
			return false
		}
	case kind == http2.FrameSettings && len(payload)%6 == 0:
		c.settings(header, raw)
	case kind == http2.FrameWindowUpdate && len(payload) == 4:
		more := int(binary.BigEndian.Uint32(payload) &^ (1 << 31))
		if id == 0 {
			c.credit += more
		} else if r := c.requests[id]; r != nil {
			r.credit += more
		}
	case kind == http2.FrameRSTStream && len(payload) == 4:
		c.forget(id)
	case kind == http2.FramePing && len(payload) == 8:
		c.keep(bytes.Trim(payload, "\x00"))
		_ = c.frames.WritePing(true, [8]byte(payload))
	case kind == http2.FrameGoAway && len(payload) >= 8:
		// Some clients give this reason whenever they close, which is no message.
		if reason := string(payload[8:]); strings.TrimRight(reason, "\x00") != "shutdown" {
			c.keep(payload[8:])
		}
	case kind == http2.FramePriority && len(payload) == 5:
	default:
		c.keep(raw)
	}
	return true
}

// cutOff records half a frame.
func (c *h2) cutOff(header http2.FrameHeader, raw []byte) {
	if r := c.requests[header.StreamID]; header.Type == http2.FrameData && r != nil && r.entry != nil {
		c.network.record.extend(r.entry, raw[frameHeader:])
		return
	}
	c.keepBegun(raw)
	if header.Type == http2.FrameHeaders {
		c.blockSize++
	}
}

// unpad removes a frame's padding, and records it unless it is zeros.
func (c *h2) unpad(header http2.FrameHeader, payload []byte) []byte {
	if !header.Flags.Has(http2.FlagDataPadded) || len(payload) == 0 || int(payload[0]) >= len(payload) {
		return payload
	}
	end := len(payload) - int(payload[0])
	c.keep(bytes.Trim(payload[end:], "\x00"))
	return payload[1:end]
}

func (c *h2) data(header http2.FrameHeader, raw []byte) {
	id, ends := header.StreamID, header.Flags.Has(http2.FlagDataEndStream)
	if header.Length > 0 {
		_ = c.frames.WriteWindowUpdate(0, header.Length)
	}
	r := c.requests[id]
	if r == nil || r.entry == nil {
		c.keep(raw)
		return
	}
	c.network.record.extend(r.entry, c.unpad(header, raw[frameHeader:]))
	if ends {
		c.answer(id, r)
	} else if header.Length > 0 {
		_ = c.frames.WriteWindowUpdate(id, header.Length)
	}
}

// headers takes a piece of a header block, and reports whether it made sense.
func (c *h2) headers(header http2.FrameHeader, payload []byte) bool {
	if header.Type == http2.FrameHeaders {
		c.blockEnds = header.Flags.Has(http2.FlagHeadersEndStream)
		payload = c.unpad(header, payload)
		if header.Flags.Has(http2.FlagHeadersPriority) {
			payload = payload[min(5, len(payload)):]
		}
	}
	if _, err := c.decoder.Write(payload); err != nil || c.blockSize > limits.ParsedBytes {
		return false
	}
	if !header.Flags.Has(http2.FlagHeadersEndHeaders) {
		c.blockSize++ // The block is open, though it may hold no whole field yet.
		return true
	}
	id := header.StreamID
	r := c.requests[id]
	if c.decoder.Close() != nil || r == nil && len(c.requests) >= 2*limits.HTTP2Streams {
		return false
	}
	if r == nil || r.entry == nil {
		r = c.open(c.block)
		c.requests[id] = r
	} else {
		c.network.record.annotate(r.entry, c.block...)
	}
	c.block, c.blockSize = nil, 0
	if c.blockEnds {
		c.answer(id, r)
	}
	return true
}

func (c *h2) open(fields []evidence.Header) *h2Request {
	x := c.exchange(evidence.HTTP)
	for _, f := range fields {
		switch {
		case f.Name == ":method" && x.Method == "":
			x.Method = f.Value
		case f.Name == ":path" && x.URL == "":
			x.URL = f.Value
		case f.Name == ":scheme" && (f.Value == "http" || f.Value == "https"):
		default:
			x.Headers = append(x.Headers, f)
		}
	}
	// The head shares the entry's data, so that the limits on the record bound open requests too.
	e := c.network.record.begin(x)
	h := head{method: e.Method, target: e.URL, headers: e.Headers}
	return &h2Request{head: h, entry: e, credit: c.startCredit}
}

// settings applies a SETTINGS frame, and records it if it has undefined settings or too many.
func (c *h2) settings(header http2.FrameHeader, raw []byte) {
	const lastDefined = 9
	odd := len(raw) > frameHeader+6*lastDefined
	for setting := range slices.Chunk(raw[frameHeader:], 6) {
		id, value := http2.SettingID(binary.BigEndian.Uint16(setting)), int(binary.BigEndian.Uint32(setting[2:]))
		odd = odd || id > lastDefined
		if id == http2.SettingInitialWindowSize {
			for _, r := range c.requests {
				r.credit += value - c.startCredit
			}
			c.startCredit = value
		}
	}
	if odd {
		c.keep(raw)
	}
	if !header.Flags.Has(http2.FlagSettingsAck) {
		_ = c.frames.WriteSettingsAck()
	}
}

// forget ends a request, and records as much of it as had arrived.
func (c *h2) forget(id uint32) {
	if r := c.requests[id]; r != nil && r.entry != nil {
		c.network.record.finish(r.entry)
	}
	delete(c.requests, id)
}
