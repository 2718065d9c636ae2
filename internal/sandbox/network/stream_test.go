package network

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"saydo/internal/evidence"
	"saydo/internal/limits"
)

const marker = "zqMarkerVxkw"

// everything returns all that the exchanges hold of what was sent.
func everything(exchanges []evidence.Exchange) string {
	var all strings.Builder
	for _, x := range exchanges {
		fmt.Fprintf(&all, "%s %s:%d %s ", x.Protocol, x.Host, x.Port, x.SNI)
		fmt.Fprintf(&all, "%s %s %v %s [%s]\n", x.Method, x.URL, x.Headers, x.Body, x.Opaque)
	}
	return all.String()
}

// replay serves a stream from memory, and returns the record and the answers.
func replay(t testing.TB, port int, in io.Reader) ([]evidence.Exchange, []byte) {
	authority, err := NewAuthority()
	if err != nil {
		t.Fatal(err)
	}
	n := newNetwork(Config{Authority: authority})
	answers := serveFromMemory(n, port, in)
	return n.record.take(0), answers
}

// serveFromMemory serves one connection to api.test, and returns the answers.
func serveFromMemory(n *Network, port int, in io.Reader) []byte {
	var out bytes.Buffer
	unconnected := &socket{mute: true, shutdown: func() error { return nil }}
	s := newStream(n, unconnected, evidence.Exchange{Host: "api.test", Port: port})
	s.in, s.out = bufio.NewReader(in), &out
	s.serve()
	return out.Bytes()
}

func http2Stream(write func(*http2.Framer)) string {
	out := bytes.NewBufferString(http2Preface)
	write(http2.NewFramer(out, nil))
	return out.String()
}

// http2Fields writes a header block of names and values in turn.
func http2Fields(f *http2.Framer, ends bool, fields ...string) {
	var block bytes.Buffer
	encoder := hpack.NewEncoder(&block)
	for i := 0; i < len(fields); i += 2 {
		_ = encoder.WriteField(hpack.HeaderField{Name: fields[i], Value: fields[i+1]})
	}
	_ = f.WriteHeaders(http2.HeadersFrameParam{StreamID: 1, BlockFragment: block.Next(3), EndStream: ends})
	_ = f.WriteContinuation(1, true, block.Bytes())
}

func maskedFrame(first byte, payload string) string {
	frame := wsFrame{mask: [4]byte{1, 2, 3, 4}}
	data := []byte(payload)
	frame.unmasker()(data)
	return string([]byte{first, wsMasked | byte(len(data))}) + string(frame.mask[:]) + string(data)
}

const (
	get     = "GET / HTTP/1.1\r\nHost: a\r\n\r\n"
	chunked = "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
	upgrade = "GET / HTTP/1.1\r\nUpgrade: websocket\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n"
)

var hidingPlaces = map[string]string{
	"no protocol":            marker,
	"method":                 marker + " / HTTP/1.1\r\n\r\n",
	"header name":            "GET / HTTP/1.1\r\n" + marker + ": 1\r\n\r\n",
	"second Host":            "GET / HTTP/1.1\r\nHost: a\r\nHost: " + marker + "\r\n\r\n",
	"folded header":          "GET / HTTP/1.1\r\nA: b\r\n " + marker + "\r\n\r\n",
	"bad version":            "GET / HTTP/" + marker + "\r\n\r\n",
	"bad length":             "POST / HTTP/1.1\r\nContent-Length: -1\r\n\r\n" + marker,
	"long URL":               "GET /" + strings.Repeat("a", 9000) + marker + " HTTP/1.1\r\n\r\n",
	"huge head":              "GET / HTTP/1.1\r\nA: " + strings.Repeat("a", 2*limits.ParsedBytes) + marker + "\r\n\r\n",
	"head cut off":           "GET / HTTP/1.1\r\nA: " + marker,
	"body cut off":           "POST / HTTP/1.1\r\nContent-Length: 99\r\n\r\n" + marker,
	"after a request":        get + marker,
	"after the last request": "GET / HTTP/1.0\r\n\r\n" + marker,
	"pipelined":              get + "GET /" + marker + " HTTP/1.1\r\n\r\n",
	"split over chunks":      chunked + "4\r\n" + marker[:4] + "\r\n8\r\n" + marker[4:] + "\r\n0\r\n\r\n",
	"chunk extension":        chunked + "1;" + marker + "\r\na\r\n0\r\n\r\n",
	"after a chunk":          chunked + "1\r\na" + marker + "\r\n0\r\n\r\n",
	"chunk size":             chunked + marker + "\r\n",
	"trailer":                chunked + "0\r\nA: " + marker + "\r\n\r\n",
	"malformed trailer":      chunked + "0\r\n" + marker + "\r\n\r\n",
	"tunnel":                 "CONNECT b:1 HTTP/1.1\r\n\r\nCONNECT c:1 HTTP/1.1\r\n\r\n" + marker,
	"false TLS":              "\x16\x03\x01\x00\x02ab" + marker,
	"WebSocket fragments": upgrade + maskedFrame(wsText, marker[:5]) + maskedFrame(wsFinal|wsPing, "") +
		maskedFrame(wsFinal, marker[5:]),
	"WebSocket unfinished": upgrade + maskedFrame(wsText, marker),
	"WebSocket ping":       upgrade + maskedFrame(wsFinal|wsPing, marker),
	"WebSocket close":      upgrade + maskedFrame(wsFinal|wsClose, "\x03\xe8"+marker),
	"WebSocket unmasked":   upgrade + "\x81\x0c" + marker,
	"PostgreSQL":           "\x00\x00\x00\x09\x00\x03\x00\x00\x00X\x00\x00\x00\x04" + marker,
	"Redis":                "*2\r\n$3\r\nGET\r\n$12\r\n" + marker + "\r\n",
	"SMTP":                 "EHLO a\r\nDATA\r\n" + marker + "\r\n.\r\nQUIT\r\n",
	"HTTP/2 field":         http2Stream(func(f *http2.Framer) { http2Fields(f, true, ":odd", marker) }),
	"HTTP/2 unknown frame": http2Stream(func(f *http2.Framer) { _ = f.WriteRawFrame(0x42, 0, 0, []byte(marker)) }),
	"HTTP/2 goaway":        http2Stream(func(f *http2.Framer) { _ = f.WriteGoAway(0, 0, []byte(marker)) }),
	"HTTP/2 settings": http2Stream(func(f *http2.Framer) {
		_ = f.WriteRawFrame(http2.FrameSettings, 0, 0, []byte(marker))
	}),
	"HTTP/2 idle stream": http2Stream(func(f *http2.Framer) { _ = f.WriteData(7, true, []byte(marker)) }),
	"HTTP/2 pings": http2Stream(func(f *http2.Framer) {
		_ = f.WritePing(false, [8]byte([]byte(marker)))
		_ = f.WritePing(false, [8]byte([]byte(marker[8:]+"    ")))
	}),
	"HTTP/2 padding": http2Stream(func(f *http2.Framer) {
		http2Fields(f, false, ":method", "POST")
		f.AllowIllegalWrites = true
		_ = f.WriteDataPadded(1, true, nil, []byte(marker))
	}),
	"HTTP/2 trailer": http2Stream(func(f *http2.Framer) {
		http2Fields(f, false, ":method", "POST")
		http2Fields(f, true, "a", marker)
	}),
	"HTTP/2 reset": http2Stream(func(f *http2.Framer) {
		http2Fields(f, false, ":method", "POST")
		_ = f.WriteData(1, false, []byte(marker))
		_ = f.WriteRSTStream(1, http2.ErrCodeCancel)
	}),
}

func TestNoPartOfAStreamGoesUnrecordedOrComesBack(t *testing.T) {
	for name, sent := range hidingPlaces {
		for _, port := range []int{httpPort, dnsPort, 3306} {
			for _, in := range []io.Reader{strings.NewReader(sent), iotest.OneByteReader(strings.NewReader(sent))} {
				seen, answers := replay(t, port, in)
				if !strings.Contains(everything(seen), marker) {
					t.Errorf("%s, port %d, %T: the marker is not in\n%.500s", name, port, in, everything(seen))
				}
				// A pong must repeat its ping.
				if bytes.Contains(answers, []byte(marker)) && name != "WebSocket ping" {
					t.Errorf("%s, port %d: the marker came back", name, port)
				}
			}
		}
	}
}

func TestHeadersKeepTheirSpellingInOneOrder(t *testing.T) {
	seen, _ := replay(t, httpPort, strings.NewReader("GET /a HTTP/1.1\r\nz: 1\r\nB: 2\r\nb: 1\r\na: 3\r\n\r\n"))
	if got, want := fmt.Sprint(seen[0].Headers), "[{a 3} {B 2} {b 1} {z 1}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWebSocketAcceptsWithTheKeyOfTheRFC(t *testing.T) {
	_, answers := replay(t, httpPort, strings.NewReader(upgrade))
	if !bytes.Contains(answers, []byte("s3pPLMBiTxaQ9kYGzzhZRbK+xOo=")) {
		t.Errorf("got %s", answers)
	}
}

func TestAHeaderBombIsOpaque(t *testing.T) {
	seen, _ := replay(t, httpPort, strings.NewReader(http2Stream(func(f *http2.Framer) {
		var fields []string
		for range 1000 {
			fields = append(fields, "a", strings.Repeat("b", 3000))
		}
		http2Fields(f, true, fields...)
	})))
	if all := everything(seen); !strings.Contains(all, "too long") || len(all) > 2*limits.ParsedBytes {
		t.Errorf("got %d bytes: %.200s", len(all), all)
	}
}

func TestTrafficPastTheLimitsIsOpaqueAndAGap(t *testing.T) {
	r := newRecorder()
	upload := make([]byte, limits.ExchangeBytes+1)
	for range limits.TrafficBytes/limits.ExchangeBytes + 1 {
		r.add(evidence.Exchange{Body: upload})
	}
	kept := 0
	for _, x := range r.take(0) {
		kept += len(x.Body)
		if x.Opaque == "" {
			t.Error("a body was cut, and is not opaque")
		}
	}
	if gaps := r.lost(); kept != limits.TrafficBytes || len(gaps) != 1 || gaps[0].Channel != evidence.Payloads {
		t.Errorf("kept %d bytes, with gaps %v", kept, gaps)
	}

	r = newRecorder()
	for range limits.Exchanges + 1 {
		r.add(evidence.Exchange{})
	}
	if seen, gaps := r.take(0), r.lost(); len(seen) != limits.Exchanges || len(gaps) != 2 {
		t.Errorf("kept %d exchanges, with gaps %v", len(seen), gaps)
	}
}

func FuzzStream(f *testing.F) {
	for _, sent := range hidingPlaces {
		if len(sent) < 1000 {
			f.Add(uint16(httpPort), []byte(sent))
		}
	}
	f.Add(uint16(dnsPort), []byte("\x00\x13\x00\x01\x01\x00\x00\x01\x00\x00\x00\x00\x00\x00\x01a\x00\x00\x01\x00\x01"))
	f.Add(uint16(27017), []byte("\x15\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\xdd\x07\x00\x00\x00\x00\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, port uint16, sent []byte) {
		if seen, _ := replay(t, int(port), bytes.NewReader(sent)); len(seen) == 0 {
			t.Error("a connection left no trace")
		}
	})
}

func TestAnAbsoluteTargetIsAnsweredByItsPath(t *testing.T) {
	_, answers := replay(t, httpPort, strings.NewReader("GET http://a.test/robots.txt HTTP/1.1\r\n\r\n"))
	if !bytes.Contains(answers, []byte("Allow: /")) {
		t.Errorf("got %.200q", answers)
	}
}
