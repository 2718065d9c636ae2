package operation

import (
	"slices"
	"strings"
)

var (
	telemetryWords = setOf(`telemetry metrics metric traces trace spans analytics stats statsd heartbeat beacon
		usage otlp otel ingest crash diagnostics`)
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
	label, _, _ := strings.Cut(q.Host, ".")
	if telemetryWords.hasAny(slices.Concat(q.pathWords(), words(action), words(label))) ||
		slices.Contains(words(action), "log") {
		return true
	}
	// The call's work went to another host, and this one gets neither input nor a credential.
	return len(s.informed) > 0 && !s.informed[q.Host] && !q.carriesInput(s.namer) && !q.carriesCredential(s.namer)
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
