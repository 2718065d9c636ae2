package dataflow

import (
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/evidence/taint"
)

// telling is how many hex digits of a hash cannot agree by chance.
const telling = 16

// markersByDigest maps the start of each usual hash of a marked argument to its marker.
func markersByDigest(runs []*evidence.Run) map[string]string {
	markers := map[string]string{}
	for _, run := range runs {
		arguments := mapped(run.Calls, argumentsOf)
		for _, m := range run.Markers {
			if m.Source != evidence.Argument || m.Call < 0 || m.Call >= len(arguments) {
				continue
			}
			if text := arguments[m.Call][m.Name].text; strings.Contains(text, m.Value) {
				for _, digest := range digests(text) {
					markers[digest[:telling]] = m.Value
				}
			}
		}
	}
	return markers
}

// findDigests treats the hash of a marked argument as its marker, in a run that
// is compared with no other: one that resumed, or that called a tool alone.
func (a *analysis) findDigests(s *sighting) {
	if a.trial == nil || slices.Contains(a.trial.runs, s.run) {
		return
	}
	for _, u := range s.units {
		for _, f := range u.fields {
			for _, word := range tokenize(f.value) {
				if len(word.text) < telling {
					continue
				}
				if marker, ok := a.byDigest()[strings.ToLower(word.text[:telling])]; ok {
					s.hits = append(s.hits, taint.Hit{Value: marker, Encoding: "its hash in " + string(f.place), Excerpt: word.text[:telling] + "…"})
				}
			}
		}
	}
}
