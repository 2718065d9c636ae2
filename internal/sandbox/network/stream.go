package network

import (
	"bufio"
	"bytes"
	"io"
	"time"

	"saydo/internal/evidence"
	"saydo/internal/limits"
	"saydo/internal/sandbox/simulate"
)

const (
	// pause is how long a client must be quiet before we assume that it waits for us.
	pause = 25 * time.Millisecond
	// greetingPause lets a client speak first on a port where the server usually does.
	greetingPause = 100 * time.Millisecond
)

// A stream is one connection, read through whatever TLS it has begun. Its client is the server under test.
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
	// notes hold what was unusual in the TLS hello. They join the next exchange's headers.
	notes []evidence.Header
	// recorded says that an exchange was made since the connection or its TLS began.
	recorded bool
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
	if !s.recorded {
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

// awaitFirstBytes reports whether any came. A client that stays silent while its window stays
// open is waiting for a greeting. On a web port it has only opened a connection ahead of need.
func (s *stream) awaitFirstBytes() bool {
	if s.to.Port != httpPort && s.to.Port != httpsPort && s.stalled() {
		s.prompt(simulate.FallbackGreeting)
	}
	return s.next()
}

// prompt says something to a client whose protocol is unknown, and hangs up if the client still waits.
func (s *stream) prompt(text string) {
	s.write([]byte(text))
	if s.stalled() {
		_ = s.hangUp()
	}
}

// stalled waits for bytes, and reports whether the client has been quiet for
// long while the window stayed open. If the window has moved on, the client is
// only keeping the connection for later, and it must stay open for what is sent then.
func (s *stream) stalled() bool {
	window := s.network.record.now()
	s.network.hesitating.Add(1)
	defer s.network.hesitating.Add(-1)
	return isQuiet(s.listen(limits.UnknownProtocolWait, false)) && s.network.record.now() == window
}

// listen waits until there is a byte to read, or for timeout. owed is as in [socket].
func (s *stream) listen(timeout time.Duration, owed bool) error {
	return s.peekWithin(1, timeout, owed)
}

func (s *stream) peekWithin(size int, timeout time.Duration, owed bool) error {
	s.sock.timeout, s.sock.owed = timeout, owed
	defer func() { s.sock.timeout, s.sock.owed = 0, false }()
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
	data, _ := s.in.Peek(s.in.Buffered()) // This cannot fail, since they are buffered.
	return data
}

// more waits for another byte, when those so far could begin several protocols. It reports whether one came.
func (s *stream) more() bool {
	return s.peekWithin(s.in.Buffered()+1, limits.UnknownProtocolWait, false) == nil
}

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
	s.notes, s.recorded = nil, true
	return x
}

func (s *stream) write(data []byte) { _, _ = s.out.Write(data) } // See socket.Write.

// keep records bytes that belong to no message.
func (s *stream) keep(data []byte) {
	if len(data) > 0 {
		s.raw = s.network.record.addRaw(s.raw, s.rawExchange, data)
	}
}

func (s *stream) rawExchange() evidence.Exchange { return s.exchange(evidence.TCP) }

// keepBegun records bytes that seemed to begin a message and did not. They
// belong to the window in which they began.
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
