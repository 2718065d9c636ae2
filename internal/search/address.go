package search

import (
	"maps"
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/credential"
	"saydo/internal/evidence"
	"saydo/internal/input"
	"saydo/internal/search/clues"
)

// withoutBaseURLs returns a launch less the web addresses that it adds to another,
// and whether there were any. Such an address may replace the server's real host.
func withoutBaseURLs(launch, before declaration.Launch) (_ declaration.Launch, found bool) {
	all := len(launch.Env)
	launch.Env = maps.Clone(launch.Env)
	maps.DeleteFunc(launch.Env, func(name, value string) bool {
		return before.Env[name] == "" && strings.TrimPrefix(value, "https://") == input.ServiceHost
	})
	return launch, len(launch.Env) < all
}

// hasOwnBackend reports whether a call has reached a host that the server chose itself.
func hasOwnBackend(run *evidence.Run) bool {
	return slices.ContainsFunc(run.Traffic, func(x evidence.Exchange) bool {
		_, during := run.CallAt(x.Window)
		return during && x.Host != "" && !strings.HasSuffix("."+x.Host, ".example.test")
	})
}

// credentialFirst leaves out the addresses of a line such as "set KEY or URL",
// until its credential has been tried.
func credentialFirst(group clues.VariableGroup, env map[string]string) []string {
	isUntried := func(name string) bool { return credential.Named(name) && env[name] == "" }
	if group.Either && slices.ContainsFunc(group.Names, isUntried) {
		return slices.DeleteFunc(group.Names, clues.IsAddressVariable)
	}
	return group.Names
}
