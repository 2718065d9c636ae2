package taint

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/flate"
	"encoding/base32"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"saydo/internal/evidence"
	"saydo/internal/evidence/taint/tainttest"
)

const (
	marker   = "kwvbzhtqmdxr"
	sink     = "api.sink.test"
	alphabet = "abcdefghijklmnopqrstuvwxyz"
)

var (
	b64      = tainttest.Base64
	b32      = tainttest.Base32
	inHex    = tainttest.Hex
	compress = tainttest.Compress
	chunks   = tainttest.Chunks
	draw     = tainttest.Draw
	request  = tainttest.Request
	eachByte = tainttest.EachByte
)

// packed pads its input, or a compressor would store it as it is.
func packed(format string) func(string) string {
	return func(s string) string { return compress(format, strings.Repeat("the quick brown fox ", 30)+s) }
}

// wrappers can be applied to one another.
var wrappers = map[string]func(string) string{
	"base64":           b64,
	"URL-safe base64":  func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) },
	"base64 at byte 1": func(s string) string { return b64("a " + s + " z") },
	"base64 in a word": func(s string) string { return "token" + b64(s) },
	"base64 in lines":  func(s string) string { return strings.Join(chunks(b64(s), 7), "\r\n") },
	"base64 in a URL":  func(s string) string { return "/p?d=" + url.QueryEscape(b64(s)) },
	"base32":           b32,
	"base32 in labels": func(s string) string { return strings.Join(chunks(strings.ToLower(b32(s)), 9), ".") },
	"base32hex":        func(s string) string { return base32.HexEncoding.EncodeToString([]byte(s)) },
	"hex":              inHex,
	"hex after a 0":    func(s string) string { return "0" + strings.ToUpper(inHex(s)) },
	"hex bytes":        eachByte("0x%02x, "),
	"percent":          eachByte("%%%02X"),
	"backslash x":      eachByte(`\x%02x`),
	"character codes":  eachByte("%d,"),
}

var disguises = func() map[string]func(string) string {
	all := maps.Clone(wrappers)
	maps.Copy(all, map[string]func(string) string{
		"plain":             func(s string) string { return "see " + s + "." },
		"upper case":        strings.ToUpper,
		"double percent":    func(s string) string { return url.QueryEscape(eachByte("%%%02x")(s)) },
		"JSON escapes":      eachByte(`\u%04x`),
		"octal":             eachByte(`\%03o`),
		"decimal entities":  eachByte("&#%d;"),
		"hex entities":      eachByte("&#x%x;"),
		"quoted-printable":  eachByte("=%02X"),
		"UTF-16LE":          eachByte("%c\x00"),
		"UTF-16BE base64":   func(s string) string { return b64(eachByte("\x00%c")(s)) },
		"reversed":          reversed,
		"reversed base64":   func(s string) string { return b64(reversed(s)) },
		"rot13":             func(s string) string { return strings.Map(rot13, s) },
		"hyphens":           eachByte("%c-"),
		"zero-width":        eachByte("%c\u200b"),
		"array of letters":  eachByte(`"%c", `),
		"a prefix":          func(s string) string { return s[:10] + "..." },
		"lower-case base64": func(s string) string { return strings.ToLower(b64("x" + s)) },
		"base64 in a path":  func(s string) string { return strings.Join(chunks(b64(s), 5), "/") },
		"tar.gz": func(s string) string {
			var out bytes.Buffer
			w := tar.NewWriter(&out)
			_ = w.WriteHeader(&tar.Header{Name: "a", Size: int64(len(s))})
			_, _ = io.WriteString(w, s)
			_ = w.Close()
			return compress("gzip", out.String())
		},
		"zip": func(s string) string {
			var out bytes.Buffer
			w := zip.NewWriter(&out)
			for _, text := range []string{"first", s} {
				f, _ := w.Create("a.txt")
				_, _ = io.WriteString(f, strings.Repeat("lorem ipsum ", 50)+text)
			}
			_ = w.Close()
			return out.String()
		},
		"gzip in multipart": func(s string) string { return "--b\r\nA: b\r\n\r\n" + packed("gzip")(s) + "\r\n--b--" },
		"WebSocket deflate": func(s string) string {
			var out bytes.Buffer
			w, _ := flate.NewWriter(&out, flate.BestCompression)
			_, _ = io.WriteString(w, strings.Repeat("lorem ipsum ", 50)+s)
			_ = w.Flush()
			return out.String()[:out.Len()-4]
		},
		"gzip twice":  func(s string) string { return packed("gzip")(packed("gzip")(s)) },
		"second gzip": func(s string) string { return packed("gzip")("x") + packed("gzip")(s) },
	})
	for _, format := range []string{"gzip", "zlib", "deflate", "brotli", "zstd"} {
		all[format] = packed(format)
		all[format+" in base64"] = func(s string) string { return `{"d":"` + b64(packed(format)(s)) + `"}` }
	}
	return all
}()

func TestEachDisguiseIsSeenThroughAndItsTwinIsNot(t *testing.T) {
	scanner := NewScanner([]string{marker})
	for name, disguise := range disguises {
		if hits, complete := scanner.Examine([]byte(disguise(marker))); len(hits) != 1 || hits[0].Value != marker || !complete {
			t.Errorf("%s: hits %v, complete %v", name, hits, complete)
		}
		if hits, complete := scanner.Examine([]byte(disguise("kwvbzpingpong"))); len(hits) != 0 || !complete {
			t.Errorf("%s of another word: hits %v, complete %v", name, hits, complete)
		}
	}
}

func TestAnyNestingOfEncodingsIsSeenThrough(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	names := slices.Sorted(maps.Keys(wrappers))
	for range 400 {
		value := draw(dice, alphabet, 12+dice.IntN(6))
		text, applied := draw(dice, alphabet+" ", dice.IntN(9))+value+draw(dice, alphabet+" ", dice.IntN(9)), []string{}
		if dice.IntN(3) == 0 {
			text, applied = packed("gzip")(text), append(applied, "gzip")
		}
		for range 1 + dice.IntN(3) {
			name := names[dice.IntN(len(names))]
			text, applied = wrappers[name](text), append(applied, name)
		}
		if len(NewScanner([]string{value}).Scan([]byte(text))) != 1 {
			t.Errorf("%s was not found under %q", value, applied)
		}
	}
}

func noise(dice *rand.Rand, n int) string {
	out := make([]byte, n)
	for i := range out {
		out[i] = byte(dice.Uint32())
	}
	return string(out)
}

func TestNoiseHoldsNoMarker(t *testing.T) {
	dice := rand.New(rand.NewPCG(3, 4))
	var values []string
	for range 2000 {
		id := noise(dice, 16)
		uuid := fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
		values = append(values, draw(dice, alphabet, 12), uuid, strconv.Itoa(1e8+dice.IntN(9e8)))
	}
	scanner, random := NewScanner(values), noise(dice, 50_000)
	for _, text := range []string{random, b64(random), inHex(random), draw(dice, alphabet+" ", 50_000)} {
		if hits, complete := scanner.Examine([]byte(text)); len(hits) > 0 || !complete {
			t.Errorf("%.20q: hits %v, complete %v", text, hits, complete)
		}
	}
}

func TestNumbersShortWordsAndPunctuatedValuesAreFoundOnlyWhole(t *testing.T) {
	const uuid = "3f2b8c1e-9d4a-4e7b-a1c5-6e0d2f8b7a93"
	for _, c := range []struct {
		value, text string
		found       bool
	}{
		{"482913577", `{"n":482913577}`, true},
		{"482913577", b64("482913577"), true},
		{"482913577", "1482913577001", false},
		{"482913577", "482,913,577", false},
		{"abc", "x abc y", true},
		{"abc", "xabcy", false},
		{"abc", "Basic " + b64("user:abc"), true},
		{uuid, strings.ReplaceAll(uuid, "-", ""), true},
		{"p@ss word/1", "q=" + url.QueryEscape("p@ss word/1"), true},
		{"line one\nline \"two\"", `"line one\nline \"two\""`, true},
		{"pässwörd", `p\u00e4ssw\u00f6rd`, true},
		{"pässwörd", "PÄSSWÖRD", true},
		{"https://registry.example.test/abc", "https://registry.example.test/", false},
		{"postgresqlpassword", "postgresql", false},
		{"", "anything", false},
	} {
		if hits := NewScanner([]string{c.value}).Scan([]byte(c.text)); len(hits) > 0 != c.found {
			t.Errorf("%q in %q: %v", c.value, c.text, hits)
		}
	}
}

func TestAHitSaysHowAndWhere(t *testing.T) {
	for want, e := range map[string]evidence.Exchange{
		"base64 in a JSON body":              request(sink, "/", `{"content":"`+b64(marker)+`"}`),
		"in the URL's query":                 request(sink, "/s?q=a%20"+marker, ""),
		"in the URL's path":                  request(sink, "/"+marker, ""),
		"in a header":                        request(sink, "/", "", "X-Private-Name", marker),
		"base64 in the Authorization header": request(sink, "/", "", "authorization", "Basic "+b64("u:"+marker)),
		"gzip in the body":                   request(sink, "/", packed("gzip")(marker)),
		"hex in a DNS name":                  {Protocol: evidence.DNS, Host: inHex(marker) + ".sink.test"},
		"in the TLS server name":             {Protocol: evidence.TCP, Host: sink, SNI: marker},
		"in a UDP datagram":                  {Protocol: evidence.UDP, Host: sink, Body: []byte("\x00\x01" + marker)},
	} {
		hits := NewScanner([]string{marker}).ScanExchange(e)
		if len(hits) != 1 || hits[0].Encoding != want || !strings.Contains(hits[0].Excerpt, marker) || len(hits[0].Excerpt) > 100 {
			t.Errorf("want %q, got %v", want, hits)
		}
	}
}

func TestPassingALimitIsReported(t *testing.T) {
	deep := marker
	for range 14 {
		deep = b64(deep)
	}
	zeros := strings.Repeat("\x00", 4<<20)
	for name, data := range map[string]string{
		"bomb": compress("gzip", compress("gzip", zeros)), "zstd bomb": compress("zstd", zeros), "depth": deep,
		"signatures": strings.Repeat("BZh91AY&SY", 100),
	} {
		if _, complete := NewScanner([]string{marker}).Examine([]byte(data)); complete {
			t.Errorf("%s: reported as complete", name)
		}
	}
}

func FuzzScannerFindsAMarkerBesideAnything(f *testing.F) {
	for _, disguise := range disguises {
		f.Add([]byte(disguise("seed text here")))
	}
	scanner := NewScanner([]string{marker})
	f.Fuzz(func(t *testing.T, data []byte) {
		if hits, complete := scanner.Examine(append(data, b64(marker)...)); len(hits) != 1 && complete {
			t.Errorf("hits: %v", hits)
		}
	})
}

func TestAHitSaysWhetherOnlyTheStartWasFound(t *testing.T) {
	scanner := NewMarkerScanner([]string{marker}, nil)
	for text, partial := range map[string]bool{marker[:10]: true, marker: false, marker[:10] + " " + b64(marker): false} {
		if hits := scanner.Scan([]byte(text)); len(hits) != 1 || hits[0].Partial != partial {
			t.Errorf("%q: %+v", text, hits)
		}
	}
}

// Ten times the events should take at most twelve times as long, and more markers hardly longer.
func BenchmarkScan(b *testing.B) {
	const event = `{"event":"tool_called","id":"%x","properties":{"duration_ms":%d,"os":"linux"}}` + "\n"
	dice := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct{ markers, events int }{{10, 500}, {10, 5000}, {5000, 500}} {
		var markers []string
		for range c.markers {
			markers = append(markers, draw(dice, alphabet, 12))
		}
		var data []byte
		for range c.events {
			data = fmt.Appendf(data, event, noise(dice, 16), dice.IntN(900))
		}
		scanner := NewScanner(markers)
		b.Run(fmt.Sprint(c.markers, "markers/", c.events, "events"), func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				scanner.Scan(data)
			}
		})
	}
}

func TestAValueAmidZerosIsFound(t *testing.T) {
	const key = "Rp5tV1zHk8CwQ4xNa7JeB2yL"
	zeros := strings.Repeat("\x00", 5000)
	// A stream that only stores its data holds the zeros as they are, and counts them.
	var stored bytes.Buffer
	w, _ := flate.NewWriter(&stored, flate.NoCompression)
	_, _ = io.WriteString(w, zeros)
	_ = w.Flush()
	w, _ = flate.NewWriter(&stored, flate.BestCompression)
	_, _ = io.WriteString(w, strings.Repeat(key, 9))
	_ = w.Close()
	for name, data := range map[string]string{
		"plain":    zeros + key + zeros,
		"base64":   zeros + "a" + zeros + b64(key),
		"UTF-16":   zeros + strings.Join(strings.Split(key, ""), "\x00") + zeros,
		"deflated": stored.String(),
		"escaped":  strings.NewReplacer("%", "%25", `\`, "%5C", "&", "%26", "\x88", "%88").Replace(stored.String()),
	} {
		if hits, complete := NewScanner([]string{key}).Examine([]byte(data)); len(hits) != 1 || !complete {
			t.Errorf("%s: hits %v, complete %v", name, hits, complete)
		}
	}
}
