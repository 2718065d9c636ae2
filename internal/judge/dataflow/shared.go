package dataflow

import (
	"hash/maphash"
	"slices"

	"saydo/internal/evidence/taint"
)

// A sharedParts holds one copy of each text and each list of fields, since a dozen runs
// send much the same thousands of requests. Nothing may change what it has shared.
type sharedParts struct {
	texts  map[string]string
	fields map[uint64][]field
	seed   maphash.Seed
}

func newSharedParts() sharedParts {
	return sharedParts{map[string]string{}, map[uint64][]field{}, maphash.MakeSeed()}
}

// share makes an exchange that has been read take no more memory than it needs.
func (s sharedParts) share(x *exchange) {
	x.hits = slices.Clone(x.hits)
	for i, hit := range x.hits {
		x.hits[i].Encoding, x.hits[i].Excerpt = s.text(hit.Encoding), s.text(hit.Excerpt)
	}
	for _, msg := range x.messages {
		msg.fields, msg.shared = s.list(msg.fields), true
	}
}

// setValue changes a field of this message alone.
func (m *message) setValue(index int, value string) {
	if m.shared {
		m.fields, m.shared = slices.Clone(m.fields), false
	}
	m.fields[index].value = value
}

func (s sharedParts) list(fields []field) []field {
	var hash maphash.Hash
	hash.SetSeed(s.seed)
	for _, f := range fields {
		maphash.WriteComparable(&hash, f)
	}
	if kept := s.fields[hash.Sum64()]; slices.Equal(kept, fields) {
		return kept
	}
	fields = slices.Clone(fields)
	for i := range fields {
		f := &fields[i]
		f.path, f.name, f.value = s.text(f.path), s.text(f.name), s.text(f.value)
		f.place = taint.Place(s.text(string(f.place)))
	}
	s.fields[hash.Sum64()] = fields
	return fields
}

func (s sharedParts) text(text string) string {
	if shared, found := s.texts[text]; found {
		return shared
	}
	s.texts[text] = text
	return text
}
