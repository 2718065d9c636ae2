package dataflow

import (
	"strings"
	"testing"
)

func TestAFieldsNameIsMatchedWordByWord(t *testing.T) {
	for name, c := range map[string]struct {
		matches func(string) bool
		yes, no string
	}{
		"a measurement": {
			measurementName,
			"duration_ms elapsedTime uptime heapUsed X-Latency pid rss",
			"items member payload secret rapid timestamp",
		},
		"an id": {
			idName,
			"id requestId X-Request-Id uuid nonce traceparent Sec-WebSocket-Key b3",
			"data token identity requests spanish",
		},
		"a session": {
			sessionName,
			"sessionId distinct_id deviceid cid anonymousId",
			"id requestId users running acid",
		},
	} {
		for field := range strings.FieldsSeq(c.yes) {
			if !c.matches(field) {
				t.Errorf("%q is not taken for %s", field, name)
			}
		}
		for field := range strings.FieldsSeq(c.no) {
			if c.matches(field) {
				t.Errorf("%q is taken for %s", field, name)
			}
		}
	}
}
