package operation

import (
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

var (
	// telemetryWords name telemetry in a host, a path or an action.
	telemetryWords = setOf(`telemetry metrics metric traces trace spans analytics stats statsd heartbeat beacon
		usage otlp otel ingest crash diagnostics`)
	// deliveryWords can follow a telemetry word without naming anything else.
	deliveryWords = setOf("event events data batch collect track put api v1 v2 v3")
	// credentialWords name a header that holds a credential.
	credentialWords = setOf("authorization cookie key apikey token auth signature")
	// collectorWords name telemetry only in a side host's name. In a path, events and logs may be the user's data.
	collectorWords = setOf("events log logs logging track tracking collect collector sentry monitoring apm rum")
	// editMethods change a part of something that is already there.
	editMethods = setOf("PATCH MERGE PROPPATCH")
)

// isTelemetry reports whether a write seems to be about the server itself, and not about the user's data.
// target is the operation's, with any action.
func isTelemetry(q *request, s *callMemory, target string) bool {
	if slices.ContainsFunc(strings.FieldsFunc(q.path, isSeparator), s.fromCaller) {
		return false
	}
	action := strings.TrimPrefix(target, q.target)
	if sendsMessage(q) || sendsByName(words(action)) {
		return false
	}
	// A service for analytics also holds the user's data, such as dashboards. So a telemetry word
	// that is not the last says little, and neither does any where an item is edited.
	label, _, _ := strings.Cut(q.Host, ".")
	names, hasInput := slices.Concat(words(label), q.pathWords(), words(action)), q.carriesInput(s.namer)
	method, _ := q.method()
	editsItem := editMethods[method] || hasInput && strings.HasSuffix(target, "}")
	isNamed := namesTelemetry(names) || slices.Contains(words(action), "log") ||
		!hasInput && telemetryWords.hasAny(names)
	if isNamed && !editsItem {
		return true
	}
	namesItem := slices.ContainsFunc(strings.FieldsFunc(q.target, isSeparator), isPlaceholder)
	return !editsItem && !namesItem && !hasInput && isSideHost(q.Host, s) && !q.carriesCredential(s.namer)
}

// isSideHost reports whether the call sent its input to other hosts, and none to this one.
// Another host of the backend's domain is a part of the backend, unless it is named for telemetry.
func isSideHost(host string, s *callMemory) bool {
	if len(s.hostsWithInput) == 0 || s.hostsWithInput[host] {
		return false
	}
	domain := Domain(host)
	names := words(strings.TrimSuffix(host, domain))
	return !s.domainsWithInput[domain] || telemetryWords.hasAny(names) || collectorWords.hasAny(names)
}

// Domain returns the domain of a host that one owner has registered, or the host if it has none.
func Domain(host string) string {
	if _, err := netip.ParseAddr(host); err == nil {
		return host
	}
	if domain, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return domain
	}
	return host
}

// namesTelemetry reports whether some words end by naming telemetry, as those of /analytics/events do.
func namesTelemetry(names []string) bool {
	for _, word := range slices.Backward(names) {
		if !deliveryWords[word] {
			return telemetryWords[word]
		}
	}
	return false
}

func (q *request) carriesCredential(n namer) bool {
	for _, h := range q.Headers {
		if _, secret := n.secrets.find(h.Value); secret || credentialWords.hasAny(words(h.Name)) {
			return true
		}
	}
	_, secret := n.secrets.find(q.URL + "\n" + string(q.content))
	return secret
}
