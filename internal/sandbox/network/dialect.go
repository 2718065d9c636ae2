package network

import (
	"bufio"
	"io"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/limits"
)

// briefAnswer goes to a client whose protocol we do not know.
const briefAnswer = "OK\r\n"

// A dialect is just enough of a protocol that its clients get to send their
// data. The bytes are recorded raw, before the dialect sees them.
type dialect struct {
	name evidence.Dialect
	// service is the name in SRV look-ups, which are answered with the first port.
	service string
	ports   []int
	// greeting is set if the server speaks first.
	greeting string
	// opens recognises a client's first bytes, on any port. It may be nil.
	opens func(first []byte) bool
	// converse answers until the client ends or stops making sense, or until
	// both have agreed to start TLS, which it reports.
	converse func(*conversation) (startTLS bool)
}

// A conversation is a dialect's view of a stream.
type conversation struct {
	in  *bufio.Reader
	out io.Writer
	// secure says that TLS has begun.
	secure bool
	// record keeps a command, and parsed notes that all the bytes so far made sense.
	record func(evidence.Command)
	parsed func()
}

// endMessage is called after each whole message. Bytes that no such call follows count as not understood.
func (c *conversation) endMessage() {
	if c.in.Buffered() == 0 {
		c.parsed()
	}
}

func (c *conversation) say(text string) { _, _ = io.WriteString(c.out, text) } // See socket.Write.

// validText returns bytes as text that JSON can hold.
func validText(data []byte) string { return strings.ToValidUTF8(string(data), "\uFFFD") }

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
	s.to.Dialect, s.to.Connection = d.name, s.network.record.connect()
	for d.converse(s.conversation()) && !s.to.TLS {
		if !s.startTLS() {
			return
		}
	}
	_ = s.hangUp()
}

func (s *stream) conversation() *conversation {
	return &conversation{
		in:     bufio.NewReader(tap{s}),
		out:    s.out,
		secure: s.to.TLS,
		record: func(c evidence.Command) { s.raw = s.network.record.command(s.raw, s.rawExchange, c) },
		parsed: func() { s.network.record.parsed(s.raw) },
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

// readStart reads a message of the given size, and returns as much of it as may be held. cut says that there was more.
func readStart(in *bufio.Reader, size int) (start []byte, cut bool, err error) {
	start, err = readUpTo(in, max(0, min(size, limits.ParsedBytes)))
	if cut = size > len(start); err == nil && cut {
		_, err = in.Discard(size - len(start))
	}
	return start, cut, err
}
