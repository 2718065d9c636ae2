package registry_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"saydo/internal/registry"
	rt "saydo/internal/registry/registrytest"
	"saydo/receipt"
)

// history reads the history of notes in pages of two, and spells each event as its index
// and those of the runs that it is compared with.
func history(r *rt.Rig) string {
	r.T.Helper()
	var events []string
	reader := registry.Reader{Trusted: r.Trusted(), Now: time.Now()}
	r.Must(r.Read(r.T.Context(), func(v *registry.View) error {
		for before := int64(-1); ; {
			steps, more, err := reader.History(r.T.Context(), v, notes, before, 2)
			for _, step := range steps {
				text := fmt.Sprint(step.Index)
				if step.Type == registry.Published && step.Content == nil {
					text += "!"
				}
				for _, since := range step.Since {
					text += fmt.Sprint(">", since.Earlier.Index)
				}
				events, before = append(events, text), step.Index
			}
			if !more {
				return err
			}
		}
	}))
	return strings.Join(events, " ")
}

func TestARunIsComparedWithRunsThatCannotHideAChange(t *testing.T) {
	program := func(name string) rt.Change { return func(c *receipt.Content) { c.Artifact.Program = name } }
	for name, c := range map[string]struct {
		between func(*rt.Rig)
		want    string
	}{
		"a run like it": {func(r *rt.Rig) { r.Add(notes) }, "2>1 1>0 0"},
		"a stranger's":  {func(r *rt.Rig) { r.AddBy(nil, notes) }, "2>1>0 1>0 0"},
		"one that did not start": {func(r *rt.Rig) {
			r.Add(notes, func(c *receipt.Content) { c.Tools, c.Flows, c.Verdicts = nil, nil, nil })
		}, "2>1>0 1>0 0"},
		"a tarball's": {func(r *rt.Rig) {
			r.Add(notes, func(c *receipt.Content) { c.Artifact.Source = receipt.Unpublished })
		}, "2>0 1 0"},
		"another program's":                {func(r *rt.Rig) { r.Add(notes, program("other")) }, "2>0 1 0"},
		"another program's, in other code": {func(r *rt.Rig) { r.Add(notes, program("other"), rt.Code("x")) }, "2>1>0 1>0 0"},
		"a revocation":                     {func(r *rt.Rig) { r.Withdraw(notes, "why") }, "1 2>0 0"},
		"one that is lost":                 {func(r *rt.Rig) { r.Add(notes); edit(r, `DELETE FROM receipts WHERE id = 1`) }, "2>0 1! 0"},
	} {
		r := rt.New(t)
		r.Add(notes, program("main"), rt.Aged(rt.Day))
		c.between(r)
		r.Add(notes, program("main"), rt.Aged(time.Minute))
		if got := history(r); got != c.want {
			t.Errorf("across %s, the history is %q, want %q", name, got, c.want)
		}
	}
}
