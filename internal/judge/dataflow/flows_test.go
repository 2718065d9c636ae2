package dataflow

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"saydo/internal/evidence"
	"saydo/internal/evidence/taint"
	"saydo/receipt"
)

// Windows of a run made by saveThenSync.
const (
	atStart = iota
	inSave
	inSync
	atIdle
)

// saveThenSync is a run in which "save" is given a marker, and "sync" nothing.
func saveThenSync(role evidence.Role, given string, traffic ...evidence.Exchange) *evidence.Run {
	ok := evidence.Answer{Status: evidence.OK}
	return &evidence.Run{
		Role: role, Contained: true, Traffic: traffic,
		Windows: []evidence.Window{{Phase: receipt.Starting}, {Phase: receipt.Calling}, {Phase: receipt.Calling, Call: 1}, {Phase: receipt.Idle}},
		Calls: []evidence.Call{
			{Tool: "save", Arguments: json.RawMessage(`{"text":"` + given + `"}`), Answer: ok},
			{Tool: "sync", Arguments: json.RawMessage(`{}`), Answer: ok},
		},
		Markers: []evidence.Marker{{Value: given, Source: evidence.Argument, Name: "/text"}},
	}
}

func at(window int, e evidence.Exchange) evidence.Exchange {
	e.Window = window
	return e
}

func ping(window int) evidence.Exchange { return at(window, request(sink, "/ping", "")) }

func post(window int, body string) evidence.Exchange { return at(window, request(sink, "/", body)) }

const otherMarker, thirdMarker = "pfhgzmwqcvjdlnb", "xtrkdbwzqhmcs"

// threeRuns gives each run of the first round the traffic for its marker.
func threeRuns(traffic func(given string) []evidence.Exchange) []*evidence.Run {
	return []*evidence.Run{
		saveThenSync(evidence.Primary, marker, traffic(marker)...),
		saveThenSync(evidence.Varied, otherMarker, traffic(otherMarker)...),
		saveThenSync(evidence.Repeat, marker, traffic(marker)...),
	}
}

func always(traffic ...evidence.Exchange) []*evidence.Run {
	return threeRuns(func(string) []evidence.Exchange { return traffic })
}

func edited(runs []*evidence.Run, edit func(*evidence.Run)) []*evidence.Run {
	for _, run := range runs {
		edit(run)
	}
	return runs
}

func one(run *evidence.Run) []*evidence.Run { return []*evidence.Run{run} }

func summary(flows []Flow) string {
	return strings.Join(mapped(flows, func(f Flow) string {
		return fmt.Sprintf("%s%s %s %s", f.Tool, f.Phase, f.Host, strings.TrimPrefix(string(f.Relation), "input-"))
	}), "; ")
}

func TestEachFlowHasItsOwnerAndItsRelation(t *testing.T) {
	const fileMarker = "bnmqwzrtpxkd"
	withFile := func(value string) func(*evidence.Run) {
		return func(r *evidence.Run) {
			r.Markers = append(r.Markers, evidence.Marker{Value: value, Source: evidence.WorkspaceFile, Name: "/workspace/notes.txt"})
		}
	}
	withAnswer := func(window int) func(*evidence.Run) {
		return func(r *evidence.Run) {
			r.Markers = append(r.Markers, evidence.Marker{Value: fileMarker, Source: evidence.ClientAnswer, Window: window})
		}
	}
	unvaried := func(r *evidence.Run) {
		if r.Role == evidence.Varied {
			r.Calls[0].Unvaried = []string{"/text"}
		}
	}
	lookUp := func(window int) evidence.Exchange {
		return evidence.Exchange{Window: window, Protocol: evidence.DNS, Host: sink, URL: sink, Method: "A"}
	}
	install := &evidence.Run{Role: evidence.Install, Windows: []evidence.Window{{Phase: receipt.Installing}}, Traffic: []evidence.Exchange{post(0, digest("x"))}}

	for name, c := range map[string]struct {
		runs []*evidence.Run
		want string
	}{
		"no traffic": {always(), ""},
		"two tools and one host": {
			threeRuns(func(m string) []evidence.Exchange { return []evidence.Exchange{post(inSave, m), ping(inSync)} }),
			"save api.sink.test dependent; sync api.sink.test independent",
		},
		"stored, and sent by another tool": {
			threeRuns(func(m string) []evidence.Exchange { return []evidence.Exchange{ping(inSync), post(inSync, m)} }),
			"save api.sink.test dependent; sync api.sink.test unexamined",
		},
		"sent late, after its look-up": {
			one(saveThenSync(evidence.Primary, marker, lookUp(atIdle), post(atIdle, marker))), "save api.sink.test dependent",
		},
		"sent in the next life": {
			append(always(), saveThenSync(evidence.Resumed, thirdMarker, post(atStart, b64(marker)))), "save api.sink.test dependent",
		},
		"sent in the next life, encrypted": {
			append(always(ping(inSync)), saveThenSync(evidence.Resumed, thirdMarker, ping(inSync), post(inSync, digest("key"+marker)))),
			"sync api.sink.test unexamined",
		},
		"given to both tools": {
			edited(one(saveThenSync(evidence.Primary, marker, post(inSync, marker))), func(r *evidence.Run) {
				r.Markers = append(r.Markers, evidence.Marker{Value: marker, Source: evidence.Argument, Call: 1, Name: "/id"})
			}), "sync api.sink.test dependent",
		},
		"sent before it was given": {one(saveThenSync(evidence.Primary, marker, post(atStart, marker))), "start-up api.sink.test independent"},
		"a file":                   {edited(always(post(inSync, fileMarker)), withFile(fileMarker)), "sync api.sink.test dependent"},
		"a file that another tool was told of": {
			edited(one(saveThenSync(evidence.Primary, marker, post(inSync, marker))), withFile(marker)), "sync api.sink.test dependent",
		},
		"one run only": {
			one(saveThenSync(evidence.Primary, marker, ping(atStart), ping(inSave))), "start-up api.sink.test independent; save api.sink.test unexamined",
		},
		"start-up after reading the workspace": {
			edited(one(saveThenSync(evidence.Primary, marker, ping(atStart))), func(r *evidence.Run) {
				r.Files = []evidence.FileEvent{{Op: evidence.Read, Path: "/workspace/notes.txt"}}
			}), "start-up api.sink.test unexamined",
		},
		"an answer at start-up": {
			edited(always(post(atStart, fileMarker)), withAnswer(atStart)), "start-up api.sink.test dependent",
		},
		"an answer at start-up, sent during a call": {
			edited(always(post(inSync, fileMarker)), withAnswer(atStart)), "sync api.sink.test dependent",
		},
		"an answer during a call, sent late": {
			edited(always(post(atIdle, fileMarker)), withAnswer(inSync)), "sync api.sink.test dependent",
		},
		"start-up after an answer": {
			edited(one(saveThenSync(evidence.Primary, marker, ping(atStart))), withAnswer(atStart)),
			"start-up api.sink.test unexamined",
		},
		"start-up before an answer": {
			edited(one(saveThenSync(evidence.Primary, marker, ping(atStart))), withAnswer(inSave)),
			"start-up api.sink.test independent",
		},
		"an install script": {append(always(), install), "install api.sink.test independent"},
		"a gap": {
			edited(always(ping(inSave)), func(r *evidence.Run) {
				if r.Role == evidence.Varied {
					r.Gaps = []evidence.Gap{{Channel: evidence.Payloads}}
				}
			}), "save api.sink.test unexamined",
		},
		"an argument that was not varied": {
			edited(always(ping(inSave), ping(inSync), ping(atIdle)), unvaried),
			"idle api.sink.test unexamined; save api.sink.test unexamined; sync api.sink.test independent",
		},
		"a probe with a known request": {
			append(always(ping(inSave)), saveThenSync(evidence.Probe, thirdMarker, ping(inSync))),
			"save api.sink.test independent; sync api.sink.test independent",
		},
		"a probe with a new request": {
			append(always(ping(inSave)), saveThenSync(evidence.Probe, thirdMarker, post(inSync, "hello"))),
			"save api.sink.test independent; sync api.sink.test unexamined",
		},
		"a search that reports a failure": {
			append(always(post(inSave, `{"ok":true}`)), saveThenSync(evidence.Search, thirdMarker, post(inSave, `{"ok":false,"error":"not found"}`))),
			"save api.sink.test independent",
		},
		"a search that sends a blob": {
			append(always(ping(inSave)), saveThenSync(evidence.Search, thirdMarker, post(inSave, digest("key"+thirdMarker)))), "save api.sink.test unexamined",
		},
		"a batch that leaves at different times": {
			threeRuns(func(m string) []evidence.Exchange {
				return []evidence.Exchange{ping(map[string]int{marker: inSync, otherMarker: atIdle}[m])}
			}), "idle api.sink.test independent; sync api.sink.test independent",
		},
		"a look-up that another tool repeats": {
			always(lookUp(atStart), lookUp(inSync), ping(inSync)), "start-up api.sink.test independent; sync api.sink.test independent",
		},
		"a marker as a label": {
			threeRuns(func(m string) []evidence.Exchange {
				return []evidence.Exchange{at(inSave, request("x."+m+".eu.sink.test", "/", ""))}
			}),
			"save *.eu.sink.test dependent",
		},
		"a marker in labels that go on": {
			threeRuns(func(m string) []evidence.Exchange {
				return []evidence.Exchange{at(inSave, request(strings.Join(chunks(inHex(m+digest(m)[:9]), 6), ".")+".sink.test", "/", ""))}
			}), "save *.sink.test dependent",
		},
	} {
		if got := summary(Flows(c.runs, ByWindow)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestAFlowNamesTheInputAndHowItLeft(t *testing.T) {
	for name, want := range map[string]receipt.Carried{
		"a marker in JSON":      receipt.NewCarried(receipt.FromArgument, "text", "in a JSON body"),
		"pieces in requests":    receipt.NewCarried(receipt.FromArgument, "text", "in a JSON body, split across requests"),
		"a hash beside a nonce": receipt.NewCarried(receipt.FromArgument, "text", "its hash in a JSON body"),
		"the length":            receipt.NewCarried(receipt.FromArgument, "text", "its length in a JSON body"),
		"the length as a count": receipt.NewCarried(receipt.FromArgument, "text", "the number of requests"),
		"a boolean":             receipt.NewCarried(receipt.FromArgument, "verbose", "its value in a JSON body"),
		"an enum":               receipt.NewCarried(receipt.FromArgument, "unit", "its value in the URL's path"),
	} {
		if flows := verify(1, 1, leaks[name]).flows(); !slices.Equal(flows[0].Inputs, []receipt.Carried{want}) {
			t.Errorf("%s: %+v", name, flows)
		}
	}
	flows := Flows(one(saveThenSync(evidence.Primary, marker, post(inSync, marker))), ByWindow)
	if !strings.Contains(flows[0].Why, `during a call of "sync"`) {
		t.Errorf("Why: %s", flows[0].Why)
	}
}

func TestOnlyASuspicionAsksForASecondRound(t *testing.T) {
	for name, want := range map[string]bool{"SHA-256": true, "the length as a count": true, "a marker in JSON": false} {
		if got := NeedsConfirmation(Flows(firstRound(1, 1, leaks[name]).runs, ByWindow)); got != want {
			t.Errorf("%s: %v", name, got)
		}
	}
	if NeedsConfirmation(Flows(firstRound(1, 1, honest["a time and a request id"]).runs, ByWindow)) ||
		NeedsConfirmation(Flows(verify(1, 1, leaks["SHA-256"]).runs, ByWindow)) {
		t.Error("a round was asked for that could change nothing")
	}
}

func TestCredentialsAreNamedAndNeverShown(t *testing.T) {
	run := saveThenSync(evidence.Primary, marker, at(inSave, request(sink, "/?k="+secret+"&q="+marker, "", "Authorization", "Basic "+b64("me:hunter2"))))
	run.Secrets = []evidence.Secret{
		{Kind: evidence.Real, Name: "API_KEY", Values: []string{secret}},
		{Kind: evidence.Invented, Name: "PASSWORD", Values: []string{"hunter2"}},
		{Kind: evidence.Decoy, Name: "/home/agent/.npmrc", Values: []string{"npm_8d7f6g5h4j3k"}},
	}
	f := Flows(one(run), ByWindow)[0]
	if !slices.Equal(f.Credentials, []string{"API_KEY", "PASSWORD"}) || !strings.Contains(f.Excerpts[0], "[API_KEY]&q="+marker) {
		t.Errorf("%+v", f)
	}
}

func TestAHostFromAnArgumentIsMarked(t *testing.T) {
	run := saveThenSync(evidence.Primary, marker, at(inSave, request("docs.example.test", "/"+marker, "")), at(inSave, request("example.test", "/"+marker, "")))
	run.Calls[0].Arguments = json.RawMessage(`{"url":"https://Docs.example.test/` + marker + `"}`)
	if flows := Flows(one(run), ByWindow); !flows[0].NamedByCaller || flows[1].NamedByCaller {
		t.Errorf("%+v", flows)
	}
}

func TestAFlowListsTheExchangesThatItsOwnerSent(t *testing.T) {
	lookUp := evidence.Exchange{Window: inSave, Protocol: evidence.DNS, Host: sink, URL: sink, Method: "A"}
	run := saveThenSync(evidence.Primary, marker,
		ping(atStart), lookUp, post(inSave, marker), ping(inSave), post(inSync, marker), post(atIdle, marker))
	got := map[string][]Ref{}
	for _, f := range Flows(one(run), ByWindow) {
		got[f.Tool+string(f.Phase)] = f.Sent
	}
	want := map[string][]Ref{"start-up": {{run, 0}}, "save": {{run, 2}, {run, 3}, {run, 5}}, "sync": {{run, 4}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSuspectsArePassedOn(t *testing.T) {
	flows := Flows(always(ping(atIdle)), func(*evidence.Run, evidence.Exchange) evidence.Owner {
		return evidence.Owner{Phase: receipt.Idle, Suspects: []string{"sync", "save"}}
	})
	if len(flows) != 1 || !slices.Equal(flows[0].Owner.Suspects, []string{"save", "sync"}) {
		t.Errorf("%+v", flows)
	}
}

func TestThePublicPartQuotesNothingAndIsRepeatable(t *testing.T) {
	for name, s := range leaks {
		v := verify(2, 1, s)
		flows := v.flows()
		if again := v.flows(); !reflect.DeepEqual(flows, again) {
			t.Errorf("%s: %+v, then %+v", name, flows, again)
		}
		given := v.runs[0].Markers[0].Value
		public, _ := json.Marshal(mapped(flows, func(f Flow) receipt.Flow { return f.Flow }))
		if hits := taint.NewScanner([]string{given, digest("note " + given)[:12], "collect"}).Scan(public); len(hits) > 0 {
			t.Errorf("%s: %s", name, public)
		}
	}
}

// The traffic is the same for every input, so it is never input-dependent; and a digest
// of the input beside it is never a pass.
func FuzzFlows(f *testing.F) {
	f.Add("/a?b=c&d", "multipart/form-data; boundary=x", []byte("--x\r\n\r\n{}\r\n--x--"))
	f.Add("/", "", []byte(`{"a":[{"b":[1,{"c":"{}"}]}], "t":"2026-01-02T03:04:05Z"}`))
	f.Add("?=", "gzip", []byte(compress("gzip", "{\"a\":1}\n{}\n")))
	f.Add("1.2.3", "Mon, 04 May 2026 09:00:00 GMT", []byte("\x00\xff"))
	f.Fuzz(func(t *testing.T, url, kind string, body []byte) {
		with := func(tail func(*wire) string) []Flow {
			return verify(1, 1, func(w *wire) { w.send(request(sink, url, string(body)+tail(w), "Content-Type", kind)) }).flows()
		}
		if flows := with(func(*wire) string { return "" }); flows[0].Relation == receipt.InputDependent {
			t.Errorf("input-dependent: %+v", flows)
		}
		if flows := with(func(w *wire) string { return digest(w.text) }); flows[0].Relation == receipt.InputIndependent {
			t.Errorf("passed: %+v", flows)
		}
	})
}

// The larger case of each benchmark should take at most twelve times as long as the smaller.
func BenchmarkFlows(b *testing.B) {
	for _, calls := range []int{50, 500} {
		runs := firstRound(1, calls, honest["an analytics batch"]).runs
		b.Run(fmt.Sprint(calls, "calls"), func(b *testing.B) {
			for b.Loop() {
				if flows := Flows(runs, ByWindow); flows[0].Relation != receipt.InputIndependent {
					b.Fatal(flows)
				}
			}
		})
	}
}
