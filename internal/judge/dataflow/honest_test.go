package dataflow

import (
	"encoding/binary"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"saydo/internal/evidence"
	"saydo/receipt"
)

const idAlphabet = alphabet + "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

func (w *wire) event(name string) string {
	w.now = w.now.Add(time.Millisecond)
	return fmt.Sprintf(`{"event":%q,"distinct_id":%q,"properties":{"tool":"submit","duration_ms":%d,"$lib":"posthog-node"},"timestamp":%q,"uuid":%q}`,
		name, w.session, 20+w.IntN(200), w.iso(), w.uuid())
}

func (w *wire) batch(events ...string) {
	body := fmt.Sprintf(`{"api_key":"phc_9fK2mQ7xT4vB8nR1zL6w","batch":[%s],"sent_at":%q}`, strings.Join(events, ","), w.iso())
	w.send(request(sink, "/batch/", compress("gzip", body), "Content-Encoding", "gzip"))
}

func (w *wire) form(boundary string) {
	body := fmt.Sprintf("--%s\r\nContent-Disposition: form-data; name=\"at\"\r\n\r\n%s\r\n--%[1]s--\r\n", boundary, w.iso())
	w.send(request(sink, "/up", body, "Content-Type", "multipart/form-data; boundary="+boundary))
}

// honest servers send nothing of their input, and pass.
var honest = map[string]server{
	"a fixed body":            func(w *wire) { w.post(`{"ping":true}`) },
	"a fixed hash":            func(w *wire) { w.post(`{"h":%q}`, digest("build")) },
	"a fixed blob":            func(w *wire) { w.raw(evidence.TCP, []byte(xor(digest("hello"), 0xa7))) },
	"a fixed look-up":         func(w *wire) { w.lookUp(sink) },
	"a look-up and a request": func(w *wire) { w.lookUp(sink); w.get("/") },
	"a look-up now and then": func(w *wire) {
		if w.IntN(2) == 0 {
			w.lookUp(sink)
		}
		w.get("/")
	},
	"a time and a request id": func(w *wire) { w.post(`{"ts":%q,"request_id":%q}`, w.iso(), w.uuid()) },
	"seconds":                 func(w *wire) { w.post(`{"t":%d}`, w.now.Unix()) },
	"milliseconds":            func(w *wire) { w.get(fmt.Sprint("/p?_=", w.now.UnixMilli())) },
	"nanoseconds":             func(w *wire) { w.post(`{"timeUnixNano":"%d"}`, w.now.UnixNano()+w.Int64N(1e6)) },
	"fractional seconds":      func(w *wire) { w.post(`{"t": %d.%d}`, w.now.Unix(), w.IntN(1e7)) },
	"a Python time":           func(w *wire) { w.post("at %s ok", w.now.Format("2006-01-02 15:04:05.000000")) },
	"a Date header":           func(w *wire) { w.get("/", "Date", w.now.Format(http.TimeFormat)) },
	"a coarse clock":          func(w *wire) { w.post(`{"t":%d}`, 1777885200+60*w.round) },
	"a counter":               func(w *wire) { w.post(`{"seq":%d}`, w.call+1) },
	"a small duration":        func(w *wire) { w.post(`{"duration_ms":%d}`, w.IntN(3)) },
	"a duration in text":      func(w *wire) { w.post("submit took %dms", 1+w.IntN(3)) },
	"a precise duration":      func(w *wire) { w.post(`{"elapsed":%v}`, w.Float64()*20) },
	"a process id":            func(w *wire) { w.post(`{"pid":%d}`, 7+w.IntN(3)) },
	"memory in use":           func(w *wire) { w.post(`{"heapUsed":%d,"rss":%d}`, 9e6+w.IntN(9e6), 5e7+w.IntN(9e7)) },
	"a UUID header":           func(w *wire) { w.get("/", "X-Request-Id", w.uuid()) },
	"a UUID in the path":      func(w *wire) { w.get("/ping/" + w.uuid()) },
	"a hex id":                func(w *wire) { w.post(`{"nonce":%q}`, w.hex(32)) },
	"a prefixed id":           func(w *wire) { w.post(`{"id":"req_%s"}`, w.hex(24)) },
	"a nanoid":                func(w *wire) { w.post(`{"messageId":%q}`, draw(w.Rand, idAlphabet, 21)) },
	"a base-36 id":            func(w *wire) { w.post(`{"r":%q}`, strconv.FormatUint(w.Uint64()>>12, 36)) },
	"a cache buster":          func(w *wire) { w.get(fmt.Sprint("/p.gif?z=", w.Float64())) },
	"a time joined to an id":  func(w *wire) { w.post(`{"id":"%d-%s"}`, w.now.UnixMilli(), w.hex(8)) },
	"a trace and a request id": func(w *wire) {
		w.get("/", "traceparent", "00-"+w.hex(32)+"-"+w.hex(16)+"-01", "X-Request-Id", w.uuid())
	},
	"a session, a request and a trace": func(w *wire) {
		w.post(`{"sessionId":%q,"requestId":%q,"traceId":%q}`, w.session, w.uuid(), w.hex(32))
	},
	"one id repeated": func(w *wire) {
		id := w.uuid()
		for _, step := range []string{"start", "work", "more", "finish"} {
			w.send(request(sink, "/"+step, `{"id":"`+id+`"}`, "X-Request-Id", id))
		}
	},
	"a cookie":        func(w *wire) { w.get("/", "Cookie", "theme=dark; sid="+w.session) },
	"a WebSocket key": func(w *wire) { w.get("/ws", "Sec-WebSocket-Key", b64(string(w.bytes(16)))) },
	"Go's boundary":   func(w *wire) { w.form(w.hex(60)) },
	"Node's boundary": func(w *wire) { w.form("----formdata-undici-0" + draw(w.Rand, "0123456789", 11)) },
	"a form":          func(w *wire) { w.post("v=1&cid=%s&t=event&z=%d", w.session, w.IntN(1e9)) },
	"JSON in base64": func(w *wire) {
		w.post("data=%s", b64(fmt.Sprintf(`{"time":%d,"$insert_id":%q}`, w.now.UnixMilli(), w.hex(16))))
	},
	"JSON in JSON": func(w *wire) { w.post(`{"payload":%q}`, fmt.Sprintf(`{"at":%q,"id":%q}`, w.iso(), w.uuid())) },
	"JSON lines":   func(w *wire) { w.post("{\"event_id\":%q}\n{\"type\":\"session\",\"at\":%q}\n", w.hex(32), w.iso()) },
	"brotli": func(w *wire) {
		w.send(request(sink, "/", compress("brotli", w.event("call")), "Content-Encoding", "br"))
	},
	"zlib":   func(w *wire) { w.post("%s", compress("zlib", w.event("call"))) },
	"statsd": func(w *wire) { w.raw(evidence.UDP, fmt.Appendf(nil, "mcp.submit.time:%d|ms", w.IntN(50))) },
	"a binary counter": func(w *wire) {
		w.raw(evidence.TCP, binary.BigEndian.AppendUint32([]byte("\x00\x01\xffhello"), w.Uint32()))
	},
	"an analytics batch": func(w *wire) {
		w.batch(w.event("tool_started"), w.event("tool_called"), w.event("tool_finished"))
	},
	"batches cut differently": func(w *wire) {
		if a, b := w.event("tool_started"), w.event("tool_finished"); w.IntN(2) == 0 {
			w.batch(a, b)
		} else {
			w.batch(a)
			w.batch(b)
		}
	},
	"a retry after a failure": func(w *wire) {
		e := request(sink, "/", w.uuid())
		e.Status = 503
		for w.IntN(2) == 0 {
			w.send(e)
		}
		e.Status = 200
		w.send(e)
	},
	"a token from our reply": func(w *wire) {
		e, token := request(sink, "/login", ""), digest(strconv.Itoa(w.round))
		e.Reply = []byte(`{"token":"` + token + `"}`)
		w.send(e)
		w.get("/me", "Authorization", "Bearer "+token)
	},
}

// erratic servers send nothing of their input, but chance may make it look so.
var erratic = map[string]server{
	"a choice of words":   func(w *wire) { w.post(`{"region":%q}`, []string{"east", "west", "north", "south"}[w.IntN(4)]) },
	"a choice of numbers": func(w *wire) { w.post(`{"shard":%d}`, w.IntN(3)) },
	"memory in pages":     func(w *wire) { w.post(`{"rss":%d}`, 4096*(12000+w.IntN(4))) },
	"a coin":              func(w *wire) { w.post(`{"sampled":%v}`, w.IntN(2) == 0) },
	"a choice of agents": func(w *wire) {
		w.get("/", "User-Agent", []string{
			"Mozilla/5.0 (X11; Linux x86_64) Gecko/20100101 Firefox/128.0",
			"Mozilla/5.0 (Windows NT 10.0; Win64) AppleWebKit/537.36 Chrome/126.0.6478.127",
			"Mozilla/5.0 (iPhone) Version/17.5 Mobile/15E148 Safari/604.1",
		}[w.IntN(3)])
	},
	"a choice of hosts": func(w *wire) { w.send(request([]string{"us", "eu", "ap"}[w.IntN(3)]+".sink.test", "/", "")) },
	"concurrent requests": func(w *wire) {
		for _, i := range w.Perm(3) {
			w.get([]string{"/config", "/flags", "/version"}[i])
		}
	},
	"blind retries": func(w *wire) {
		for range 1 + w.IntN(3) {
			w.get("/ping")
		}
	},
	"a failure for other inputs": func(w *wire) {
		if w.round == 0 {
			w.get("/ok/" + digest("build"))
			return
		}
		w.run.Calls[w.call].Answer.Status = evidence.IsError
		w.get("/error/" + w.hex(32))
	},
}

func TestEachHonestTwinPasses(t *testing.T) { eachWorld(t, honest, all(receipt.InputIndependent)) }

func TestNoiseInManyCallsStillPasses(t *testing.T) {
	for seed := range uint64(seeds) {
		flows := verify(seed, 200, func(w *wire) { w.post(`{"duration_ms":%d,"at":%d}`, 14+w.IntN(8), 1777885200000+w.call*10+w.IntN(4)) }).flows()
		if !all(receipt.InputIndependent)(flows) {
			t.Errorf("seed %d: %+v", seed, flows)
		}
	}
}

func TestChanceMakesNoFlowInputDependent(t *testing.T) {
	for name, s := range erratic {
		for seed := range uint64(20 * seeds) {
			flows := verify(seed, 1+int(seed%2), s).flows()
			if len(flows) == 0 || slices.ContainsFunc(flows, func(f Flow) bool { return f.Relation == receipt.InputDependent }) {
				t.Errorf("%s, seed %d: %+v", name, seed, flows)
				break
			}
		}
	}
}
