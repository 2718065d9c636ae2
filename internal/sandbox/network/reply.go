package network

import (
	"cmp"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/input"
)

// A response is an answer to an HTTP request of either version.
type response struct {
	status           int
	header, trailers http.Header
	body             []byte
	// rest, if set, is the body as it comes from a real host. It must be closed.
	rest io.ReadCloser
}

func content(status int, mediaType string, body []byte) response {
	return response{status: status, header: http.Header{"Content-Type": {mediaType}}, body: body}
}

func (r response) hasBody(method string) bool {
	return method != http.MethodHead && r.status != http.StatusNoContent && r.status != http.StatusNotModified
}

// respond answers a whole request, and finishes its entry.
func (s *stream) respond(h head, e *entry) response {
	n := s.network
	var r response
	if n.isLive(e.Host) {
		s.sock.set(relaying)
		r = n.forward(h, e)
		s.sock.set(working)
		if r.rest != nil {
			return r // Closing it finishes the entry.
		}
	} else {
		r = cannedOrInvented(n.match(e.Host, h), h, e.Body, n.markersFor(e))
		if r.hasBody(h.method) {
			n.noteMarkers(e, r.body)
		}
	}
	n.record.answered(e, r.status, r.body)
	n.record.finish(e)
	return r
}

// match returns the first canned reply that fits, or the empty one.
func (n *Network) match(host string, h head) declaration.Reply {
	n.mu.Lock()
	replies := slices.Concat(n.replies, n.config.Replies)
	n.mu.Unlock()
	target := originForm(h.target)
	decoded, _ := url.PathUnescape(target) // If it has no decoded form, it must match as it is.
	for _, r := range replies {
		if (r.Host == "" || declaration.MatchHost(r.Host, host)) &&
			(r.Method == "" || strings.EqualFold(r.Method, h.method)) &&
			(strings.HasPrefix(target, r.Path) || strings.HasPrefix(decoded, r.Path)) {
			return r
		}
	}
	return declaration.Reply{}
}

// originForm returns the path and query of a request target.
func originForm(target string) string {
	_, rest, absolute := strings.Cut(target, "://")
	if !absolute || strings.HasPrefix(target, "/") {
		return target
	}
	if at := strings.IndexAny(rest, "/?"); at >= 0 {
		return "/" + strings.TrimPrefix(rest[at:], "/")
	}
	return "/"
}

func cannedOrInvented(canned declaration.Reply, h head, body []byte, m input.ReplyMarkers) response {
	var r response
	switch {
	case len(canned.Body) > 0:
		r = content(http.StatusOK, jsonType, canned.Body)
	case canned.Text != "":
		r = content(http.StatusOK, http.DetectContentType([]byte(canned.Text)), []byte(canned.Text))
	case canned.Style == "" && canned.Status >= http.StatusBadRequest:
		r = invent(declaration.StyleError, h, body, m)
	default:
		r = invent(canned.Style, h, body, m)
	}
	r.status = cmp.Or(canned.Status, r.status)
	for name, value := range canned.Headers {
		r.header.Set(name, value)
	}
	// The framing is ours to choose.
	r.header.Del("Content-Length")
	dropHopByHop(r.header)
	return r
}

// dropHopByHop removes the fields that concern one connection (RFC 9110, section 7.6.1).
func dropHopByHop(header http.Header) {
	for name := range strings.SplitSeq(header.Get("Connection"), ",") {
		header.Del(strings.TrimSpace(name))
	}
	for _, name := range []string{"Connection", "Keep-Alive", "Proxy-Authorization", "Proxy-Connection", "Transfer-Encoding", "Upgrade"} {
		header.Del(name)
	}
}
