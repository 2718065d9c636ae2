package jsontree

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/gowebpki/jcs"
)

func FuzzTheTreeAgreesWithOtherLibraries(f *testing.F) {
	for _, seed := range []string{`{"b":[1.0,-0,1e30,{}],"a":"\u20ac\u000f\/","\ud83d\ude00":null,"\ufb33":true}`, `{"\ue000":1,"\ud7ff":2,"\udbff\udfff":3,"\uffff":4,"":5}`, `{"a":1,"a":2}`, `[1,]`, `{"a"}`, `[}`, `1 2`, `["\ud800"]`, ``} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		tree, err := Parse(data)
		if (err == nil) != json.Valid(data) {
			t.Fatalf("Parse gave %v", err)
		}
		if err != nil {
			return
		}
		if again := Of(tree.Indented()); again == nil || !bytes.Equal(again.Compact(), tree.Compact()) {
			t.Errorf("indenting gave %s", tree.Indented())
		}
		if want, err := jcs.Transform(data); err == nil && jsontext.Value(data).IsValid() && !bytes.Equal(tree.Canonical(), want) {
			t.Errorf("got %s, want %s", tree.Canonical(), want)
		}
	})
}

func TestALongPathIsNotCopiedForEachLeaf(t *testing.T) {
	long := strings.Repeat("k", 1<<20)
	deep := strings.Repeat(`{"name":`, 5000) + "1" + strings.Repeat("}", 5000)
	seen := map[string]bool{}
	for pointer := range Of([]byte(`{"` + long + `a":[1,2],"` + long + `b":[1,2],"deep":` + deep + `,"a/b":[[3]]}`)).Leaves() {
		seen[pointer] = true
		if len(pointer) > 2*longPointer {
			t.Errorf("got a pointer of %d bytes", len(pointer))
		}
	}
	if len(seen) != 6 || !seen["/a~1b/0/0"] {
		t.Errorf("got %v", seen)
	}
}

func TestANumberThatNoDoubleHoldsIsFound(t *testing.T) {
	for number, wild := range map[string]bool{
		"1.7976931348623157e308": false, "5E-324": false, "18446744073709551615": false, "1e+0003": false, `"1e999"`: false,
		"1e309": true, "1E-999999": true, "0e999999": true, "0." + strings.Repeat("3", longNumber): true,
	} {
		if got := Of([]byte(`{"a":[0,` + number + `]}`)).WildNumber(); (got != nil) != wild {
			t.Errorf("%.30s: got %v", number, got)
		}
	}
}
