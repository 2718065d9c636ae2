package jsontree

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/gowebpki/jcs"
)

func FuzzTheTreeAgreesWithOtherLibraries(f *testing.F) {
	for _, seed := range []string{`{"b":[1.0,-0,1e30,{}],"a":"\u20ac\u000f\/","\ud83d\ude00":null,"\ufb33":true}`, `{"a":1,"a":2}`, `[1,]`, `{"a"}`, `[}`, `1 2`, `["\ud800"]`, ``} {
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
