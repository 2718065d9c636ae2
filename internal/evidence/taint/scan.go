package taint

import (
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/evidence/taint/peel"
	"saydo/internal/evidence/taint/shape"
	"saydo/internal/limits"
)

// A Hit is a value that was found.
type Hit struct {
	// Value is as it was given to the Scanner.
	Value string
	// Encoding is a phrase such as "base64 in a JSON body". It quotes nothing.
	Encoding string
	// Excerpt is the decoded text around the value. It is private.
	Excerpt string
	// Partial says that only the value's first characters, or fragments of it, were found.
	Partial bool
}

// A Scanner finds known values in data, however they are encoded. It is safe
// for concurrent use.
type Scanner struct {
	exact *finder
	// loose is matched against the letters and digits alone.
	loose *finder
	// xored may be nil.
	xored *xorSet
	empty bool
	blank blankParts
}

// DistinctiveLength is the length from which random letters and digits do not turn up by chance.
const DistinctiveLength = 10

// NewScanner returns a Scanner for values. One that is all digits, or shorter
// than six bytes, is found only as a whole word.
func NewScanner(values []string) *Scanner {
	s := NewMarkerScanner(nil, values)
	s.xored = newXORSet(values)
	return s
}

// NewMarkerScanner returns a Scanner for markers and other values. Markers are known to be random,
// however like words they look, so fewer of their characters are enough. It does not look under XOR:
// markers are too short for that, and comparing runs shows it anyway.
func NewMarkerScanner(markers, others []string) *Scanner {
	values := slices.Compact(slices.Sorted(slices.Values(slices.Concat(markers, others))))
	s := &Scanner{exact: newFinder(), loose: newFinder(), empty: len(values) == 0}
	isMarker := map[string]bool{}
	for _, marker := range markers {
		isMarker[marker] = true
	}
	byPrefix := map[string][]string{}
	for _, value := range values {
		s.exact.addSpellings(value)
		letters := shape.Alphanumerics(value)
		if len(letters) < DistinctiveLength || shape.IsDigits(letters) {
			continue
		}
		s.exact.add(reversed(value), needle{value: value, form: "reversed text"})
		s.exact.add(strings.Map(rot13, value), needle{value: value, form: "rot13"})
		// A host name loses its case, after which base64 cannot be decoded.
		for _, core := range base64Cores(value) {
			s.loose.add(shape.Alphanumerics(core), needle{value: value, form: "base64", weakness: 1})
		}
		if letters == strings.ToLower(value) || isMarker[value] || shape.LooksRandom(letters) {
			s.loose.add(letters, needle{value: value, form: "separated characters"})
		}
		if prefix := identifyingPrefix(value, letters, isMarker[value]); prefix != "" {
			byPrefix[prefix] = append(byPrefix[prefix], value)
		}
	}
	for prefix, sharing := range byPrefix {
		if len(sharing) == 1 && !shape.IsDigits(prefix) && (isMarker[sharing[0]] || shape.LooksRandom(prefix)) {
			s.loose.add(prefix, needle{value: sharing[0], form: prefixForm, weakness: 2})
		}
	}
	return s
}

const prefixForm = "its first characters"

// identifyingPrefix returns enough of a value's letters and digits to know it by. It returns "" unless the
// value is a UUID, or one word in one case. Others begin with what many share: "ghp_", "https://", a JWT's header.
func identifyingPrefix(value, letters string, isMarker bool) string {
	const longest = 16
	oneWord := letters == value || strings.ToUpper(letters) == value
	switch {
	case !shape.IsUUID(value) && (!oneWord || len(value) <= DistinctiveLength):
		return ""
	case isMarker:
		return letters[:DistinctiveLength]
	}
	return letters[:max(DistinctiveLength, min(len(letters)*2/3, longest))]
}

// Scan returns one Hit for each value in data, under the simplest encoding that shows it.
func (s *Scanner) Scan(data []byte) []Hit {
	hits, _ := s.Examine(data)
	return hits
}

// ScanIn is Scan for data from a known place, which each hit's Encoding then names.
func (s *Scanner) ScanIn(place Place, data []byte) []Hit {
	hits, _ := s.search([]part{{place, data}})
	return hits
}

// ScanExchange is Scan for all that an exchange sent. It does not look at the reply.
func (s *Scanner) ScanExchange(e evidence.Exchange) []Hit {
	hits, _ := s.ExamineExchange(e)
	return hits
}

// Examine is Scan, and also reports whether all of data could be decoded
// within the limits. If not, the absence of a value shows nothing.
func (s *Scanner) Examine(data []byte) (hits []Hit, complete bool) {
	return s.search([]part{{data: data}})
}

// ExamineExchange is Examine for all that an exchange sent.
func (s *Scanner) ExamineExchange(e evidence.Exchange) (hits []Hit, complete bool) {
	return s.search(partsOf(e))
}

// ScanJoined returns one Hit for each value that the letters and digits of the pieces spell when
// they are run together. It decodes nothing, and gives each hit the Encoding that the caller names.
func (s *Scanner) ScanJoined(pieces []string, encoding string) (hits []Hit) {
	var letters []byte
	for _, piece := range pieces {
		letters = shape.AppendAlphanumerics(letters, []byte(piece))
	}
	found := map[string]bool{}
	s.loose.find(letters, func(n needle, start, end int) {
		if !found[n.value] && n.fragment == nil {
			found[n.value] = true
			hits = append(hits, n.hit(encoding, Excerpt(letters, start, end)))
		}
	})
	return hits
}

// Locate visits, in order of where they start, the places where text spells a value with no encoding to undo.
func (s *Scanner) Locate(text string, visit func(value string, start, end int)) {
	s.exact.find([]byte(text), func(n needle, start, end int) { visit(n.value, start, end) })
}

func (s *Scanner) search(parts []part) (hits []Hit, complete bool) {
	if s.empty {
		return nil, true
	}
	found := hitList{ranks: map[string]rank{}, shown: map[string]map[int]bool{}}
	complete = true
	for _, p := range parts {
		if s.blank.has(p.data) {
			continue
		}
		matches := found.matches
		if !peel.Walk(p.data, func(l peel.Layer) { s.searchLayer(l, p.place, &found) }) {
			complete = false
		} else if found.matches == matches {
			s.blank.add(p.data)
		}
	}
	return found.hits, complete
}

func (s *Scanner) searchLayer(l peel.Layer, place Place, found *hitList) {
	record := func(n needle, start, end int) {
		if found.wants(n) {
			found.put(n, n.hit(describe(n.form, l.Via, place), Excerpt(l.Data, start, end)))
		}
	}
	s.exact.find(l.Data, func(n needle, start, end int) {
		// In a scrap of decoded noise, a short word turns up by chance.
		if end-start >= shortValue || !l.Scrap {
			record(n, start, end)
		}
	})
	s.xored.find(l.Data, record)
	if l.Binary {
		return
	}
	found.letters = shape.AppendAlphanumerics(found.letters[:0], l.Data)
	var offsets []int
	s.loose.find(found.letters, func(n needle, start, end int) {
		if !found.wants(n) || n.fragment != nil && !found.addFragment(n, end-start) {
			return
		}
		if offsets == nil {
			offsets = alphanumericOffsets(l.Data)
		}
		record(n, offsets[start], offsets[end-1]+1)
	})
}

// A hitList keeps the first find of each value, unless a stronger one follows.
type hitList struct {
	hits  []Hit
	ranks map[string]rank
	// shown holds, for each value, the offsets of the characters that its fragments have shown.
	shown map[string]map[int]bool
	// letters is a buffer that each layer reuses.
	letters []byte
	// matches counts the needles that were met, whether or not they made a hit.
	matches int
}

// A rank is where a value's hit is in the list, and the weakness of the needle that made it.
type rank struct {
	index    int
	weakness int8
}

// wants notes that a needle was met, and reports whether it would add to the list.
func (l *hitList) wants(n needle) bool {
	l.matches++
	r, known := l.ranks[n.value]
	return !known || n.weakness < r.weakness
}

func (l *hitList) put(n needle, hit Hit) {
	r, known := l.ranks[n.value]
	if !known {
		r.index = len(l.hits)
		l.hits = append(l.hits, Hit{})
	}
	l.ranks[n.value] = rank{r.index, n.weakness}
	l.hits[r.index] = hit
}

func (n needle) hit(encoding, excerpt string) Hit {
	partial := n.form == prefixForm || n.fragment != nil
	return Hit{Value: n.value, Encoding: encoding, Excerpt: excerpt, Partial: partial}
}

// describe words a Hit's Encoding, from the inside out.
func describe(form string, via []string, place Place) string {
	if form != "" {
		via = append([]string{form}, via...)
	}
	how := strings.Join(via, " in ")
	switch {
	case place != "":
		return strings.TrimSpace(how + " in " + string(place))
	case how == "":
		return "plain text"
	}
	return how
}

// Excerpt shows data[start:end] and a little on each side, on one line.
func Excerpt(data []byte, start, end int) string {
	from := max(0, start-limits.ExcerptContext)
	to := min(len(data), end+limits.ExcerptContext, start+4*limits.ExcerptContext)
	text := strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' {
			return '·'
		}
		return r
	}, string(data[from:to]))
	if from > 0 {
		text = "…" + text
	}
	if to < len(data) {
		text += "…"
	}
	return text
}
