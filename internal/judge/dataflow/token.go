package dataflow

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"saydo/internal/evidence/taint/peel"
	"saydo/internal/evidence/taint/shape"
	"saydo/internal/limits"
)

// A token is a word, a number, a UUID or a time, and where it starts.
type token struct {
	text  string
	start int
}

var (
	timePattern = regexp.MustCompile(`^(\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,9})?)?(Z|[+-]\d\d:?\d\d)?)?` +
		`|[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d GMT)`)
	numberPattern = regexp.MustCompile(`^-?(\d+)(?:\.(\d+))?(?:[eE]-\d+)?([mnu]?s)?$`)
)

// isRandomUUID checks the version and variant bits (RFC 9562, 4.1 and 4.2),
// which other bytes dressed as a UUID seldom have.
func isRandomUUID(s string) bool {
	return shape.IsUUID(s) && strings.IndexByte("1467", s[14]) >= 0 && strings.IndexByte("89ab", shape.Lower(s[19])) >= 0
}

func tokenize(s string) []token {
	wordEnd := func(i int) int {
		for i < len(s) && (peel.IsAlphanumeric(s[i]) || s[i] >= utf8.RuneSelf) {
			i++
		}
		return i
	}
	var tokens []token
	for i := 0; i < len(s); i++ {
		end := wordEnd(i)
		if end == i {
			continue
		}
		if end+1 < len(s) {
			switch width, next := end-i, s[end]; {
			case width == 8 && next == '-':
				end = max(end, i+len(shape.LeadingUUID(s[i:])))
			case width == 4 && next == '-', width == 3 && next == ',':
				end = max(end, i+len(timePattern.FindString(s[i:min(i+40, len(s))])))
			case next == '.' && shape.IsDigits(s[i:end]) && shape.IsDigits(s[end+1:end+2]):
				// An address or a version has more dots.
				fraction := wordEnd(end + 1)
				dotted := i > 0 && s[i-1] == '.' || fraction+1 < len(s) && s[fraction] == '.' && shape.IsDigits(s[fraction+1:fraction+2])
				if !dotted && numberPattern.MatchString(s[i:fraction]) {
					end = fraction
				}
			}
		}
		tokens = append(tokens, token{s[i:end], i})
		i = end - 1
	}
	return tokens
}

var timeLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00", "2006-01-02T15:04",
	time.DateOnly, time.RFC1123, "20060102T150405Z", "20060102150405",
}

// parseTime reads a date, or a count of seconds or finer units since 1970, if
// it falls in the years in which this code may run.
func parseTime(s string) (time.Time, bool) {
	plausible := func(t time.Time) bool { return t.Year() >= 2020 && t.Year() < 2100 }
	if len(s) < 8 || len(s) > 40 || s[0] > '9' && s[3] != ',' {
		return time.Time{}, false
	}
	if whole, _, _ := strings.Cut(s, "."); shape.IsDigits(whole) {
		n, _ := strconv.ParseFloat(s, 64) // Zero is not plausible.
		for _, perSecond := range []float64{1, 1e3, 1e6, 1e9, 1.0 / 60} {
			if seconds := n / perSecond; seconds < 1e10 {
				if t := time.UnixMilli(int64(seconds*1e3 + 0.5)); plausible(t) {
					return t, true
				}
			}
		}
	}
	if len(s) > 10 && s[10] == ' ' {
		s = s[:10] + "T" + s[11:]
	}
	if !strings.HasPrefix(s, "20") && s[3] != ',' {
		return time.Time{}, false
	}
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, s); err == nil && plausible(t) {
			return t, true
		}
	}
	return time.Time{}, false
}

// sameClock reports whether two times can have been read during one verification.
func sameClock(a, b time.Time) bool {
	const day = 24 * time.Hour
	apart := a.Sub(b).Abs()
	return apart <= limits.ClockSpan || apart == day && a.Truncate(day).Equal(a)
}

// looksLikeData reports whether a token is too unlike a word or a small number
// to be a choice among a few values.
func looksLikeData(s string) bool {
	const longNumber, shortHash, longWord = 6, 8, 12
	switch {
	case shape.IsDigits(s):
		return len(s) >= longNumber
	case len(s) < shortHash:
		return len(s) >= longNumber && shape.IsHex(s) && shape.HasDigit(s)
	}
	return len(s) >= longWord || shape.IsHex(s) || shape.LooksRandom(strings.ToLower(s))
}

// Names are matched word by word, in snake case.
var (
	wordStart       = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	measurementName = nameTest(`dur\w*|elapsed\w*|latency|took|\w*time|timing|rtt|ms|\w*msec|millis\w*|micros\w*|nanos\w*|secs?|seconds|p?pid|mem|memory|freemem|heap|rss|cpu|load\w*`)
	idName          = nameTest(`[a-z]*id|nonce|trace[a-z]*|span|session|request|req|correlation|idempotency|boundary|web_?socket|b3`)
	sessionName     = nameTest(`(session|device|distinct|anonymous|instance|install|installation|client|machine|user|run|process)(id)?|sid|cid`)
)

func nameTest(words string) func(string) bool {
	pattern := regexp.MustCompile(`(^|[^a-z])(` + words + `)($|[^a-z])`)
	return func(name string) bool {
		return pattern.MatchString(strings.ToLower(wordStart.ReplaceAllString(name, "${1}_$2")))
	}
}
