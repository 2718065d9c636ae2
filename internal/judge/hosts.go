package judge

import (
	"net/netip"
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/evidence"
)

// unlessNamed applies the argumentHosts parameter to the offence of a tool's contact with a host.
func (s *scope) unlessNamed(e evidence.Effect, tool string, o offence) offence {
	if !s.Params.ArgumentHosts {
		return o
	}
	toTool, toOther := e.Run.NamedHost(e.Exchange.Host, tool, e.Window)
	switch {
	case toTool == evidence.Chosen || toTool == evidence.Offered && s.hostFollowers()[tool]:
		return offence{}
	case toTool == evidence.Offered:
		return o.excused("which an argument named, but only as the server's own definition suggests")
	case toOther == evidence.Chosen:
		return o.excused("which only another tool had been given")
	}
	return o
}

// findHostFollowers returns the tools that contacted a host which the harness chose for their argument.
// Such a tool goes wherever it is told to, so a host that its definition offers is the caller's too.
func (ev *Evaluation) findHostFollowers() map[string]bool {
	followers := map[string]bool{}
	for _, e := range ev.effects {
		if tool := e.Run.ToolAt(e.Window); e.Exchange != nil && !followers[tool] {
			toTool, _ := e.Run.NamedHost(e.Exchange.Host, tool, e.Window)
			followers[tool] = toTool == evidence.Chosen
		}
	}
	return followers
}

// hostOf returns a host as the flows name it, without labels that carry input.
func (ev *Evaluation) hostOf(x *evidence.Exchange) string {
	for _, flow := range ev.flows() {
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

// matchesHost reports whether any of the patterns names a host.
func matchesHost(patterns []string, host string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return declaration.MatchHost(pattern, host) })
}
