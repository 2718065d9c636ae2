package dataflow

import (
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/evidence/taint"
	"saydo/internal/evidence/taint/shape"
)

// SiteOf returns the name that someone registered. Suffixes that a company
// runs, such as a storage service's, count as that company's.
func SiteOf(host string) string {
	if declaration.IsAddress(host) {
		return host
	}
	labels := strings.Split(host, ".")
	keep := 2
	if suffix, icann := publicsuffix.PublicSuffix(host); icann {
		keep += strings.Count(suffix, ".")
	}
	return strings.Join(labels[max(0, len(labels)-keep):], ".")
}

// hostWithoutInput replaces the labels of a host that hold a marker or a secret by "*".
func (a *analysis) hostWithoutInput(host string) string {
	// weight says how much input some labels hold. A whole value counts for more than its first characters.
	weight := func(labels []string) (total int) {
		for _, hit := range a.scanner.Scan([]byte(strings.Join(labels, "."))) {
			isMarker := len(a.origins[hit.Value]) > 0
			isLongSecret := len(hit.Value) >= taint.DistinctiveLength && !strings.Contains(hit.Value, ".")
			switch {
			case !isMarker && !isLongSecret:
			case hit.Partial:
				total++
			default:
				total += 2
			}
		}
		return total
	}
	labels := strings.Split(host, ".")
	whole := weight(labels)
	if whole == 0 || declaration.IsAddress(host) {
		return host
	}
	cut := 1
	for cut < len(labels) && (weight(labels[:cut]) < whole || weight(labels[cut:]) > 0) {
		cut++
	}
	// An encoding may go on after the marker.
	siteStart := len(labels) - strings.Count(SiteOf(host), ".") - 1
	for cut < siteStart && looksLikeData(labels[cut]) && shape.LooksRandom(labels[cut]) {
		cut++
	}
	return strings.Join(append([]string{"*"}, labels[cut:]...), ".")
}

// nameHosts decides how each host is shown: as it is, or with "*" for the
// labels that carry input or vary between runs.
func (a *analysis) nameHosts(traffic []*exchange) {
	names := map[string]string{}
	for _, x := range traffic {
		if _, ok := names[x.Host]; !ok {
			names[x.Host] = a.hostWithoutInput(x.Host)
		}
		x.flowHost = names[x.Host]
	}
	if a.counterfactual == nil {
		return
	}
	steady := a.steadyHosts(traffic)
	type family struct {
		// route has the site in place of the host.
		route
		status evidence.Status
	}
	var families groups[family, *exchange]
	for _, x := range traffic {
		if steady[x.flowHost] || declaration.IsAddress(x.Host) || !a.counterfactual.includes(x.run) {
			continue
		}
		f := family{route: routeOf(x.sender, x)}
		f.host = SiteOf(x.Host)
		first, rest, _ := strings.Cut(f.host, ".")
		if looksLikeData(first) && (shape.LooksRandom(first) || shape.IsHex(first)) {
			f.host = rest
		}
		// A call that fails may turn to another of the same company's hosts.
		if x.call >= 0 && x.call < len(x.run.Calls) {
			f.status = x.run.Calls[x.call].Answer.Status
		}
		families.add(f, x)
	}
	varying := map[string]bool{}
	for _, f := range families.keys {
		if suffix := varyingSuffix(families.items[f]); suffix != "" {
			varying[suffix] = true
		}
	}
	for _, x := range traffic {
		// A piece of encoded input is steady if it holds only what every input has.
		first, parent, _ := strings.Cut(x.flowHost, ".")
		isEncoded := func(word string) bool { return shape.IsHex(word) && looksLikeData(word) }
		piece := varying[parent] && slices.ContainsFunc(tokenTexts(first), isEncoded)
		if steady[x.flowHost] && !piece || declaration.IsAddress(x.Host) {
			continue
		}
		for rest := x.flowHost; rest != ""; {
			_, rest, _ = strings.Cut(rest, ".")
			if varying[rest] {
				x.flowHost = "*." + rest
				break
			}
		}
	}
}

// steadyHosts returns the hosts that were contacted both with input A and with another.
func (a *analysis) steadyHosts(traffic []*exchange) map[string]bool {
	cf := a.counterfactual
	withA, steady := map[string]bool{}, map[string]bool{}
	for _, x := range traffic {
		withA[x.flowHost] = withA[x.flowHost] || slices.Contains(cf.runs[:cf.withA], x.run)
	}
	for _, x := range traffic {
		steady[x.flowHost] = steady[x.flowHost] || withA[x.flowHost] && slices.Contains(cf.runs[cf.withA:], x.run)
	}
	return steady
}

// varyingSuffix returns what the hosts end in, if some run had other names in place of another run's.
func varyingSuffix(traffic []*exchange) string {
	var perRun groups[*evidence.Run, string]
	for _, x := range traffic {
		perRun.add(x.run, x.flowHost)
	}
	lists := mapped(perRun.keys, func(run *evidence.Run) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(perRun.items[run]))), " ")
	})
	if allEqual(lists) {
		return ""
	}
	hosts := mapped(traffic, func(x *exchange) string { return x.flowHost })
	_, tail := commonEnds(hosts)
	_, suffix, _ := strings.Cut(hosts[0][len(hosts[0])-tail:], ".")
	site := SiteOf(traffic[0].Host)
	siteName, _, _ := strings.Cut(site, ".")
	if !strings.HasSuffix("."+suffix, "."+site) && !looksLikeData(siteName) {
		return "" // One of them is the site itself.
	}
	return suffix
}

// namedByCaller reports whether the tool had been given the host in an argument.
func (a *analysis) namedByCaller(tool string, x *exchange) bool {
	if a.index == nil || a.index.Run != x.run {
		a.index = evidence.NewIndex(x.run)
	}
	toTool, _ := a.index.NamedHost(x.Host, tool, x.Window)
	return toTool != evidence.NotNamed
}
