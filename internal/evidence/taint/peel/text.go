package peel

import (
	"bytes"
	"html"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// IsAlphanumeric reports whether c is an ASCII letter or digit.
func IsAlphanumeric(c byte) bool { return c-'0' < 10 || c|0x20-'a' < 26 }

func printable(c byte) bool { return c-' ' < 95 || c == '\n' || c == '\r' || c == '\t' }

// IsText reports whether data is UTF-8 with no control character but white space.
func IsText(data []byte) bool {
	for _, c := range data {
		if c < utf8.RuneSelf && !printable(c) {
			return false
		}
	}
	return utf8.Valid(data)
}

// Unescape undoes one level of percent-encoding, backslash escapes and HTML
// entities, and leaves whatever is malformed as it is. It names the commonest of
// the three, or nothing if there was none. If track is set, from[i] is the
// offset in data of text[i], with one more entry for the end.
func Unescape(data []byte, track bool) (text []byte, from []int, name string) {
	if !bytes.ContainsAny(data, `%\&`) {
		return nil, nil, ""
	}
	var counts [len(escapes)]int
	text = make([]byte, 0, len(data))
	for i := 0; i < len(data); {
		if data[i] == 0 && !track && bytes.HasPrefix(data[i:], padding) {
			text, i = append(text, padding...), i+len(padding)
			continue
		}
		width := 0
		for kind, e := range &escapes {
			if data[i] != e.first {
				continue
			}
			text, width = e.undo(text, data[i:])
			if width > 0 {
				counts[kind]++
			}
		}
		if width == 0 {
			text, width = append(text, data[i]), 1
		}
		for track && len(from) < len(text) {
			from = append(from, i)
		}
		i += width
	}
	most := 0
	for kind, count := range counts {
		if count > most {
			most, name = count, escapes[kind].name
		}
	}
	return text, append(from, len(data)), name
}

// Each undo appends what the escape at the start of data stands for, and
// returns its width, or zero if it is none.
var escapes = [...]struct {
	first byte
	name  string
	undo  func(out, data []byte) ([]byte, int)
}{
	{'%', "percent-encoding", undoPercent},
	{'\\', "JSON escapes", undoBackslash},
	{'&', "HTML entities", undoEntity},
}

func hexAt(data []byte, start, width int) (n rune, ok bool) {
	if len(data) < start+width {
		return 0, false
	}
	for _, c := range data[start : start+width] {
		if hexAny.value[c] < 0 {
			return 0, false
		}
		n = n<<4 | rune(hexAny.value[c])
	}
	return n, true
}

func undoPercent(out, data []byte) ([]byte, int) {
	if n, ok := hexAt(data, 1, 2); ok {
		return append(out, byte(n)), 3
	}
	return out, 0
}

func undoBackslash(out, data []byte) ([]byte, int) {
	if len(data) < 2 {
		return out, 0
	}
	if i := strings.IndexByte(`"'\/bfnrt`, data[1]); i >= 0 {
		return append(out, "\"'\\/\b\f\n\r\t"[i]), 2
	}
	if n, ok := hexAt(data, 2, 2); ok && data[1] == 'x' {
		return append(out, byte(n)), 4
	}
	if r, ok := hexAt(data, 2, 4); ok && data[1] == 'u' {
		if low, ok := hexAt(data, 8, 4); ok && utf16.IsSurrogate(r) && string(data[6:8]) == `\u` {
			return utf8.AppendRune(out, utf16.DecodeRune(r, low)), 12
		}
		return utf8.AppendRune(out, r), 6
	}
	if len(data) >= 4 && data[1]-'0' < 4 {
		if n, err := strconv.ParseUint(string(data[1:4]), 8, 8); err == nil {
			return append(out, byte(n)), 4
		}
	}
	return out, 0
}

func undoEntity(out, data []byte) ([]byte, int) {
	const longest = len("&#x0010FFFF;")
	end := bytes.IndexByte(data[:min(len(data), longest)], ';') + 1
	entity := string(data[:end])
	if text := html.UnescapeString(entity); text != entity && utf8.RuneCountInString(text) == 1 {
		return append(out, text...), end
	}
	return out, 0
}

// narrow returns the Latin text in UTF-16 of either byte order, or nil if there seems to be none.
func narrow(data []byte) []byte {
	wide := 0
	for i := 1; i < len(data) && wide < shortest; i++ {
		wide++
		if data[i] != 0 || !printable(data[i-1]) {
			wide = 0
		} else {
			i++
		}
	}
	if wide < shortest {
		return nil
	}
	return bytes.ReplaceAll(data, []byte{0}, nil)
}

// padding is more zeros in a row than any spelling of a text has.
var padding = make([]byte, 64)

// withoutPadding cuts each longer run of zeros to the length of padding. Databases and caches hold little else.
func withoutPadding(data []byte) []byte {
	var kept []byte
	for {
		at := bytes.Index(data, padding)
		if at < 0 && kept == nil {
			return data
		}
		if at < 0 {
			return append(kept, data...)
		}
		kept = append(kept, data[:at+len(padding)]...)
		data = bytes.TrimLeft(data[at:], "\x00")
	}
}
