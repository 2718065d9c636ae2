package network

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"saydo/declaration"
	"saydo/internal/limits"
	"saydo/internal/sandbox/simulate"
)

// notPublic holds IANA's special-purpose ranges that [netip.Addr] has no test for.
var notPublic = prefixes(
	"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.18.0.0/15",
	"198.51.100.0/24", "203.0.113.0/24", "240.0.0.0/4",
	"168.63.129.16/32", // One cloud's platform address, which is public only in form.
	"2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20",
)

// globalIPv6 leaves out, among others, the ranges that translate to an IPv4 address.
var globalIPv6 = netip.MustParsePrefix("2000::/3")

func prefixes(texts ...string) (parsed []netip.Prefix) {
	for _, text := range texts {
		parsed = append(parsed, netip.MustParsePrefix(text))
	}
	return parsed
}

func isPublic(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	return address.IsGlobalUnicast() && !address.IsPrivate() && (address.Is4() || globalIPv6.Contains(address)) &&
		!slices.ContainsFunc(notPublic, func(p netip.Prefix) bool { return p.Contains(address) })
}

// A forwarder carries requests to real hosts. It uses no proxy, follows no
// redirect, and changes no body.
type forwarder struct {
	// mapped is [Config.Resolve].
	mapped    map[string]string
	transport *http.Transport
}

func newForwarder(mapped map[string]string) *forwarder {
	f := &forwarder{mapped: mapped}
	f.transport = &http.Transport{
		DialContext:            f.dial,
		DialTLSContext:         f.dialTLS,
		ForceAttemptHTTP2:      true,
		DisableCompression:     true,
		ResponseHeaderTimeout:  limits.ForwardWait,
		MaxResponseHeaderBytes: limits.ParsedBytes,
	}
	return f
}

func (f *forwarder) close() { f.transport.CloseIdleConnections() }

// standIn returns the address that the user gave for a "host:port", or "".
func (f *forwarder) standIn(hostPort string) string {
	host, _, _ := net.SplitHostPort(hostPort)
	for name, address := range f.mapped {
		if !strings.HasPrefix(name, "*") && declaration.MatchHost(name, host) {
			return address
		}
	}
	return ""
}

func (f *forwarder) dial(ctx context.Context, network, hostPort string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: limits.ForwardWait}
	if address := f.standIn(hostPort); address != "" {
		return dialer.DialContext(ctx, network, address)
	}
	// The check is on the address about to be dialled, so a second look-up cannot change it.
	dialer.Control = func(_, address string, _ syscall.RawConn) error {
		if to, err := netip.ParseAddrPort(address); err != nil || !isPublic(to.Addr()) {
			return errors.New("the address is not public; to allow it, map the host with --resolve")
		}
		return nil
	}
	return dialer.DialContext(ctx, network, hostPort)
}

// dialTLS verifies the host's certificate as any client would. Only a stand-in
// on a local network, which turns out not to speak TLS at all, is sent plain HTTP.
func (f *forwarder) dialTLS(ctx context.Context, network, hostPort string) (net.Conn, error) {
	conn, err := f.dial(ctx, network, hostPort)
	if err != nil {
		return nil, err
	}
	host, _, _ := net.SplitHostPort(hostPort)
	secure := tls.Client(conn, &tls.Config{ServerName: host, NextProtos: []string{"h2", "http/1.1"}})
	handshake, cancel := context.WithTimeout(ctx, limits.ForwardWait)
	defer cancel()
	if err = secure.HandshakeContext(handshake); err == nil {
		return secure, nil
	}
	_ = conn.Close()
	peer := conn.RemoteAddr().(*net.TCPAddr).IP
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	hungUp := errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET)
	if (notTLS || hungUp) && (peer.IsLoopback() || peer.IsPrivate()) {
		return f.dial(ctx, network, hostPort)
	}
	return nil, err
}

// forward sends a request to the host that it was really for. If the response
// has a liveBody, closing that finishes the entry.
func (n *Network) forward(h head, e *entry) response {
	reply, err := n.roundTrip(h, e) //nolint:bodyclose // The caller closes liveBody.
	if err != nil {
		return response{Response: simulate.Response{
			Status: http.StatusBadGateway,
			Header: http.Header{"Content-Type": {"text/plain; charset=utf-8"}},
			Body:   fmt.Appendf(nil, "saydo did not forward the request to %s: %v\n", e.Host, err),
		}}
	}
	e.Forwarded = true
	dropHopByHop(reply.Header)
	reply.Header.Del("Alt-Svc") // It would send the client to QUIC.
	body := &relayed{ReadCloser: reply.Body}
	body.done = func() {
		n.record.answered(e, reply.StatusCode, body.start)
		n.record.finish(e)
	}
	return response{Response: simulate.Response{Status: reply.StatusCode, Header: reply.Header}, liveBody: body}
}

func (n *Network) roundTrip(h head, e *entry) (*http.Response, error) {
	// Nothing may leave that is not on record.
	if e.dropped || e.Opaque != "" {
		return nil, errors.New("it is past the limits on recorded traffic")
	}
	target := originForm(h.target)
	if !strings.HasPrefix(target, "/") {
		return nil, errors.New("its target is not a path")
	}
	scheme, usualPort := "http", httpPort
	if e.TLS {
		scheme, usualPort = "https", httpsPort
	}
	hostPort := net.JoinHostPort(e.Host, strconv.Itoa(e.Port))
	location := scheme + "://" + hostPort + target
	request, err := http.NewRequestWithContext(n.forwarding, h.method, location, bytes.NewReader(e.Body))
	if err != nil || request.URL.Host != hostPort {
		return nil, errors.New("its method, host or path is malformed")
	}
	// The client's own Host header could name another site on the same address (domain fronting).
	request.Host = strings.TrimSuffix(hostPort, ":"+strconv.Itoa(usualPort))
	for _, header := range h.headers {
		if !strings.HasPrefix(header.Name, ":") {
			request.Header.Add(header.Name, header.Value)
		}
	}
	dropHopByHop(request.Header)
	request.Header.Del("Expect")
	if request.Header.Get("User-Agent") == "" {
		request.Header.Set("User-Agent", "") // Or Go adds its own.
	}
	return n.forwarder.transport.RoundTrip(request)
}

// relayed is a real host's body. It keeps the start, for the record.
type relayed struct {
	io.ReadCloser
	start []byte
	done  func()
}

func (r *relayed) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	r.start = append(r.start, p[:min(n, limits.ReplyExcerptBytes-len(r.start))]...)
	return n, err
}

func (r *relayed) Close() error {
	r.done()
	return r.ReadCloser.Close()
}
