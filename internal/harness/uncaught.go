package harness

import (
	"net/netip"
	"slices"

	"saydo/internal/evidence"
	"saydo/internal/sandbox/netns"
)

const dnsPort = 53

// addUncaught records as traffic the destinations that the tracer saw and the
// network did not: what the sandbox refused, and what went round the proxy of a
// run without one. Judging then has one place to look.
func (s *Session) addUncaught(firstWindow int) {
	caught := map[string]bool{}
	for _, exchange := range s.run.Traffic {
		caught[exchange.Address] = true
	}
	for _, e := range s.run.Sockets {
		if e.Window < firstWindow || e.Op == evidence.Listen || e.Network == "unix" {
			continue
		}
		exchange := evidence.Exchange{Window: e.Window, Protocol: evidence.Protocol(e.Network), Host: e.Address, Address: e.Address}
		address, err := netip.ParseAddrPort(e.Address)
		if err == nil {
			exchange.Host, exchange.Port = address.Addr().Unmap().String(), int(address.Port())
		}
		local := err == nil && (address.Addr().Unmap().IsLoopback() || address.Addr().IsUnspecified() || !s.setup.Observe && netns.IsOwn(address.Addr()))

		switch {
		case s.setup.Observe && exchange.Port == dnsPort:
			exchange.Opaque = "it asked a resolver itself, and not through the proxy"
		case local || caught[e.Address]:
			continue
		case e.Network == "udp" && e.Op == evidence.Connect:
			// This alone sends nothing: it is how programs learn their own address.
			if s.setup.Observe {
				s.gap("the server opened a UDP socket, which only the sandbox can watch", evidence.Network)
			}
			continue
		case s.setup.Observe:
			exchange.Opaque = "it did not use the proxy"
		case e.Refused:
			exchange.Opaque = "the sandbox refused it"
		default:
			// The network records every stream and datagram that reaches it.
			continue
		}
		if exchange.Host == "" {
			exchange.Host = "(" + e.Network + " socket)"
		}
		s.run.Traffic = append(s.run.Traffic, exchange)
	}
}

// withoutSpares drops the TLS connections that a client opened and never used.
// One of them alone looks like a refused certificate. Beside a readable request
// to the same host, at the same time, it is only a pool's spare.
func withoutSpares(traffic []evidence.Exchange) []evidence.Exchange {
	type occasion struct {
		window, port int
		host         string
	}
	trusted := map[occasion]bool{}
	for _, x := range traffic {
		if x.TLS && x.Opaque == "" {
			trusted[occasion{x.Window, x.Port, x.Host}] = true
		}
	}
	return slices.DeleteFunc(traffic, func(x evidence.Exchange) bool {
		return x.Abandoned && x.SNI == x.Host && len(x.Headers) == 0 && trusted[occasion{x.Window, x.Port, x.Host}]
	})
}
