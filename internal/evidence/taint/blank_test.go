package taint

import (
	"testing"

	"saydo/internal/evidence"
)

func TestAPartIsReadAgainIfItHeldAnything(t *testing.T) {
	const key = "q7w2k9x4m1z8c5v3b6n0h2j7f4d9s1g8"
	scanner := NewScanner([]string{"key-" + key, marker})
	scanner.AddFragments("key-"+key, key, 24)
	sending := func(values ...string) (e evidence.Exchange) {
		for _, value := range values {
			e.Headers = append(e.Headers, evidence.Header{Name: "X", Value: value})
		}
		return e
	}
	for _, c := range []struct {
		why  string
		sent evidence.Exchange
		hits int
	}{
		{"one fragment is too little", sending(key[:13]), 0},
		{"so is the other", sending(key[19:]), 0},
		{"together they are enough", sending(key[:13], key[19:]), 1},
		{"the second form adds no hit", sending(marker, b64(marker)), 1},
		{"but it is one by itself", sending(b64(marker)), 1},
	} {
		if hits := scanner.ScanExchange(c.sent); len(hits) != c.hits {
			t.Errorf("%s: %v", c.why, hits)
		}
	}
}
