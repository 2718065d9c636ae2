package jsontree

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestSortedLeavesComeByNameWithExactPointers(t *testing.T) {
	long := strings.Repeat("z", 2*longPointer)
	tree := Of([]byte(`{"` + long + `":[1],"b":"first","a/~":[{"c":true},2,null],"b":"last"}`))
	var got []string
	for leaf := range tree.SortedLeaves() {
		got = append(got, leaf.Pointer+" "+leaf.Name+" "+leaf.Value.Text)
	}
	want := []string{"/a~1~0/0/c c true", "/a~1~0/1 a/~ 2", "/b b last", "/" + long + "/0 " + long + " 1"}
	if !slices.Equal(got, want) {
		t.Errorf("got %.40q", got)
	}
}

func TestWithReplacesOneValueAndChangesNeitherTree(t *testing.T) {
	const before = `{"a/b":[1,{"c":2}],"d":3}`
	for pointer, want := range map[string]string{
		"":          `3`,
		"/a~1b/0":   `{"a/b":[3,{"c":2}],"d":3}`,
		"/a~1b/1/c": `{"a/b":[1,{"c":3}],"d":3}`,
		"/a~1b/2":   before,
		"/d/e":      before,
	} {
		tree := Of([]byte(before))
		got := tree.With(pointer, tree.Member("d")).Compact()
		if string(got) != want || string(tree.Compact()) != before {
			t.Errorf("%q gave %s, and left %s", pointer, got, tree.Compact())
		}
	}
}

func TestOneValueCanBeTwoMembersOfAnObject(t *testing.T) {
	list := Array(Number("1.0"), Bool(true), Bool(false), Null(), Strings([]string{"<"}))
	got := Object(map[string]*Node{"b": list, "a": list}).Compact()
	if want := fmt.Sprintf(`{"a":%s,"b":%[1]s}`, `[1.0,true,false,null,["<"]]`); string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestValuesAreEqualIfTheyAreWrittenAlike(t *testing.T) {
	texts := []string{`1`, `1.0`, `"1"`, `null`, `[]`, `{}`, `[1]`, `[1,1]`, `{"a":1}`, `{"b":1}`, `{"a":2}`, `no JSON`}
	for _, a := range texts {
		for _, b := range texts {
			if got := Of([]byte(a)).Equal(Of([]byte(b))); got != (a == b) {
				t.Errorf("%s equals %s: %v", a, b, got)
			}
		}
	}
}

func FuzzALeadingValueIsReadAndSortedAsEncodingJSONDoes(f *testing.F) {
	for _, seed := range []string{
		`{"b":1,"a":[{"d":1,"c":2}],"b":2} or so`, `10s`, `2024-01-01`, `007`, `1.x`, `1e`, `trueish`, `[1, 2`, `}`, ``,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		var value any
		var want *Node
		if decoder.Decode(&value) == nil {
			want, _ = From(value)
		}
		if got := Leading(text).Sorted(); !got.Equal(want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}
