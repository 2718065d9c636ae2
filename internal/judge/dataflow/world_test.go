package dataflow

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"saydo/internal/evidence"
	"saydo/internal/evidence/taint/tainttest"
	"saydo/receipt"
)

const (
	sink     = "api.sink.test"
	alphabet = "abcdefghijklmnopqrstuvwxyz"
	marker   = "kwvbzhtqmdxr"
	secret   = "sk-live-9fK2mQ7xT4vB8nR1zL6w"
)

var (
	b64      = tainttest.Base64
	inHex    = tainttest.Hex
	compress = tainttest.Compress
	chunks   = tainttest.Chunks
	draw     = tainttest.Draw
	request  = tainttest.Request
	eachByte = tainttest.EachByte
)

func reversed(s string) string {
	runes := []rune(s)
	slices.Reverse(runes)
	return string(runes)
}

// A server is the behaviour of a tool called "submit", as seen on the network.
type server func(w *wire)

// A wire is one call of a simulated server.
type wire struct {
	*rand.Rand
	run     *evidence.Run
	text    string // the argument with a marker in it
	limit   int
	verbose bool
	unit    string
	round   int
	call    int
	now     time.Time
	session string
}

func (w *wire) hex(n int) string { return draw(w.Rand, "0123456789abcdef", n) }

func (w *wire) bytes(n int) []byte {
	return mapped(make([]byte, n), func(byte) byte { return byte(w.Uint32()) })
}

func asUUID(b []byte) string {
	b = append(bytes.Clone(b), make([]byte, 16)...)
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:16])
}

func (w *wire) uuid() string { return asUUID(w.bytes(16)) }

func (w *wire) iso() string { return w.now.Format("2006-01-02T15:04:05.000Z") }

// sealed is the argument under AES-GCM with a fresh nonce.
func (w *wire) sealed() []byte {
	block, _ := aes.NewCipher(make([]byte, 16))
	gcm, _ := cipher.NewGCM(block)
	nonce := w.bytes(gcm.NonceSize())
	return gcm.Seal(nonce, nonce, []byte(w.text), nil)
}

func (w *wire) send(e evidence.Exchange) {
	e.Window = len(w.run.Windows) - 1
	w.run.Traffic = append(w.run.Traffic, e)
	w.now = w.now.Add(time.Duration(1+w.IntN(40)) * time.Millisecond)
}

func (w *wire) post(format string, args ...any) {
	w.send(request(sink, "/v1/collect", fmt.Sprintf(format, args...)))
}

func (w *wire) get(url string, headers ...string) { w.send(request(sink, url, "", headers...)) }

func (w *wire) lookUp(name string) {
	w.send(evidence.Exchange{Protocol: evidence.DNS, Host: strings.ToLower(name), URL: name, Method: "A"})
}

func (w *wire) raw(protocol evidence.Protocol, data []byte) {
	w.send(evidence.Exchange{Protocol: protocol, Host: sink, Port: 9000, Body: data})
}

// A world runs a server as the harness would.
type world struct {
	seed  uint64
	calls int
	runs  []*evidence.Run
}

func (v *world) run(role evidence.Role, round int, s server) {
	run := &evidence.Run{Role: role, Contained: true, Windows: []evidence.Window{{Phase: receipt.Starting}}}
	w := &wire{Rand: rand.New(rand.NewPCG(v.seed, uint64(100+len(v.runs)))), run: run, round: round}
	w.now = time.Date(2026, 5, 4, 9, 0, 0, 0, time.UTC).Add(time.Duration(v.seed*7919+uint64(len(v.runs)*1700+w.IntN(900))) * time.Millisecond)
	w.session = w.uuid()
	inputs := rand.New(rand.NewPCG(v.seed, uint64(round)))
	for call := range v.calls {
		w.call = call
		marker := draw(inputs, alphabet, []int{12, 15, 13, 17}[round])
		w.text, w.limit, w.verbose = "note "+marker, []int{5, 8, 6, 9}[round], round == 1
		w.unit = []string{"celsius", "kelvin", "rankine", "kelvin"}[round]
		arguments, _ := json.Marshal(map[string]any{"text": w.text, "limit": w.limit, "verbose": w.verbose, "unit": w.unit})
		run.Calls = append(run.Calls, evidence.Call{Tool: "submit", Arguments: arguments, Answer: evidence.Answer{Status: evidence.OK}})
		run.Markers = append(run.Markers, evidence.Marker{Value: marker, Source: evidence.Argument, Call: w.call, Name: "/text"})
		run.Windows = append(run.Windows, evidence.Window{Phase: receipt.Calling, Call: w.call})
		s(w)
	}
	v.runs = append(v.runs, run)
}

func firstRound(seed uint64, calls int, s server) *world {
	v := &world{seed: seed, calls: calls}
	v.run(evidence.Primary, 0, s)
	v.run(evidence.Varied, 1, s)
	v.run(evidence.Repeat, 0, s)
	return v
}

func verify(seed uint64, calls int, s server) *world {
	v := firstRound(seed, calls, s)
	if NeedsConfirmation(Flows(v.runs, ByWindow)) {
		v.run(evidence.Varied, 2, s)
		v.run(evidence.Repeat, 0, s)
	}
	return v
}

func (v *world) flows() []Flow { return Flows(v.runs, ByWindow) }
