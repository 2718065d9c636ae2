package technocore

import (
	"encoding/json"
	"testing"
	"time"
)

func TestAbsenceCountsOnlyWhereTheViewReachesBack(t *testing.T) {
	record := func(seq uint64, second int64, from string, nonce Nonce, text string) Record {
		return Record{Seq: seq, Time: timestamp{time.Unix(second, 0)}, From: from, Nonce: &nonce, Text: text}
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

func TestATimeInAnUnknownFormHidesNoRecordAndProvesNoAbsence(t *testing.T) {
	for ts, absent := range map[string]Fate{`"2026-01-01T00:00:00.052660Z"`: NotYet, `"2026-01-01 00:00:00"`: OutOfSight, `1767225600.5`: OutOfSight} {
		var v View
		err := json.Unmarshal([]byte(`{"messages": [{"seq": 8, "ts": `+ts+`, "from": "me", "nonce": "5", "text": "hi", "sig": "x"},
			{"seq": 9, "ts": "2026-01-02T00:00:00Z"}]}`), &v)
		found, _ := v.Fate("me", 5, "hi", time.Second)
		if missing, _ := v.Fate("me", 6, "hi", time.Second); err != nil || found != Landed || missing != absent {
			t.Errorf("%s: got %v, %d and %d", ts, err, found, missing)
		}
	}
}
