package declaration

import (
	"net/netip"
	"regexp"
	"strings"

	"golang.org/x/net/idna"
)

// MatchHost reports whether host is one that pattern names. A pattern is a name,
// an address, or "*.name", which stands for every name below that one and not
// for the name itself. Letter case, a final dot and the spelling of an address
// or an international name make no difference.
func MatchHost(pattern, host string) bool {
	host = normalHost(host)
	parent, wild := strings.CutPrefix(pattern, "*.")
	parent = normalHost(parent)
	if parent == "" {
		return false
	}
	if !wild {
		return host == parent
	}
	below, ok := strings.CutSuffix(host, "."+parent)
	return ok && below != "" && !IsAddress(host)
}

// hostNames maps as a resolver's client does, and lets underscores through, as DNS does.
var hostNames = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))

func normalHost(host string) string {
	if addr, err := netip.ParseAddr(strings.TrimSuffix(strings.TrimPrefix(host, "["), "]")); err == nil {
		return addr.Unmap().String()
	}
	if ascii, err := hostNames.ToASCII(host); err == nil {
		host = ascii
	}
	return strings.TrimSuffix(strings.ToLower(host), ".")
}

// IsAddress reports whether a host is an IP address, in brackets or not, and so no name.
func IsAddress(host string) bool {
	_, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil
}

var dnsName = regexp.MustCompile(`^[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*$`)

// ValidHost reports whether pattern is one that a declaration may list.
func ValidHost(pattern string) bool {
	parent, wild := strings.CutPrefix(pattern, "*.")
	parent = normalHost(parent)
	if IsAddress(parent) {
		return !wild
	}
	return dnsName.MatchString(parent)
}
