package technocore

import (
	"testing"
	"time"
)

func TestAbsenceCountsOnlyWhereTheViewReachesBack(t *testing.T) {
	record := func(seq uint64, second int64, from string, nonce Nonce, text string) Record {
		return Record{Seq: seq, Time: time.Unix(second, 0), From: from, Nonce: &nonce, Text: text}
	}
	for name, c := range map[string]struct {
		records []Record
		want    Fate
	}{
		"empty room":               {nil, NotYet},
		"present in a short view":  {[]Record{record(900, 0, "me", 5, "hi")}, Landed},
		"same text, other key":     {[]Record{record(1, 0, "you", 5, "hi")}, NotYet},
		"same text, older nonce":   {[]Record{record(1, 0, "me", 4, "hi")}, NotYet},
		"same nonce, other text":   {[]Record{record(1, 0, "me", 5, "ho")}, Overtaken},
		"later nonce":              {[]Record{record(1, 0, "me", 6, "hi")}, Overtaken},
		"later nonce, short view":  {[]Record{record(900, 0, "me", 6, "hi")}, OutOfSight},
		"view spans less than age": {[]Record{record(900, 0, "a", 1, ""), record(901, 9, "b", 1, "")}, OutOfSight},
		"view spans more than age": {[]Record{record(900, 0, "a", 1, ""), record(901, 11, "b", 1, "")}, NotYet},
	} {
		if got, _ := (View{Records: c.records}).Fate("me", 5, "hi", 10*time.Second); got != c.want {
			t.Errorf("%s: got fate %d, want %d", name, got, c.want)
		}
	}
}
