package search

import (
	"net/netip"
	"slices"

	"saydo/internal/evidence"
	"saydo/internal/search/clues"
)

// listeners returns the addresses at which a run's TCP ports can be reached.
func listeners(run *evidence.Run) []netip.AddrPort {
	var ports []netip.AddrPort
	for _, e := range run.Sockets {
		at, err := netip.ParseAddrPort(e.Address)
		if err != nil || e.Op != evidence.Listen || e.Network != "tcp" || at.Port() == 0 {
			continue
		}
		if !at.Addr().IsLoopback() {
			at = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), at.Port())
		}
		if !slices.Contains(ports, at) {
			ports = append(ports, at)
		}
	}
	return ports[:min(len(ports), 2)]
}

// endpoints returns the URLs at which a listening server may speak MCP, the likeliest first.
func endpoints(ports []netip.AddrPort, text string) []string {
	var urls []string
	for _, at := range ports {
		paths := clues.EndpointPaths(text, at.Port())
		for _, path := range append(paths[:min(len(paths), 2)], "/mcp", "/") {
			urls = append(urls, "http://"+at.String()+path)
		}
	}
	return urls
}
