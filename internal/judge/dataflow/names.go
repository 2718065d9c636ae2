package dataflow

import (
	"regexp"
	"strings"
)

// A field's name can explain why its value varies, and so these tables help to decide a relation.
// Each entry is a pattern for one word of the name, which is first put in snake case.
var (
	// measurementName matches a duration, a process id, or a use of memory or of the processor.
	measurementName = nameTest(
		`dur\w*`, `elapsed\w*`, `latency`, `took`, `\w*time`, `timing`, `rtt`,
		`ms`, `\w*msec`, `millis\w*`, `micros\w*`, `nanos\w*`, `secs?`, `seconds`,
		`p?pid`, `mem`, `memory`, `freemem`, `heap`, `rss`, `cpu`, `load\w*`,
	)
	// idName matches a field that honestly holds a random id.
	idName = nameTest(
		`[a-z]*id`, `nonce`, `trace[a-z]*`, `span`, `session`, `request`, `req`,
		`correlation`, `idempotency`, `boundary`, `web_?socket`, `b3`,
	)
	// sessionName matches an id that lasts longer than one call.
	sessionName = nameTest(
		`(session|device|distinct|anonymous|instance|install|installation|client|machine|user|run|process)(id)?`,
		`sid`, `cid`,
	)
)

var wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)

func nameTest(words ...string) func(name string) bool {
	pattern := regexp.MustCompile(`(^|[^a-z])(` + strings.Join(words, "|") + `)($|[^a-z])`)
	return func(name string) bool {
		return pattern.MatchString(strings.ToLower(wordStart.ReplaceAllString(name, "${1}_$2")))
	}
}
