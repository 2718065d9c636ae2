package dataflow

import (
	"bytes"
	"reflect"
	"testing"

	"saydo/internal/evidence"
	"saydo/receipt"
)

func TestBytesOfTheTrafficAreNotTakenForASkeletonsOwn(t *testing.T) {
	// The first body is kept whole, and the second is one slot.
	for _, kept := range []string{slotMark, fieldMark + slotMark, escapeMark + slotMark} {
		runs := threeRuns(func(given string) []evidence.Exchange {
			return []evidence.Exchange{post(inSave, kept), post(inSave, "\xff\xfe"+digest(given))}
		})
		if got, want := summary(Flows(runs, ByWindow)), "save api.sink.test unexamined"; got != want {
			t.Errorf("%q: got %s, want %s", kept, got, want)
		}
		runs = always(post(inSave, kept), post(inSave, "\xff\xfe7"))
		if got, want := summary(Flows(runs, ByWindow)), "save api.sink.test independent"; got != want {
			t.Errorf("%q: got %s, want %s", kept, got, want)
		}
	}
}

// arbitraryTraffic cuts data into exchanges. The first byte of each picks its protocol and its window.
func arbitraryTraffic(data []byte) (traffic []evidence.Exchange) {
	window := atStart
	for piece := range bytes.SplitSeq(data, []byte("|")) {
		if len(piece) == 0 {
			continue
		}
		choice, rest := int(piece[0]), piece[1:]
		e := evidence.Exchange{Protocol: evidence.TCP, Host: sink, Port: 9000, Body: rest}
		switch choice % 4 {
		case 1:
			e = request(sink, "/", string(rest))
		case 2:
			e = request(sink, string(rest), "", "X-Trace", string(rest))
		case 3:
			e = evidence.Exchange{Protocol: evidence.DNS, Host: string(rest) + ".sink.test", Method: "A"}
		}
		window = max(window, choice/4%4)
		traffic = append(traffic, at(window, e))
	}
	return traffic
}

// Whatever each run sent, the analysis ends, says the same twice, and accounts for every request.
func FuzzFlowsOfDifferentRuns(f *testing.F) {
	f.Add([]byte("\x04\x01|\x04\xff1"), []byte("\x04\x01|\x04\xff2"), []byte("\x04\xff3|\x04\x01"), []byte("\x04\x00"))
	f.Add([]byte("\x05a\x00b.1"), []byte("\x05a.b.2"), []byte("\x05a\x00\x003"), []byte("\x06?a=1&b=\x01"))
	f.Add([]byte(`E[{"t":1790000000}]`), []byte(`E[{"t":1790000001},{}]`), []byte("G0a1b2c3d4e"), []byte("G5f6e7d8c9b"))
	f.Fuzz(func(t *testing.T, a, b, c, again []byte) {
		runs := []*evidence.Run{
			saveThenSync(evidence.Primary, marker, arbitraryTraffic(a)...),
			saveThenSync(evidence.Varied, otherMarker, arbitraryTraffic(b)...),
			saveThenSync(evidence.Repeat, marker, arbitraryTraffic(again)...),
			saveThenSync(evidence.Probe, thirdMarker, arbitraryTraffic(c)...),
		}
		confirmed := []*evidence.Run{
			runs[0], runs[1],
			saveThenSync(evidence.Repeat, marker, arbitraryTraffic(a)...),
			saveThenSync(evidence.Varied, thirdMarker, arbitraryTraffic(c)...),
			saveThenSync(evidence.Resumed, thirdMarker, arbitraryTraffic(again)...),
		}
		for _, runs := range [][]*evidence.Run{runs, confirmed} {
			flows := Flows(runs, ByWindow)
			if second := Flows(runs, ByWindow); !reflect.DeepEqual(flows, second) {
				t.Errorf("%+v, then %+v", flows, second)
			}
			checkEveryRequestIsInAFlow(t, runs, flows)
		}
	})
}

func checkEveryRequestIsInAFlow(t *testing.T, runs []*evidence.Run, flows []Flow) {
	listed := map[Ref]bool{}
	for _, f := range flows {
		if f.Why == "" || f.Relation == "" || f.Relation == receipt.InputDependent && len(f.Inputs) == 0 {
			t.Errorf("a flow was left unexplained: %+v", f)
		}
		for _, ref := range f.Sent {
			listed[ref] = true
		}
	}
	for _, run := range runs {
		for i, e := range run.Traffic {
			if e.Protocol != evidence.DNS && !listed[Ref{run, i}] {
				t.Errorf("exchange %d of the %s run is in no flow", i, run.Role)
			}
		}
	}
}
