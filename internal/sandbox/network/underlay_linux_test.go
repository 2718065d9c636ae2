package network

import (
	"crypto/tls"
	"io"
	"net"
	"slices"
	"strings"
	"testing"

	"saydo/internal/evidence"
)

// A smuggler adds bytes of its own to what TLS next writes, in the same segment.
type smuggler struct {
	net.Conn
	extra string
}

func (s *smuggler) Write(p []byte) (int, error) {
	_, err := s.Conn.Write(slices.Concat(p, []byte(s.extra)))
	s.extra = ""
	return len(p), err
}

// deaf ends a handshake after the hello.
type deaf struct{ net.Conn }

func (deaf) Read([]byte) (int, error) { return 0, io.EOF }

func TestBytesThatTLSNeverDeliversAreKeptAndMakeNoSpare(t *testing.T) {
	if !isolated(t) {
		return
	}
	w := seal(t, Config{})
	config := &tls.Config{RootCAs: w.roots, ServerName: "spare.test", MaxVersion: tls.VersionTLS12}
	stages := map[string]func(*smuggler, string){
		"with the hello": func(s *smuggler, extra string) {
			s.extra = extra
			_ = tls.Client(deaf{s}, config).Handshake()
		},
		"after the handshake": func(s *smuggler, extra string) {
			_ = tls.Client(s, config).Handshake()
			must(io.WriteString(s, extra))
		},
		"with its last word": func(s *smuggler, extra string) {
			conn := tls.Client(s, config)
			_ = conn.Handshake()
			s.extra = extra
			_ = conn.CloseWrite()
		},
		"with a request": func(s *smuggler, extra string) {
			conn := tls.Client(s, config)
			_ = conn.Handshake()
			s.extra = extra
			must(io.WriteString(conn, "GET / HTTP/1.1\r\nHost: spare.test\r\n\r\n"))
		},
	}
	extras := map[string]string{
		"nothing":             "",
		"part of a record":    "\x17\x03\x03\x20\x00" + marker,
		"part of a message":   "\x16\x03\x03\x00\x10\x10\x00\x20\x00" + marker,
		"bytes after a close": "\x15\x03\x03\x00\x02\x01\x00" + marker,
	}
	for stage, send := range stages {
		for what, extra := range extras {
			for _, linger := range []int{-1, 0} { // With 0, closing resets the connection.
				conn := w.dial("tcp", "spare.test:443").(*net.TCPConn)
				send(&smuggler{Conn: conn}, extra)
				_ = conn.SetLinger(linger)
				conn.Close()
				seen := w.seen()
				counts := func(x evidence.Exchange) bool { return x.Opaque != "" && !x.Abandoned }
				holds := func(x evidence.Exchange) bool { return counts(x) && strings.Contains(string(x.Body), marker) }
				if len(seen) == 0 || extra == "" && slices.ContainsFunc(seen, counts) ||
					extra != "" && !slices.ContainsFunc(seen, holds) {
					t.Errorf("%s %s, linger %d: got %+v", what, stage, linger, seen)
				}
			}
		}
	}
}
