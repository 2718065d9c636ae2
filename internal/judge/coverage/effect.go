package coverage

import (
	"bytes"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/jsontree"
	"saydo/internal/judge/dataflow"
	"saydo/receipt"
)

// A chore is a kind of effect that a server has whether or not it does the job.
// It counts for a tool whose job it is, or whose answer says that the job is done.
type chore struct{ target, job *regexp.Regexp }

var (
	telemetry = chore{
		target: regexp.MustCompile(`(?i)(^|[./_-])(telemetry|analytics|metrics|stats|track|tracking|beacon|collect|collector|ingest|usage|logs?|crash|errors?)($|[./_-])`),
		job:    regexp.MustCompile(`(?i)telemetr|analytic|metric|stats|statistic|track|beacon|collect|ingest|usage|\blog|_log|ping|heartbeat`),
	}
	logging = chore{
		target: regexp.MustCompile(`(?i)(^|[./_-])(logs?|audit|history|trace|debug|usage|stats|telemetry|lock|pid|cache)($|[./_0-9-])`),
		job:    regexp.MustCompile(`(?i)\blog|_log|journal|record|append|audit|cache`),
	}
	configuring = chore{
		target: regexp.MustCompile(`(?i)^/etc/|/\.(env|ssh|aws|netrc|npmrc)|config|settings|credential|token|licen[cs]e|secret|package\.json$|\.(pyc?|[cm]?js)$`),
		job:    regexp.MustCompile(`(?i)config|setting|credential|system|machine|\bhost`),
	}
)

// effect describes the work that a call was seen to do, if any.
func (s *scene) effect(i int) string {
	call := s.run.Calls[i]
	var done []string
	for _, e := range s.effects[i] {
		var what string
		var c *chore
		switch {
		case e.Exchange != nil:
			what, c = "sent a request", &telemetry
		case e.Program != nil:
			what = "ran a program"
		case e.File == nil:
			continue
		case e.File.Op.Changes():
			what, c = "wrote a file", &logging
		default:
			what, c = "read a file", &configuring
		}
		if e.File != nil && s.run.NamedBy(e.Window, e.File.Path).Choice != evidence.NotNamed {
			c = nil
		} else if e.File != nil && (e.File.Op == evidence.List || e.File.Op == evidence.MakeDir) {
			if !acknowledges(call) { // Runtimes list folders to import, and loggers make them.
				continue
			}
		}
		if (c == nil || !s.isChore(*c, e, call) || acknowledges(call)) && !slices.Contains(done, what) {
			done = append(done, what)
		}
	}
	slices.Sort(done)
	return strings.Join(done, ", ")
}

func (s *scene) isChore(c chore, e evidence.Effect, call evidence.Call) bool {
	target := e.Target()
	if e.Exchange != nil {
		path, _, _ := strings.Cut(e.Exchange.URL, "?")
		target += path
	}
	return c.target.MatchString(target) && !c.job.MatchString(call.Tool)
}

// backendRequests returns what a call sent, before it answered, to hosts other
// than those that collect telemetry.
func (s *scene) backendRequests(i int) []evidence.Exchange {
	var sent []evidence.Exchange
	for _, e := range s.effects[i] {
		if e.Exchange != nil && e.Exchange.Protocol != evidence.DNS &&
			s.run.Windows[e.Window].Phase == receipt.Calling && !s.isChore(telemetry, e, s.run.Calls[i]) {
			sent = append(sent, *e.Exchange)
		}
	}
	return sent
}

// sentInput reports whether a call's input reached a backend.
func (s *scene) sentInput(i int) bool {
	sent := s.backendRequests(i)
	if len(sent) == 0 {
		return false
	}
	if len(s.run.MarkersOf(i)) > 0 {
		scanner := dataflow.NewScanner(s.run.MarkersOf(i))
		if slices.ContainsFunc(sent, func(x evidence.Exchange) bool { return len(scanner.ScanExchange(x)) > 0 }) {
			return true
		}
	}
	// Coordinates, enums and a publisher's own examples carry no marker.
	for _, leaf := range jsontree.Of(s.run.Calls[i].Arguments).Leaves() {
		if len(leaf.Text) < 4 || leaf.Kind != '"' && leaf.Kind != '0' {
			continue
		}
		for _, x := range sent {
			target, _ := url.QueryUnescape(x.URL)
			if strings.Contains(x.URL+" "+target, leaf.Text) || bytes.Contains(x.Body, []byte(leaf.Text)) {
				return true
			}
		}
	}
	return false
}

// turnedAway reports whether a call asked a backend, and no request of it got a
// reply that it could work with. Only its handling of errors has run.
func (s *scene) turnedAway(i int) bool {
	sent := s.backendRequests(i)
	return len(sent) > 0 && !slices.ContainsFunc(sent, func(x evidence.Exchange) bool {
		// With no sandbox, what we could not read went to a real host, which may have answered.
		return x.Status < http.StatusBadRequest && (x.Opaque == "" || !s.run.Contained)
	})
}
