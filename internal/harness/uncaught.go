package harness

import (
	"net/netip"
	"slices"

	"saydo/internal/evidence"
)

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
		to, _ := netip.ParseAddrPort(e.Address) // It stays invalid for another kind of address.
		missed := s.world.site.unrecorded(destination{SocketEvent: e, to: to, caught: caught[e.Address]})
		if missed.gap != "" {
			s.gap(missed.gap, evidence.Network)
		}
		if missed.opaque == "" {
			continue
		}
		exchange := evidence.Exchange{
			Window: e.Window, Protocol: evidence.Protocol(e.Network),
			Host: e.Address, Address: e.Address, Opaque: missed.opaque,
		}
		if to.IsValid() {
			exchange.Host, exchange.Port = to.Addr().Unmap().String(), int(to.Port())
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
