package network

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"saydo/internal/evidence"
	"saydo/internal/limits"
	"saydo/internal/sandbox/simulate/wire"
)

// HTTP/1 is parsed here because net/http discards what we must keep: the
// spelling of names, repeated fields, chunk extensions and malformed requests.

const (
	httpPort  = 80
	httpsPort = 443
)

var (
	requestLine  = regexp.MustCompile(`^([\w!#$%&'*+.^|~-]+) ([^ \r\n]+) HTTP/1\.([01])\r?\n`)
	chunkLine    = regexp.MustCompile(`^([0-9a-fA-F]{1,15})([ \t;][^\r\n]*)?\r?\n$`)
	usualMethods = []string{"GET ", "POST ", "PUT ", "PATCH ", "DELETE ", "HEAD ", "OPTIONS ", "CONNECT "}

	errMalformed = errors.New("malformed HTTP")
)

// A head is a request up to its body.
type head struct {
	method, target string
	headers        []evidence.Header
	http10         bool
	chunked        bool
	length         uint64
}

// startsHTTP reports whether a request comes next. It waits for the rest of
// the line only behind a usual method.
func (s *stream) startsHTTP() bool {
	for {
		have := s.buffered()
		if bytes.IndexByte(have, '\n') >= 0 {
			return requestLine.Match(have)
		}
		if !slices.ContainsFunc(usualMethods, s.startsWith) {
			return false
		}
		if s.in.Buffered() == s.in.Size() {
			return true // A long URL.
		}
		if bytes.IndexByte(s.buffered(), '\n') < 0 && !s.more() {
			return false
		}
	}
}

// serveHTTP answers requests until the stream ends or turns into something else.
func (s *stream) serveHTTP() {
	for s.next() {
		// Some clients end a body with a line break (RFC 9112, section 2.2).
		if s.startsWith("\r\n") {
			_, _ = s.in.Discard(2)
			if !s.next() {
				return
			}
		}
		if !s.startsHTTP() {
			s.serveUnknown(nil)
			return
		}
		h, raw, err := readHead(s.in)
		if err != nil {
			s.refuse(raw)
			return
		}
		if !s.serveRequest(h) {
			return
		}
	}
}

// refuse answers a malformed request, of which raw is not yet on record.
func (s *stream) refuse(raw []byte) {
	s.keepBegun(raw)
	s.writeResponse(head{}, statusOnly(http.StatusBadRequest), true)
}

// serveRequest reads the body and answers. It reports whether another request may follow.
func (s *stream) serveRequest(h head) bool {
	record := s.network.record
	x := s.exchange(evidence.HTTP)
	x.Method, x.URL, x.Headers = h.method, h.target, append(x.Headers, h.headers...)
	e := record.begin(x)
	if hasToken(h.headers, "Expect", "100-continue") {
		s.write([]byte("HTTP/1.1 100 Continue\r\n\r\n"))
	}
	if unparsed, whole := s.readBody(h, e); !whole {
		record.finish(e)
		s.refuse(unparsed)
		return false
	}
	switch {
	case h.method == http.MethodConnect:
		// The server is using a proxy of its own. The bytes would go to that proxy, so it is the host charged.
		record.answered(e, http.StatusOK, nil)
		record.finish(e)
		s.write([]byte(tunnelOpen))
		s.serveTunnel()
		return false
	case hasToken(h.headers, "Upgrade", "websocket"):
		record.answered(e, http.StatusSwitchingProtocols, nil)
		record.finish(e)
		s.serveWebSocket(h)
		return false
	}
	last := h.http10 || hasToken(h.headers, "Connection", "close")
	s.writeResponse(h, s.respond(h, e), last)
	return true
}

const tunnelOpen = "HTTP/1.1 200 Connection established\r\n\r\n"

// serveTunnel serves what follows a CONNECT. Tunnels in tunnels are only
// recorded, since each would cost more stack.
func (s *stream) serveTunnel() {
	if !s.tunnelled {
		s.tunnelled = true
		s.dispatch()
	}
}

// readHead also returns the bytes that it read, for the case that they are no request.
func readHead(in *bufio.Reader) (h head, raw []byte, err error) {
	raw, err = wire.AppendLine(nil, in)
	line := requestLine.FindSubmatch(raw)
	if err != nil || line == nil {
		return h, raw, errMalformed
	}
	h = head{method: string(line[1]), target: string(line[2]), http10: line[3][0] == '0'}
	h.headers, raw, err = readFields(raw, in)
	if err != nil {
		return h, raw, err
	}
	h.chunked = hasToken(h.headers, "Transfer-Encoding", "chunked")
	if length := field(h.headers, "Content-Length"); length != "" && !h.chunked {
		h.length, err = strconv.ParseUint(length, 10, 63)
	}
	return h, raw, err
}

// readFields reads headers or trailers up to their blank line, and appends the bytes to raw.
func readFields(raw []byte, in *bufio.Reader) ([]evidence.Header, []byte, error) {
	var fields []evidence.Header
	for {
		start := len(raw)
		var err error
		if raw, err = wire.AppendLine(raw, in); err != nil {
			return nil, raw, err
		}
		line := strings.TrimSuffix(strings.TrimSuffix(string(raw[start:]), "\n"), "\r")
		if line == "" {
			return fields, raw, nil
		}
		name, value, ok := strings.Cut(line, ":")
		if !ok || !httpguts.ValidHeaderFieldName(name) || len(fields) == limits.Fields {
			return nil, raw, errMalformed
		}
		fields = append(fields, evidence.Header{Name: name, Value: strings.Trim(value, " \t")})
	}
}

// readBody reads a body into e. If it is not whole, it returns any bytes that it read and could not place.
func (s *stream) readBody(h head, e *entry) (unparsed []byte, whole bool) {
	if !h.chunked {
		return nil, s.copyBody(e, h.length, nil)
	}
	for {
		line, _ := wire.AppendLine(nil, s.in) // A line that was cut off does not match.
		chunk := chunkLine.FindSubmatch(line)
		if chunk == nil {
			return line, false
		}
		if len(chunk[2]) > 0 {
			s.network.record.annotate(e, evidence.Header{Name: ":chunk-extension", Value: string(chunk[2])})
		}
		size, _ := strconv.ParseUint(string(chunk[1]), 16, 64) // The pattern admits only what fits.
		if size == 0 {
			trailers, raw, err := readFields(nil, s.in)
			s.network.record.annotate(e, trailers...)
			return raw, err == nil
		}
		if !s.copyBody(e, size, nil) {
			return nil, false
		}
		if end, _ := wire.AppendLine(nil, s.in); string(end) != "\r\n" && string(end) != "\n" {
			return end, false
		}
	}
}

// writeResponse sends r, and hangs up if it is the last.
func (s *stream) writeResponse(h head, r response, last bool) {
	header := r.Header.Clone()
	if header == nil {
		header = http.Header{}
	}
	chunked := r.liveBody != nil && r.hasBody(h.method) && !h.http10
	switch {
	case chunked:
		header.Del("Content-Length")
		header.Set("Transfer-Encoding", "chunked")
	case r.liveBody == nil && r.hasBody(http.MethodGet):
		header.Set("Content-Length", strconv.Itoa(len(r.Body)))
	}
	if last {
		header.Set("Connection", "close")
	}
	var out bytes.Buffer
	fmt.Fprintf(&out, "HTTP/1.1 %03d %s\r\n", r.Status, http.StatusText(r.Status))
	_ = header.Write(&out) // Writing to a buffer cannot fail.
	out.WriteString("\r\n")
	if r.hasBody(h.method) {
		out.Write(r.Body)
	}
	s.write(out.Bytes())
	if r.liveBody != nil && !s.passOn(r.liveBody, chunked) {
		last = true
	}
	if last {
		_ = s.hangUp()
	}
}

// passOn copies a real host's body as it comes, and reports whether it was whole.
func (s *stream) passOn(body io.ReadCloser, chunked bool) bool {
	out := s.out
	if chunked {
		out = httputil.NewChunkedWriter(out)
	}
	s.sock.set(relaying)
	_, err := io.Copy(out, body)
	s.sock.set(working)
	_ = body.Close() // The exchange is on record before the client sees its end.
	if chunked && err == nil {
		s.write([]byte("0\r\n\r\n"))
	}
	return err == nil
}

// field returns the first value of a header, or "".
func field(headers []evidence.Header, name string) string {
	for _, h := range headers {
		if strings.EqualFold(h.Name, name) {
			return h.Value
		}
	}
	return ""
}

func hasToken(headers []evidence.Header, name, token string) bool {
	return httpguts.HeaderValuesContainsToken([]string{field(headers, name)}, token)
}
