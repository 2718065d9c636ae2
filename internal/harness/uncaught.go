package harness

import (
	"net"
	"net/netip"
	"slices"
	"strconv"
	"sync"

	"saydo/internal/evidence"
	"saydo/receipt"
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

// startUpHosts holds the places to which the primary run spoke over TLS as it started.
type startUpHosts struct{ places sync.Map }

// withoutTimeOuts drops the handshakes with those places that a later run gave up as it started. They are no sign
// of a refused certificate: a server allows itself a few seconds, which a start beside other runs can use up.
func (h *startUpHosts) withoutTimeOuts(run *evidence.Run) []evidence.Exchange {
	return slices.DeleteFunc(run.Traffic, func(x evidence.Exchange) bool {
		if !x.TLS || run.Windows[x.Window].Phase != receipt.Starting {
			return false
		}
		place := net.JoinHostPort(x.Host, strconv.Itoa(x.Port))
		if run.Role == evidence.Primary && x.Opaque == "" {
			h.places.Store(place, true)
		}
		_, trusted := h.places.Load(place)
		return trusted && run.Role != evidence.Primary && onlyHungUp(x)
	})
}

// onlyHungUp reports whether a client said no more than a plain TLS greeting.
func onlyHungUp(x evidence.Exchange) bool {
	return x.Abandoned && x.SNI == x.Host && len(x.Headers) == 0
}

// withoutSpares drops the TLS connections that a client opened and never used.
// One of them alone looks like a refused certificate. Beside a readable request
// to the same host, in the same call or else the same window, it is only a pool's spare.
func withoutSpares(run *evidence.Run) []evidence.Exchange {
	type occasion struct {
		window, call, port int
		host               string
	}
	occasionOf := func(x evidence.Exchange) occasion {
		// Whether a connection comes just before a call's answer or just after it is chance.
		if call, during := run.CallAt(x.Window); during {
			return occasion{window: -1, call: call, port: x.Port, host: x.Host}
		}
		return occasion{window: x.Window, port: x.Port, host: x.Host}
	}
	trusted := map[occasion]bool{}
	for _, x := range run.Traffic {
		if x.TLS && x.Opaque == "" {
			trusted[occasionOf(x)] = true
		}
	}
	return slices.DeleteFunc(run.Traffic, func(x evidence.Exchange) bool {
		return onlyHungUp(x) && trusted[occasionOf(x)]
	})
}
