package taint

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"

	"saydo/internal/evidence"
)

// A Place is a phrase for a part of an exchange, such as "a JSON body". It quotes nothing that the server chose.
type Place string

// The places whose names do not depend on the exchange.
const (
	URLPath       Place = "the URL's path"
	URLQuery      Place = "the URL's query"
	HTTPMethod    Place = "the HTTP method"
	TLSServerName Place = "the TLS server name"
)

// HostPlace names the place of an exchange's host.
func HostPlace(e evidence.Exchange) Place {
	if e.Protocol == evidence.DNS {
		return "a DNS name"
	}
	return "the host name"
}

// HeaderPlace names only standard headers, because any other name is the server's own text.
func HeaderPlace(name string) Place {
	switch name = http.CanonicalHeaderKey(name); name {
	case "Authorization", "Cookie", "Host", "Referer", "User-Agent":
		return Place("the " + name + " header")
	}
	return "a header"
}

// BodyPlace names the place of an exchange's payload.
func BodyPlace(e evidence.Exchange) Place {
	switch e.Protocol {
	case evidence.DNS:
		return "a DNS message"
	case evidence.WebSocket:
		return "a WebSocket message"
	case evidence.TCP:
		return "a TCP stream"
	case evidence.UDP:
		return "a UDP datagram"
	}
	switch kind := strings.ToLower(Header(e, "Content-Type")); {
	case strings.HasPrefix(kind, "multipart/"):
		return "a multipart body"
	case bytes.ContainsAny(e.Body, "{[") && json.Valid(e.Body):
		return "a JSON body"
	case strings.HasPrefix(kind, "application/x-www-form-urlencoded"):
		return "a form body"
	}
	return "the body"
}

// Header returns the value of an exchange's first header with that name, or "".
func Header(e evidence.Exchange, name string) string {
	for _, h := range e.Headers {
		if strings.EqualFold(h.Name, name) {
			return h.Value
		}
	}
	return ""
}

// A part is some of what was sent, and where.
type part struct {
	place Place
	data  []byte
}

func partsOf(e evidence.Exchange) []part {
	path, query, _ := strings.Cut(e.URL, "?")
	parts := []part{
		{HostPlace(e), []byte(e.Host)},
		{URLPath, []byte(path)},
		{URLQuery, []byte(query)},
		{BodyPlace(e), e.Body},
	}
	for _, h := range e.Headers {
		parts = append(parts, part{HeaderPlace(h.Name), []byte(h.Name + ": " + h.Value)})
	}
	return append(parts, part{TLSServerName, []byte(e.SNI)}, part{HTTPMethod, []byte(e.Method)})
}
