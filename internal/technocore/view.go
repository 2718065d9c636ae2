package technocore

import (
	"time"

	"saydo/identity"
)

// MaxView is the most records that one read returns.
const MaxView = 200

// A Record is a stored message. From and Text are whatever its author chose.
type Record struct {
	Seq   uint64    `json:"seq"`
	Time  timestamp `json:"ts"`
	From  string    `json:"from"`
	Text  string    `json:"text"`
	Nonce *Nonce    `json:"nonce,omitempty"` // nil if unsigned
}

// A timestamp is a record's time, or zero. The protocol fixes no form for it, and an unknown one
// must not hide the record.
type timestamp struct{ time.Time }

func (s *timestamp) UnmarshalJSON(data []byte) error {
	s.Time, _ = time.Parse(`"`+time.RFC3339+`"`, string(data))
	return nil
}

// A View is a room's newest records, oldest first.
type View struct {
	LastSeq uint64   `json:"last_seq"`
	Records []Record `json:"messages"`
}

// A Fate is what a view shows about a message whose reply was lost.
type Fate int

const (
	// OutOfSight means that the view does not reach back to when the message was sent, so its absence proves nothing.
	OutOfSight Fate = iota
	// Landed means that the message is there.
	Landed
	// NotYet means that it is not there, but may be on its way. Sending the same bytes again is safe: the service
	// remembers nonces as far back as a view reaches, and takes only one of the two.
	NotYet
	// Overtaken means that it is not there and never will be, because a later nonce of the same key is.
	Overtaken
)

// Fate looks for a message that was first sent no longer than age ago. With [Landed], it returns the record.
func (v View) Fate(did identity.DID, nonce Nonce, swept string, age time.Duration) (Fate, Record) {
	fate := NotYet
	for _, record := range v.Records {
		switch {
		case record.From != string(did) || record.Nonce == nil || *record.Nonce < nonce:
		case *record.Nonce == nonce && record.Text == swept:
			return Landed, record
		default:
			fate = Overtaken
		}
	}
	if !v.reachesBack(age) {
		return OutOfSight, Record{}
	}
	return fate, Record{}
}

// reachesBack compares the service's timestamps only with each other, since its clock need not agree with ours.
func (v View) reachesBack(age time.Duration) bool {
	if len(v.Records) == 0 {
		return true
	}
	oldest, newest := v.Records[0], v.Records[len(v.Records)-1]
	return oldest.Seq == 1 || !oldest.Time.IsZero() && newest.Time.Sub(oldest.Time.Time) > age
}
