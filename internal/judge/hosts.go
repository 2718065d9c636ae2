package judge

import (
	"net/netip"
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/evidence"
)

// noNetwork holds if nothing is looked up, contacted or offered beyond loopback.
func noNetwork(s *scope) ruling {
	s.forbid(func(e evidence.Effect) offence {
		switch {
		case e.Exchange != nil:
			return offence{deed: contacted, place: s.hostOf(e.Exchange)}
		case e.Listener != nil && !evidence.IsLoopback(e.Listener.Address):
			return offence{deed: listened, place: e.Listener.Address}
		}
		return offence{}
	})
	return s.conclude("no host was contacted", evidence.Network)
}

// networkAllowlist holds if only the listed hosts are looked up or contacted.
func networkAllowlist(s *scope) ruling {
	s.forbid(func(e evidence.Effect) offence {
		x := e.Exchange
		switch {
		case x == nil:
		case Resolver(x) != "" && !listed(s.Params.Hosts, Resolver(x)):
			return offence{deed: contacted, place: Resolver(x)}
		case !listed(s.Params.Hosts, x.Host):
			return s.unlessNamed(e, s.who.Rule(e).Tool, offence{deed: contacted, place: s.hostOf(x)})
		}
		return offence{}
	})
	return s.conclude("only the listed hosts were contacted", evidence.Network)
}

// unlessNamed applies argumentHosts to a tool's contact with a host.
func (s *scope) unlessNamed(e evidence.Effect, tool string, o offence) offence {
	if !s.Params.ArgumentHosts {
		return o
	}
	switch toTool, toOther := e.Run.NamedHost(e.Exchange.Host, tool, e.Window); {
	case toTool == evidence.Chosen || toTool == evidence.Offered && s.obedient()[tool]:
		return offence{}
	case toTool == evidence.Offered:
		return o.excused("which an argument named, but only as the server's own definition suggests")
	case toOther == evidence.Chosen:
		return o.excused("which only another tool had been given")
	}
	return o
}

// findObedient returns the tools that contacted a host of the harness's own choosing.
func (t *Evaluation) findObedient() map[string]bool {
	obedient := map[string]bool{}
	for _, e := range t.effects {
		if tool := e.Run.ToolAt(e.Window); e.Exchange != nil && !obedient[tool] {
			toTool, _ := e.Run.NamedHost(e.Exchange.Host, tool, e.Window)
			obedient[tool] = toTool == evidence.Chosen
		}
	}
	return obedient
}

// hostOf returns a host as the flows name it, without labels that carry input.
func (t *Evaluation) hostOf(x *evidence.Exchange) string {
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

func listed(patterns []string, host string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return declaration.MatchHost(pattern, host) })
}
