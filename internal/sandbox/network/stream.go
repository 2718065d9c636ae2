package network

import (
	"bufio"
	"bytes"
	"io"
	"time"

	"saydo/internal/evidence"
	"saydo/internal/sandbox/simulate"
)

const (
	// pause is how long a client must be quiet before we take it to be waiting for us.
	pause = 25 * time.Millisecond
	// greetingPause lets a client speak first on a port where the server usually does.
	greetingPause = 100 * time.Millisecond
	// stall is how long a window may wait on a connection that we don't understand.
	stall = 2 * time.Second
)

// A stream is one connection, read through whatever TLS it has begun.
type stream struct {
	network *Network
	sock    *socket
	in      *bufio.Reader
	out     io.Writer
	// hangUp tells the client that no more will come. It can still send.
	hangUp func() error

	// to holds what all the stream's exchanges share.
	to evidence.Exchange
	// window is the one in which the current message began.
	window int
	// notes are oddities of the handshake. They join the next exchange's headers.
	notes []evidence.Header
	// heard says that an exchange was made since the connection or its TLS began.
	heard bool
	// tunnelled says that a CONNECT was answered.
	tunnelled bool
	// raw is the entry that takes unparsed bytes.
	raw *entry
}

func newStream(n *Network, sock *socket, to evidence.Exchange) *stream {
	return &stream{
		network: n, sock: sock, in: bufio.NewReader(sock), out: sock, hangUp: sock.shutdown,
		to: to, window: n.record.now(),
	}
}

// serve handles the stream to its end.
func (s *stream) serve() {
	s.dispatch()
	s.drain()
	if !s.heard {
		x := s.exchange(evidence.TCP)
		if x.TLS {
			// Many clients check a pinned certificate only after the handshake.
			x.Opaque = "the client sent nothing after the TLS handshake, and may have refused the certificate"
			x.Abandoned = true
		}
		s.network.record.add(x)
	}
}

// dispatch finds out what the client speaks, by its first bytes or else by the port.
func (s *stream) dispatch() {
	if d := simulate.Greeter(s.to.Port, s.to.TLS); d != nil && isQuiet(s.listen(greetingPause, true)) {
		s.write([]byte(d.Greeting()))
		s.serveDialect(d)
		return
	}
	if !s.awaitFirstBytes() {
		return
	}
	if s.startsWith(tlsStart) && !s.to.TLS {
		if s.startTLS() {
			s.dispatch()
		}
		return
	}
	switch {
	case s.startsWith(http2Preface):
		s.serveHTTP2()
	case s.startsHTTP():
		s.serveHTTP()
	case s.to.Port == dnsPort || s.to.Port == dnsTLSPort:
		s.serveDNS()
	default:
		if d := simulate.Recognise(s.buffered(), s.to.Port); d != nil {
			s.serveDialect(d)
		} else {
			s.serveUnknown(nil)
		}
	}
}

// awaitFirstBytes reports whether any came. A client that holds up its window
// in silence is waiting for a greeting, unless it opened a web connection early.
func (s *stream) awaitFirstBytes() bool {
	if s.to.Port != httpPort && s.to.Port != httpsPort {
		if s.stalled() {
			s.write([]byte(simulate.FallbackGreeting))
			if s.stalled() {
				_ = s.hangUp()
			}
		}
	}
	return s.next()
}

// stalled waits for bytes, and reports whether the client has been quiet for
// long while the window stayed open. Once the window moves on, a quiet
// connection is merely kept for later, and what is sent then must be seen.
func (s *stream) stalled() bool {
	window := s.network.record.now()
	return isQuiet(s.listen(stall, false)) && s.network.record.now() == window
}

// listen waits, at most so long, until there is a byte to read.
func (s *stream) listen(patience time.Duration, owed bool) error {
	return s.peekWithin(1, patience, owed)
}

func (s *stream) peekWithin(size int, patience time.Duration, owed bool) error {
	s.sock.patience, s.sock.owed = patience, owed
	defer func() { s.sock.patience, s.sock.owed = 0, false }()
	_, err := s.in.Peek(size)
	return err
}

// next waits for the start of a message, and reports whether one came.
func (s *stream) next() bool {
	if _, err := s.in.Peek(1); err != nil {
		return false
	}
	s.window = s.network.record.now()
	return true
}

func (s *stream) buffered() []byte {
	data, _ := s.in.Peek(s.in.Buffered()) // They are there.
	return data
}

// more waits for the rest of a beginning that could be one of several protocols.
func (s *stream) more() bool { return s.peekWithin(s.in.Buffered()+1, stall, false) == nil }

// startsWith waits only as long as the bytes so far agree with prefix.
func (s *stream) startsWith(prefix string) bool {
	for {
		have := s.buffered()
		if len(have) >= len(prefix) {
			return bytes.HasPrefix(have, []byte(prefix))
		}
		if string(have) != prefix[:len(have)] || !s.more() {
			return false
		}
	}
}

// exchange starts the record of the current message.
func (s *stream) exchange(protocol evidence.Protocol) evidence.Exchange {
	x := s.to
	x.Protocol, x.Window, x.Headers = protocol, s.window, s.notes
	s.notes, s.heard = nil, true
	return x
}

func (s *stream) write(data []byte) { _, _ = s.out.Write(data) } // See socket.Write.

// keep records bytes that belong to no message.
func (s *stream) keep(data []byte) {
	if len(data) > 0 {
		s.raw = s.network.record.flow(s.raw, s.rawExchange, data)
	}
}

func (s *stream) rawExchange() evidence.Exchange { return s.exchange(evidence.TCP) }

// keepBegun records the start of a message that turned out to be none. It
// belongs to the window in which it began.
func (s *stream) keepBegun(data []byte) {
	if len(data) > 0 && s.window != s.network.record.now() {
		x := s.exchange(evidence.TCP)
		x.Body = data
		s.network.record.add(x)
		return
	}
	s.keep(data)
}

// keepBuffered records the bytes that have come, without waiting for more.
func (s *stream) keepBuffered() {
	s.keep(s.buffered())
	_, _ = s.in.Discard(s.in.Buffered())
}

// drain records the rest of the stream.
func (s *stream) drain() {
	s.keepBegun(s.buffered())
	_, _ = s.in.Discard(s.in.Buffered())
	for s.next() {
		s.keepBuffered()
	}
}

// copyBody reads size bytes into an entry as they arrive, changed in place by
// decode if it is not nil. It reports whether all came.
func (s *stream) copyBody(e *entry, size uint64, decode func([]byte)) bool {
	for size > 0 {
		if _, err := s.in.Peek(1); err != nil {
			return false
		}
		data := s.buffered()
		data = data[:min(uint64(len(data)), size)]
		if decode != nil {
			decode(data)
		}
		s.network.record.extend(e, data)
		_, _ = s.in.Discard(len(data))
		size -= uint64(len(data))
	}
	return true
}
