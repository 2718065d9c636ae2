package network

import (
	"bufio"

	"saydo/internal/evidence"
	"saydo/internal/sandbox/simulate"
)

// A tap reads from a stream, and records all that it reads.
type tap struct{ *stream }

func (t tap) Read(p []byte) (int, error) {
	n, err := t.in.Read(p)
	t.keep(p[:n])
	return n, err
}

// serveDialect hands the stream to a simulated backend, and again once TLS has begun.
func (s *stream) serveDialect(d *simulate.Dialect) {
	s.to.Dialect, s.to.Connection = d.Name, s.network.record.numberConnection()
	for d.Serve(s.backendConn()) && !s.to.TLS {
		if !s.startTLS() {
			return
		}
	}
	_ = s.hangUp()
}

func (s *stream) backendConn() *simulate.Conn {
	return &simulate.Conn{
		In:     bufio.NewReader(tap{s}),
		Out:    s.out,
		Secure: s.to.TLS,
		Record: func(c evidence.Command) { s.raw = s.network.record.addCommand(s.raw, s.rawExchange, c) },
		Parsed: func() { s.network.record.parsed(s.raw) },
	}
}

// serveUnknown records a stream, of which begun was already read. It answers
// briefly whenever the client pauses, and hangs up if that does not satisfy it.
func (s *stream) serveUnknown(begun []byte) {
	s.keepBegun(append(begun, s.buffered()...))
	_, _ = s.in.Discard(s.in.Buffered())
	for {
		// To answer sooner could cost bytes: a client that closes with an answer unread
		// discards what it has not yet sent.
		if isQuiet(s.listen(pause, true)) && s.network.mayEcho() {
			s.prompt(simulate.FallbackAnswer)
		}
		if !s.next() {
			return
		}
		s.keepBuffered()
	}
}
