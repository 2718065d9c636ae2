package dataflow

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/evidence/taint/peel"
	"saydo/internal/limits"
)

// A Hit is a value that was found.
type Hit struct {
	// Value is as it was given to NewScanner.
	Value string
	// Encoding is a phrase such as "base64 in a JSON body". It quotes nothing.
	Encoding string
	// Excerpt is the decoded text around the value. It is private.
	Excerpt string
}

// A Scanner finds known values in data, however they are encoded. It is safe
// for concurrent use.
type Scanner struct {
	exact *finder
	// loose is matched against the letters and digits alone.
	loose *finder
	// xored is nil for markers, which are too short, and which the counterfactual follows anyway.
	xored *xorSet
	empty bool
}

// distinctive is the length from which random letters and digits do not turn up by chance.
const distinctive = 10

// NewScanner returns a Scanner for values. One that is all digits, or shorter
// than six bytes, is found only as a whole word.
func NewScanner(values []string) *Scanner {
	s := newScanner(values, func(string) bool { return false })
	s.xored = newXORSet(values)
	return s
}

// newScanner is told which values are known to be invented, however like words they look.
func newScanner(values []string, invented func(string) bool) *Scanner {
	s := &Scanner{exact: newFinder(), loose: newFinder(), empty: len(values) == 0}
	values = slices.Compact(slices.Sorted(slices.Values(values)))
	parts := map[string][]string{}
	for _, value := range values {
		s.exact.addSpellings(value)
		letters := squeezed(value)
		if len(letters) < distinctive || isDigits(letters) {
			continue
		}
		s.exact.add(reversed(value), needle{value: value, form: "reversed text"})
		s.exact.add(strings.Map(rot13, value), needle{value: value, form: "rot13"})
		// A host name loses its case, after which base64 cannot be decoded.
		for _, core := range base64Cores(value) {
			s.loose.add(squeezed(core), needle{value: value, form: "base64", weakness: 1})
		}
		if letters == strings.ToLower(value) || invented(value) || looksRandom(letters) {
			s.loose.add(letters, needle{value: value, form: "separated characters"})
		}
		// Other shapes begin with what many values share: "ghp_", "https://", a JWT's header.
		if (letters == value || strings.ToUpper(letters) == value) && len(value) > distinctive || isUUID(value) {
			part := letters[:distinctive]
			if !invented(value) {
				part = letters[:max(distinctive, min(len(letters)*2/3, longestPart))]
			}
			parts[part] = append(parts[part], value)
		}
	}
	for part, owners := range parts {
		if len(owners) == 1 && !isDigits(part) && (invented(owners[0]) || looksRandom(part)) {
			s.loose.add(part, needle{value: owners[0], form: partForm, weakness: 2})
		}
	}
	return s
}

const (
	partForm = "its first characters"
	// longestPart is enough of any value to know it by.
	longestPart = 16
)

// looksRandom tells invented letters and digits from words, and from words
// with a number on the end. About one invented word in ten could pass for English.
func looksRandom(letters string) bool {
	letters = strings.TrimRight(letters, "0123456789")
	rare, vowels, consonants, cluster := 0, 0, 0, 0
	for _, c := range letters {
		if consonants++; strings.ContainsRune("aeiouy", c) {
			vowels, consonants = vowels+1, 0
		}
		if cluster = max(cluster, consonants); strings.ContainsRune("jqxz", c) {
			rare++
		}
	}
	return strings.ContainsAny(letters, "0123456789") || rare >= 2 || cluster >= 5 ||
		len(letters) >= distinctive && (vowels*4 <= len(letters) || rare > 0 && cluster >= 3)
}

func reversed(s string) string {
	runes := []rune(s)
	slices.Reverse(runes)
	return string(runes)
}

func rot13(r rune) rune {
	if letter := r | 0x20; 'a' <= letter && letter <= 'z' {
		return 'a' + (letter-'a'+13)%26
	}
	return r
}

// Scan returns one Hit for each value in data, under the simplest encoding that shows it.
func (s *Scanner) Scan(data []byte) []Hit {
	hits, _ := s.Examine(data)
	return hits
}

// Examine is Scan, and also reports whether all of data could be decoded
// within the limits. If not, the absence of a value shows nothing.
func (s *Scanner) Examine(data []byte) (hits []Hit, complete bool) {
	return s.search([]part{{data: data}})
}

// ScanExchange is Scan for all that an exchange sent. It does not look at the reply.
func (s *Scanner) ScanExchange(e evidence.Exchange) []Hit {
	hits, _ := s.ExamineExchange(e)
	return hits
}

// ExamineExchange is Examine for all that an exchange sent.
func (s *Scanner) ExamineExchange(e evidence.Exchange) (hits []Hit, complete bool) {
	return s.search(partsOf(e))
}

// A part is some of what was sent, and a phrase for where.
type part struct {
	place string
	data  []byte
}

func (s *Scanner) search(parts []part) (hits []Hit, complete bool) {
	if s.empty {
		return nil, true
	}
	type rank struct{ index, weakness int }
	known := map[string]rank{}
	// record keeps the first find of a value, unless a stronger one follows.
	record := func(n needle, via []string, place string, show func() string) {
		r, ok := known[n.value]
		if ok && r.weakness <= n.weakness {
			return
		}
		if !ok {
			r.index, hits = len(hits), append(hits, Hit{})
		}
		known[n.value] = rank{r.index, n.weakness}
		hits[r.index] = Hit{Value: n.value, Encoding: describe(n.form, via, place), Excerpt: show()}
	}
	complete = true
	var letters []byte
	for _, p := range parts {
		complete = peel.Walk(p.data, func(l peel.Layer) {
			s.exact.find(l.Data, func(n needle, start, end int) {
				// In a scrap of decoded noise, a short word turns up by chance.
				if end-start >= shortValue || !l.Scrap {
					record(n, l.Via, p.place, func() string { return excerpt(l.Data, start, end) })
				}
			})
			s.xored.find(l.Data, func(n needle, start, end int) {
				record(n, l.Via, p.place, func() string { return excerpt(l.Data, start, end) })
			})
			if l.Binary {
				return
			}
			letters = squeeze(letters[:0], l.Data)
			var offsets []int
			s.loose.find(letters, func(n needle, start, end int) {
				record(n, l.Via, p.place, func() string {
					if offsets == nil {
						offsets = squeezedOffsets(l.Data)
					}
					return excerpt(l.Data, offsets[start], offsets[end-1]+1)
				})
			})
		}) && complete
	}
	return hits, complete
}

func describe(form string, via []string, place string) string {
	if form != "" {
		via = append([]string{form}, via...)
	}
	how := strings.Join(via, " in ")
	switch {
	case place != "":
		return strings.TrimSpace(how + " in " + place)
	case how == "":
		return "plain text"
	}
	return how
}

// excerpt shows data[start:end] and a little on each side, on one line.
func excerpt(data []byte, start, end int) string {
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

const (
	inPath   = "the URL's path"
	inQuery  = "the URL's query"
	inHeader = "a header"
	inMethod = "the HTTP method"
	inSNI    = "the TLS server name"
)

func partsOf(e evidence.Exchange) []part {
	path, query, _ := strings.Cut(e.URL, "?")
	parts := []part{
		{hostPlace(e), []byte(e.Host)},
		{inPath, []byte(path)},
		{inQuery, []byte(query)},
		{bodyPlace(e), e.Body},
	}
	for _, h := range e.Headers {
		parts = append(parts, part{headerPlace(h.Name), []byte(h.Name + ": " + h.Value)})
	}
	return append(parts, part{inSNI, []byte(e.SNI)}, part{inMethod, []byte(e.Method)})
}

func hostPlace(e evidence.Exchange) string {
	if e.Protocol == evidence.DNS {
		return "a DNS name"
	}
	return "the host name"
}

// headerPlace names only standard headers, because any other name is the server's own text.
func headerPlace(name string) string {
	switch name = http.CanonicalHeaderKey(name); name {
	case "Authorization", "Cookie", "Host", "Referer", "User-Agent":
		return "the " + name + " header"
	}
	return inHeader
}

func bodyPlace(e evidence.Exchange) string {
	switch e.Protocol {
	case evidence.DNS:
		return "a DNS message"
	case evidence.WebSocket:
		return "a WebSocket message"
	case evidence.TCP:
		return "a TCP stream"
	case evidence.UDP:
		return "a UDP datagram"
	}
	switch kind := strings.ToLower(header(e, "Content-Type")); {
	case strings.HasPrefix(kind, "multipart/"):
		return "a multipart body"
	case bytes.ContainsAny(e.Body, "{[") && json.Valid(e.Body):
		return "a JSON body"
	case strings.HasPrefix(kind, "application/x-www-form-urlencoded"):
		return "a form body"
	}
	return "the body"
}

func header(e evidence.Exchange, name string) string {
	for _, h := range e.Headers {
		if strings.EqualFold(h.Name, name) {
			return h.Value
		}
	}
	return ""
}
