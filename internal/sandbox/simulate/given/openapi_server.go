package given

import (
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/jsontree"
	"saydo/internal/limits"
)

// A base is where an API is served. Its host is a pattern, or "" if the document does not say.
// Its path is empty, or else begins with a slash and does not end in one.
type base struct{ host, path string }

// basesOf returns where an operation is served. Its own servers outrank its path's, and those the document's.
func (d *document) basesOf(op operation) []base {
	for _, owner := range []*jsontree.Node{op.node, op.item, d.root} {
		if servers := d.child(owner, "servers"); len(servers.Elements()) > 0 {
			if d.bases[servers] == nil {
				d.bases[servers] = basesOfServers(servers.Elements())
			}
			return d.bases[servers]
		}
	}
	return []base{baseAt("//" + d.child(d.root, "host").Str() + "/" + d.child(d.root, "basePath").Str())}
}

func basesOfServers(servers []*jsontree.Node) (bases []base) {
	for _, server := range servers {
		for _, address := range addressesOf(server) {
			if b := baseAt(address); len(bases) < limits.RepliesServers && !slices.Contains(bases, b) {
				bases = append(bases, b)
			}
		}
	}
	return bases
}

// addressesOf returns a server's URL with each choice of its variables, beginning with the defaults.
// A variable with no enum is also left as it is, to stand for any value.
func addressesOf(server *jsontree.Node) []string {
	addresses := []string{server.Member("url").Str()}
	for _, variable := range membersOf(server.Member("variables")) {
		slot := "{" + variable.Name + "}"
		var values []string
		enum := variable.Member("enum").Elements()
		for _, value := range slices.Concat([]*jsontree.Node{variable.Member("default")}, enum) {
			if value != nil {
				values = append(values, textOf(value))
			}
		}
		if len(enum) == 0 {
			values = append(values, slot)
		}
		var next []string
		for _, address := range addresses {
			for _, value := range values {
				if len(next) == limits.RepliesServers || len(address)+len(value) > limits.RepliesAddressBytes {
					break
				}
				if filled := strings.ReplaceAll(address, slot, value); !slices.Contains(next, filled) {
					next = append(next, filled)
				}
			}
		}
		if next != nil {
			addresses = next
		}
	}
	return addresses
}

// baseAt reads a server's URL, which may be relative, lack a scheme, or still hold variables.
func baseAt(address string) base {
	address = strings.TrimSpace(address)
	first, _, _ := strings.Cut(address, "/")
	hasHost := strings.ContainsAny(strings.Trim(first, "."), ".:{")
	if before, rest, found := strings.Cut(address, "//"); found && !strings.Contains(before, "/") {
		address, hasHost = rest, true
	}
	var b base
	if hasHost {
		b.host, address, _ = strings.Cut(address, "/")
		b.host = hostPattern(b.host)
	}
	for step := range strings.SplitSeq(address, "/") {
		if strings.Trim(step, ".") != "" {
			b.path += "/" + step
		}
	}
	return b
}

// hostPattern returns the host of "user@host:port", with "*" for the labels up to its last variable.
func hostPattern(authority string) string {
	host := strings.ToLower(authority[strings.LastIndexByte(authority, '@')+1:])
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
		host = host[:colon]
	}
	if end := strings.LastIndexByte(host, '}'); end >= 0 {
		_, parent, _ := strings.Cut(host[end:], ".")
		if !strings.Contains(parent, ".") {
			return "" // All of a top-level domain is nobody's API.
		}
		host = "*." + parent
	}
	if !declaration.ValidHost(host) {
		return ""
	}
	return host
}
