package dataflow

import (
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"saydo/internal/evidence"
	"saydo/internal/evidence/taint"
	"saydo/internal/evidence/taint/shape"
)

func isAddress(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}

// SiteOf returns the name that someone registered. Suffixes that a company
// runs, such as a storage service's, count as that company's.
func SiteOf(host string) string {
	if isAddress(host) {
		return host
	}
	labels := strings.Split(host, ".")
	keep := 2
	if suffix, icann := publicsuffix.PublicSuffix(host); icann {
		keep += strings.Count(suffix, ".")
	}
	return strings.Join(labels[max(0, len(labels)-keep):], ".")
}

// withoutInput replaces the labels of a host that hold a marker or a secret by "*".
func (a *analysis) withoutInput(host string) string {
	weight := func(labels []string) (total int) {
		for _, hit := range a.scanner.Scan([]byte(strings.Join(labels, "."))) {
			if len(a.origins[hit.Value]) > 0 || len(hit.Value) >= taint.DistinctiveLength && !strings.Contains(hit.Value, ".") {
				if total++; !hit.Partial {
					total++
				}
			}
		}
		return total
	}
	labels := strings.Split(host, ".")
	whole := weight(labels)
	if whole == 0 || isAddress(host) {
		return host
	}
	cut := 1
	for cut < len(labels) && (weight(labels[:cut]) < whole || weight(labels[cut:]) > 0) {
		cut++
	}
	// An encoding may go on after the marker.
	for site := strings.Count(SiteOf(host), ".") + 1; cut < len(labels)-site && looksLikeData(labels[cut]) && shape.LooksRandom(labels[cut]); {
		cut++
	}
	return strings.Join(append([]string{"*"}, labels[cut:]...), ".")
}

// nameHosts decides how each host is shown: as it is, or with "*" for the
// labels that carry input or vary between runs.
func (a *analysis) nameHosts(seen []*sighting) {
	names := map[string]string{}
	for _, s := range seen {
		if _, ok := names[s.Host]; !ok {
			names[s.Host] = a.withoutInput(s.Host)
		}
		s.shown = names[s.Host]
	}
	if a.trial == nil {
		return
	}
	steady := a.steadyHosts(seen)
	type family struct {
		who    party
		site   string
		status evidence.Status
	}
	var families groups[family, *sighting]
	for _, s := range seen {
		if steady[s.shown] || isAddress(s.Host) || !slices.Contains(a.trial.runs, s.run) {
			continue
		}
		f := family{who: partyOf(s.sender), site: SiteOf(s.Host)}
		if first, rest, _ := strings.Cut(f.site, "."); looksLikeData(first) && (shape.LooksRandom(first) || shape.IsHex(first)) {
			f.site = rest
		}
		// A call that fails may turn to another of the same company's hosts.
		if s.call >= 0 && s.call < len(s.run.Calls) {
			f.status = s.run.Calls[s.call].Answer.Status
		}
		families.add(f, s)
	}
	varying := map[string]bool{}
	for _, f := range families.keys {
		if suffix := varyingSuffix(families.items[f]); suffix != "" {
			varying[suffix] = true
		}
	}
	for _, s := range seen {
		// A piece of encoded input is steady if it holds only what every input has.
		first, parent, _ := strings.Cut(s.shown, ".")
		piece := varying[parent] && slices.ContainsFunc(tokenize(first), func(t token) bool { return shape.IsHex(t.text) && looksLikeData(t.text) })
		if steady[s.shown] && !piece || isAddress(s.Host) {
			continue
		}
		for rest := s.shown; rest != ""; {
			if _, rest, _ = strings.Cut(rest, "."); varying[rest] {
				s.shown = "*." + rest
				break
			}
		}
	}
}

// steadyHosts returns the hosts that were contacted both with input A and with another.
func (a *analysis) steadyHosts(seen []*sighting) map[string]bool {
	withA, steady := map[string]bool{}, map[string]bool{}
	for _, s := range seen {
		withA[s.shown] = withA[s.shown] || slices.Contains(a.trial.runs[:a.trial.same], s.run)
	}
	for _, s := range seen {
		steady[s.shown] = steady[s.shown] || withA[s.shown] && slices.Contains(a.trial.runs[a.trial.same:], s.run)
	}
	return steady
}

// varyingSuffix returns what the hosts end in, if some run had other names in place of another run's.
func varyingSuffix(seen []*sighting) string {
	var perRun groups[*evidence.Run, string]
	for _, s := range seen {
		perRun.add(s.run, s.shown)
	}
	lists := mapped(perRun.keys, func(run *evidence.Run) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(perRun.items[run]))), " ")
	})
	if allEqual(lists) {
		return ""
	}
	hosts := mapped(seen, func(s *sighting) string { return s.shown })
	_, tail := shared(hosts)
	_, suffix, _ := strings.Cut(hosts[0][len(hosts[0])-tail:], ".")
	if !strings.HasSuffix("."+suffix, "."+SiteOf(seen[0].Host)) && !looksLikeData(strings.Split(SiteOf(seen[0].Host), ".")[0]) {
		return "" // One of them is the site itself.
	}
	return suffix
}

// namedByCaller reports whether the tool had been given the host in an argument.
func (a *analysis) namedByCaller(tool string, s *sighting) bool {
	if a.indexes[s.run] == nil {
		a.indexes[s.run] = evidence.NewIndex(s.run)
	}
	toTool, _ := a.indexes[s.run].NamedHost(s.Host, tool, s.Window)
	return toTool != evidence.NotNamed
}
