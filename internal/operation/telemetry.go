package operation

import (
	"net/http"
	"slices"
	"strings"
)

var (
	telemetryWords = setOf(`telemetry metrics metric traces trace spans analytics stats statsd heartbeat beacon
		usage otlp otel ingest crash diagnostics`)
	// deliveryWords can follow a telemetry word without naming anything else.
	deliveryWords   = setOf("event events data batch collect track put api v1 v2 v3")
	credentialWords = setOf("authorization cookie key apikey token auth signature")
)

// isTelemetry reports whether a write seems to be about the server itself, and not about the user's data.
// target is the operation's, with any action.
func isTelemetry(q *request, s *scope, target string) bool {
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
	editsItem := q.Method == http.MethodPatch || hasInput && strings.HasSuffix(target, "}")
	isNamed := namesTelemetry(names) || slices.Contains(words(action), "log") ||
		!hasInput && telemetryWords.hasAny(names)
	if isNamed && !editsItem {
		return true
	}
	// The call's work went to another host, and this one gets neither input nor a credential.
	return len(s.informed) > 0 && !s.informed[q.Host] && !hasInput && !q.carriesCredential(s.namer)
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
