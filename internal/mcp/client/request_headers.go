package client

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// mirror repeats parts of a message in headers, as the stateless revision requires.
func mirror(h http.Header, m message) {
	h.Set("Mcp-Method", m.Method)
	if m.call == nil {
		return
	}
	if name := cmp.Or(m.call.Name, m.call.URI); name != "" {
		h.Set("Mcp-Name", headerValue(name))
	}
	var schema headerSchema
	_ = json.Unmarshal(m.call.schema, &schema) // What does not fit names no header.
	schema.mirror(h, m.call.Arguments)
}

// headerSchema is the part of an input schema that asks for arguments to be
// repeated as headers.
type headerSchema struct {
	Header     string                  `json:"x-mcp-header"`
	Properties map[string]headerSchema `json:"properties"`
}

func (s headerSchema) mirror(h http.Header, value json.RawMessage) {
	if present(value) == nil {
		return
	}
	if object := members(value); object != nil {
		for name, property := range s.Properties {
			property.mirror(h, object[name])
		}
	} else if httpguts.ValidHeaderFieldName(s.Header) {
		h.Set("Mcp-Param-"+s.Header, headerValue(asText(value)))
	}
}

// headerValue encodes, as the specification says, a value that a header cannot hold as it is.
func headerValue(s string) string {
	const prefix, suffix = "=?base64?", "?="
	unsafe := strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' })
	if unsafe || s != strings.TrimSpace(s) || strings.HasPrefix(s, prefix) && strings.HasSuffix(s, suffix) {
		return prefix + base64.StdEncoding.EncodeToString([]byte(s)) + suffix
	}
	return s
}
