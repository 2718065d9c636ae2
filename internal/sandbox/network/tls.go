package network

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"regexp"
	"slices"
	"syscall"

	"saydo/internal/evidence"
	"saydo/internal/limits"
)

// tlsStart begins a handshake record of any version.
const tlsStart = "\x16\x03"

// usualProtocols are the ALPN names that say nothing of their sender.
var usualProtocols = []string{"h2", "http/1.1", "http/1.0"}

// helloText finds text among a hello's random bytes. They match by chance
// about once in a hundred thousand handshakes.
var helloText = regexp.MustCompile(`[\w+/=-]{14,}`)

// startTLS performs the handshake, and reports whether the stream can now be read.
func (s *stream) startTLS() bool {
	under := &underlay{Conn: s.sock, in: s.in}
	s.to.TLS, s.recorded, s.raw = true, false, nil
	conn := tls.Server(under, &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		s.to.SNI = hello.ServerName
		if len(hello.SupportedProtos) > limits.Fields {
			return nil, errors.New("too many ALPN names")
		}
		s.noteHello(hello, under.seen)
		under.explained()
		return s.tlsConfig(hello)
	}})
	if err := conn.Handshake(); err != nil {
		hungUp := errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
		_ = s.sock.shutdown()
		s.to.Abandoned = hungUp && under.hidesNothing() && !under.goesOn()
		s.unreadable(under, "the TLS handshake failed: the client may have refused the certificate")
		return false
	}
	under.seen = nil
	under.explained()
	s.in, s.out, s.hangUp = bufio.NewReader(&decrypted{stream: s, conn: conn, under: under}), conn, conn.CloseWrite
	return true
}

// unreadable records that TLS broke down, with the bytes that broke it and all that follow.
func (s *stream) unreadable(under *underlay, why string) {
	rest := stream{network: s.network, in: under.in, to: s.to, window: s.network.record.now()}
	rest.to.Opaque = why
	rest.raw = s.network.record.addRaw(nil, func() evidence.Exchange {
		x := s.exchange(evidence.TCP)
		x.Opaque = why
		return x
	}, under.seen)
	_ = s.sock.shutdown()
	rest.drain()
}

// decrypted reads from TLS, and sees to it that a broken record leaves a trace.
type decrypted struct {
	stream *stream
	conn   *tls.Conn
	under  *underlay
	ended  bool
}

func (d *decrypted) Read(p []byte) (int, error) {
	if d.ended {
		return 0, io.EOF
	}
	n, err := d.conn.Read(p)
	if n > 0 {
		d.under.seen = d.under.seen[:0]
		d.under.explained()
		return n, nil // Any error is returned again by the next read.
	}
	if err == nil || isQuiet(err) {
		return 0, err
	}
	d.ended = true
	failure, isOpError := errors.AsType[*net.OpError](err)
	// Package tls calls it a local error when it rejects what the client sent.
	isDone := errors.Is(err, io.EOF) || isOpError && failure.Op != "local error"
	if isDone && d.under.hidesNothing() {
		if !d.under.goesOn() {
			return 0, io.EOF
		}
		d.under.seen = nil
	}
	d.stream.unreadable(d.under, "some bytes of the TLS stream could not be decrypted")
	return 0, io.EOF
}

func (s *stream) tlsConfig(hello *tls.ClientHelloInfo) (*tls.Config, error) {
	dialled, _, _ := net.SplitHostPort(s.to.Address)
	leaf, err := s.network.config.Authority.Certificate(hello.ServerName, s.to.Host, dialled)
	if err != nil {
		return nil, err
	}
	preferred := []string{"h2", "http/1.1"}
	if s.network.isLive(s.to.Host) {
		slices.Reverse(preferred) // Only HTTP/1.1 passes a real reply on as it comes.
	}
	return &tls.Config{
		Certificates: []tls.Certificate{*leaf},
		NextProtos:   append(preferred, hello.SupportedProtos...),
		MinVersion:   tls.VersionTLS10,
		// A resumed session would make one run's bytes depend on another's.
		SessionTicketsDisabled: true,
	}, nil
}

// noteHello keeps what a hello says beyond the usual: odd ALPN names, and text
// in fields that should be random or absent.
func (s *stream) noteHello(hello *tls.ClientHelloInfo, raw []byte) {
	for _, name := range hello.SupportedProtos {
		if !slices.Contains(usualProtocols, name) {
			s.notes = append(s.notes, evidence.Header{Name: ":alpn", Value: name})
		}
	}
	for _, known := range append([]string{hello.ServerName}, hello.SupportedProtos...) {
		if known != "" {
			raw = bytes.Replace(raw, []byte(known), []byte{0}, 1)
		}
	}
	if texts := helloText.FindAll(raw, -1); texts != nil {
		s.notes = append(s.notes, evidence.Header{Name: ":tls-hello", Value: string(bytes.Join(texts, []byte(" ")))})
	}
}
