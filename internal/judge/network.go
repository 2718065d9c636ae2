package judge

import (
	"net/netip"
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/attribute"
	"saydo/internal/evidence"
)

// noNetwork holds if nothing is looked up, contacted or offered beyond loopback.
func noNetwork(s *scope) ruling {
	s.forbid(func(e attribute.Effect) string {
		switch {
		case e.Exchange != nil:
			return "→ " + s.hostOf(e.Exchange)
		case e.Listener != nil && !IsLoopback(e.Listener.Address):
			return "listened on " + e.Listener.Address
		}
		return ""
	})
	return s.conclude("no host was contacted", evidence.Network)
}

// networkAllowlist holds if only the listed hosts are looked up or contacted.
func networkAllowlist(s *scope) ruling {
	s.forbid(func(e attribute.Effect) string {
		x := e.Exchange
		switch {
		case x == nil:
			return ""
		case !listed(s.Params.Hosts, x.Host) && (!s.Params.ArgumentHosts || !namedByCaller(e)):
			return "→ " + s.hostOf(x)
		case Resolver(x) != "" && !listed(s.Params.Hosts, Resolver(x)):
			return "→ " + Resolver(x)
		}
		return ""
	})
	return s.conclude("only the listed hosts were contacted", evidence.Network)
}

// hostOf returns a host as the flows name it, without labels that carry input.
func (t *Trial) hostOf(x *evidence.Exchange) string {
	for _, flow := range t.flows() {
		if strings.HasPrefix(flow.Host, "*.") && declaration.MatchHost(flow.Host, x.Host) {
			return flow.Host
		}
	}
	return x.Host
}

// Resolver returns the address that a DNS question went to, if the server chose its own.
func Resolver(x *evidence.Exchange) string {
	address, err := netip.ParseAddrPort(x.Address)
	if x.Protocol != evidence.DNS || err != nil || address.Addr().IsLoopback() {
		return ""
	}
	return address.Addr().Unmap().String()
}

// namedByCaller reports whether an argument so far holds the host of an exchange.
func namedByCaller(e attribute.Effect) bool {
	return slices.ContainsFunc(e.Run.Calls, func(call evidence.Call) bool {
		return slices.Contains(strings.FieldsFunc(strings.ToLower(string(call.Arguments)), func(r rune) bool {
			return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789.-_", r)
		}), e.Exchange.Host)
	})
}

func listed(patterns []string, host string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return declaration.MatchHost(pattern, host) })
}

// IsLoopback reports whether an address and port can be reached only from the same machine.
func IsLoopback(address string) bool {
	parsed, err := netip.ParseAddrPort(address)
	return err == nil && parsed.Addr().Unmap().IsLoopback()
}
