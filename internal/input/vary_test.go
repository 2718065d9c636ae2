package input

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/jsontree"
)

var sendTool = evidence.Tool{Name: "send", InputSchema: json.RawMessage(`{"properties":{
	"text":{"type":"string"},"to":{"type":"string"},"day":{"type":"string","format":"date"},"count":{"type":"integer"},
	"urgent":{"type":"boolean"},"kind":{"enum":["a","b"]},"version":{"const":1}}}`)}

func planOf(arguments ...string) (plan declaration.Plan) {
	for _, set := range arguments {
		plan.Examples = append(plan.Examples, declaration.Example{Tool: "send", Arguments: json.RawMessage(set)})
	}
	return plan
}

func TestEachRoundDiffersInContentAndLength(t *testing.T) {
	plan := planOf(string(Encode(Arguments("s", sendTool, Options{}))))
	lengths := map[int]bool{}
	for round := range 4 {
		varied, _ := Vary(plan, []evidence.Tool{sendTool}, round)
		markers := MarkersOf(jsontree.Of(varied.Examples[0].Arguments))
		if len(markers) != 2 || markers[0].Value == markers[1].Value || lengths[len(markers[0].Value)] {
			t.Fatalf("round %d: %v", round, markers)
		}
		lengths[len(markers[0].Value)] = true
	}
}

func TestWhatStaysTheSameIsReported(t *testing.T) {
	plan := planOf(`{"text":"hello","to":"ann","day":"2025-01-02","count":4,"urgent":true,"kind":"a","version":1}`)
	plan.Examples[0].Reuse = []declaration.Reuse{{Argument: "/to"}}
	varied, unvaried := Vary(plan, []evidence.Tool{sendTool}, 1)
	if want := []string{"/kind", "/text", "/urgent"}; !slices.Equal(unvaried[0], want) {
		t.Errorf("unvaried = %v, want %v", unvaried[0], want)
	}
	if want := `{"count":5,"day":"2025-01-03","kind":"a","text":"hello","to":"ann","urgent":true,"version":1}`; string(varied.Examples[0].Arguments) != want {
		t.Errorf("varied = %s", varied.Examples[0].Arguments)
	}
}

func TestChoicesChangeOnlyWhereAnEarlierCallTakesTheSamePath(t *testing.T) {
	a, b := `{"kind":"a","urgent":true}`, `{"kind":"b","urgent":false}`
	varied, unvaried := Vary(planOf(a, b, a), []evidence.Tool{sendTool}, 1)
	if want := planOf(a, b, b); !reflect.DeepEqual(varied, want) || len(slices.Concat(unvaried...)) > 0 {
		t.Errorf("varied = %+v, unvaried = %v", varied, unvaried)
	}
}

func TestCopiesMarkAllFreeStringsAndThenEach(t *testing.T) {
	var counts []int
	for _, marked := range MarkedCopies("s", sendTool, planOf(`{"text":"hello there","to":"ann@example.test","kind":"a","day":"2025-01-02"}`).Examples[0]) {
		counts = append(counts, len(MarkersOf(marked)))
	}
	if !slices.Equal(counts, []int{2, 1, 1}) {
		t.Errorf("markers in each copy: %v", counts)
	}
}

func TestMarkersAreListedByTheNamesOfTheirArguments(t *testing.T) {
	random := Seed("s").stream()
	word, number := wordMarker.generate(random), numberMarker.generate(random)
	tree := jsontree.Of(fmt.Appendf(nil, `{"z":"to %s","a/b":[true,%s]}`, word, number))
	want := []evidence.Marker{
		{Value: number, Source: evidence.Argument, Name: "/a~1b/1"},
		{Value: word, Source: evidence.Argument, Name: "/z"},
	}
	if got := MarkersOf(tree); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOrdinaryTextHoldsNoMarker(t *testing.T) {
	text := "internationalization 1735732800 da39a3ee5e6b4b0d3255bfef95601890afd80709 123e4567-e89b-42d3-a456-426614174000"
	for i := range 200 {
		text += " " + Invent(Seed(fmt.Sprint(i)), "API_KEY", "")
	}
	if found := MarkersIn(text); found != nil {
		t.Errorf("found %v", found)
	}
}

func TestClientAnswersAreMarkedAnewEachRound(t *testing.T) {
	schema := json.RawMessage(`{"type":"string"}`)
	a, b := MarkersOf(jsontree.Of(Fill("s", 0, "ask", schema))), MarkersOf(jsontree.Of(Fill("s", 1, "ask", schema)))
	if len(a) != 1 || len(b) != 1 || a[0] == b[0] {
		t.Errorf("got %v and %v", a, b)
	}
}

func FuzzReplacingMarkersKeepsThemRecognisable(f *testing.F) {
	random := Seed("s").stream()
	f.Add("İ a/" + strings.ToUpper(wordMarker.generate(random)) + ".txt " + markedUUID(random) + " " + numberMarker.generate(random) + ":" + hexMarker.generate(random))
	f.Fuzz(func(t *testing.T, text string) {
		if varied := (variation{round: 1}).text(text); (MarkersIn(text) == nil) != (varied == text) || len(MarkersIn(varied)) < len(findMarkers(text))/2 {
			t.Errorf("%q became %q", text, varied)
		}
	})
}
