package declaration

import (
	"reflect"
	"slices"
	"testing"
)

func TestASubsetKeepsTheExamplesWhoseAnswersItReuses(t *testing.T) {
	plan := Plan{Examples: []Example{
		{Tool: "ping", Files: []File{{Path: "a.txt"}}},
		{Tool: "login"},
		{Tool: "create", Reuse: []Reuse{{Example: 1}}},
		{Tool: "fetch", Reuse: []Reuse{{Example: 2}}},
	}}
	got := plan.Subset([]int{3, 3})
	want := []Example{
		{Tool: "login"},
		{Tool: "create", Reuse: []Reuse{{Example: 0}}},
		{Tool: "fetch", Reuse: []Reuse{{Example: 1}}},
		{Tool: "fetch", Reuse: []Reuse{{Example: 1}}},
	}
	if !reflect.DeepEqual(got.Examples, want) {
		t.Errorf("got %+v, want %+v", got.Examples, want)
	}
	if !slices.Equal(got.Files, []File{{Path: "a.txt"}}) {
		t.Errorf("the file of a dropped example is lost: %+v", got.Files)
	}
	if plan.Examples[3].Reuse[0].Example != 2 || plan.Files != nil {
		t.Errorf("the whole plan was changed: %+v", plan)
	}
}
