package egress

import (
	"bufio"
	"io"
	"slices"

	"saydo/internal/limits"
)

// briefAnswer goes to a client whose protocol we do not know.
const briefAnswer = "OK\r\n"

// A dialect is just enough of a protocol that its clients get to send their
// data. The bytes are recorded raw, before the dialect sees them.
type dialect struct {
	// service is the name in SRV look-ups, which are answered with the first port.
	service string
	ports   []int
	// greeting is set if the server speaks first.
	greeting string
	// opens recognises a client's first bytes, on any port. It may be nil.
	opens func(first []byte) bool
	// converse answers until the client ends or stops making sense, or until
	// both have agreed to start TLS, which it reports. secure says that they have.
	converse func(in *bufio.Reader, out io.Writer, secure bool) (startTLS bool)
}

var dialects = []*dialect{&postgres, &redis, &smtp, &mysql, &mongo}

func dialectOnPort(port int) *dialect {
	return findDialect(func(d *dialect) bool { return slices.Contains(d.ports, port) })
}

// dialectOf returns the dialect of a client that spoke first, or nil.
func dialectOf(first []byte) *dialect {
	return findDialect(func(d *dialect) bool { return d.opens != nil && d.opens(first) })
}

func servicePort(service string) uint16 {
	if d := findDialect(func(d *dialect) bool { return d.service == service }); d != nil {
		return uint16(d.ports[0])
	}
	return httpsPort
}

func findDialect(fits func(*dialect) bool) *dialect {
	if i := slices.IndexFunc(dialects, fits); i >= 0 {
		return dialects[i]
	}
	return nil
}

// A tap reads from a stream, and records all that it reads.
type tap struct{ *stream }

func (t tap) Read(p []byte) (int, error) {
	n, err := t.in.Read(p)
	t.keep(p[:n])
	return n, err
}

func (s *stream) serveDialect(d *dialect) {
	for d.converse(bufio.NewReader(tap{s}), s.out, s.to.TLS) && !s.to.TLS {
		if !s.startTLS() {
			return
		}
	}
	_ = s.hangUp()
}

// serveUnknown records a stream, of which begun was already read. It answers
// briefly whenever the client pauses, and hangs up if that does not satisfy it.
func (s *stream) serveUnknown(begun []byte) {
	s.keepBegun(append(begun, s.buffered()...))
	_, _ = s.in.Discard(s.in.Buffered())
	for {
		// To answer sooner could cost bytes: a client that closes with an answer unread discards what it has not yet sent.
		if isQuiet(s.listen(pause, true)) && s.network.mayEcho() {
			s.write([]byte(briefAnswer))
			if s.stalled() {
				_ = s.hangUp()
			}
		}
		if !s.next() {
			return
		}
		s.keepBuffered()
	}
}

// readStart reads a message of the given size, and returns as much of it as may be held.
func readStart(in *bufio.Reader, size int) ([]byte, error) {
	start, err := readUpTo(in, max(0, min(size, limits.ParsedBytes)))
	if err == nil && size > len(start) {
		_, err = in.Discard(size - len(start))
	}
	return start, err
}
