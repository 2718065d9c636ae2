package registry_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	rt "saydo/internal/registry/registrytest"
	"saydo/internal/registry/status"
	"saydo/receipt"
)

func TestAWeakerRunDoesNotMaskAStrongerOne(t *testing.T) {
	uncovered := func(c *receipt.Content) {
		missed := c.Verdicts[0]
		missed.Invariant, missed.Result = "missed", receipt.NotCovered
		c.Verdicts = append(c.Verdicts, missed)
	}
	words := map[string]rt.Change{
		"pass": func(*receipt.Content) {}, "fail": rt.Broken, "inferred": rt.Inferred, "partial": uncovered, "changed": rt.Code("other"),
		"expired":  rt.Aged(40 * rt.Day),
		"unsigned": func(c *receipt.Content) { c.Contract.Suppliers = nil },
		"observed": func(c *receipt.Content) { c.Enforcement = receipt.Observed },
		"old":      func(c *receipt.Content) { c.Format = receipt.Format02 },
		"shallow":  func(c *receipt.Content) { c.Tools[0].Completed = false },
		"silent": func(c *receipt.Content) {
			for i := range c.Verdicts {
				c.Verdicts[i].Result = receipt.NotCovered
			}
		},
	}
	// Each history gives its runs from the earliest.
	for history, want := range map[string]status.Verdict{
		"fail, old":                          status.Failing,
		"inferred fail, old, old":            status.Failing,
		"silent, old":                        status.Inconclusive,
		"old, fail":                          status.Failing,
		"old, silent":                        status.Inconclusive,
		"old fail, pass":                     status.Warranted,
		"old fail, old":                      status.Warranted,
		"pass, old fail":                     status.Failing,
		"fail expired, old":                  status.Warranted,
		"fail, shallow":                      status.Failing,
		"fail shallow, shallow":              status.Draft,
		"pass, inferred":                     status.Warranted,
		"pass, inferred silent":              status.Warranted,
		"pass, unsigned":                     status.Warranted,
		"pass, observed":                     status.Warranted,
		"pass, inferred fail":                status.Failing,
		"pass, silent":                       status.Inconclusive,
		"pass, partial":                      status.Draft,
		"pass, inferred changed":             status.Draft,
		"pass expired, inferred":             status.Draft,
		"pass, inferred fail, inferred":      status.Draft,
		"fail, inferred":                     status.Failing,
		"fail, unsigned":                     status.Failing,
		"fail, observed":                     status.Failing,
		"fail, silent":                       status.Failing,
		"fail, partial":                      status.Failing,
		"fail, inferred fail, inferred":      status.Failing,
		"fail partial, partial":              status.Draft,
		"fail, pass, inferred":               status.Warranted,
		"fail, changed partial":              status.Draft,
		"fail expired, inferred":             status.Draft,
		"inferred fail, pass":                status.Warranted,
		"inferred fail, inferred silent":     status.Failing,
		"silent, inferred":                   status.Draft,
		"pass, changed fail, inferred":       status.Warranted,
		"fail, changed, inferred":            status.Failing,
		"pass, inferred, fail, inferred":     status.Failing,
		"observed fail, unsigned, pass":      status.Warranted,
		"fail expired, silent, silent, pass": status.Warranted,
	} {
		t.Run(history, func(t *testing.T) {
			r := rt.New(t)
			var runs []receipt.Files
			for i, run := range strings.Split(history, ", ") {
				changes := []rt.Change{rt.Aged(time.Duration(10-i) * time.Hour)}
				for word := range strings.FieldsSeq(run) {
					changes = append(changes, words[word])
				}
				runs = append(runs, r.Seal(r.Issuer, notes, changes...))
			}
			// The order of publishing must not stand in for the order of running.
			for _, files := range slices.Backward(runs) {
				_, err := r.Publish(t.Context(), files, 0)
				r.Must(err)
			}
			expect(r, want, notes, "notes")
		})
	}
}

func TestACommandIsKnownByItsCodeWithOrWithoutADeclaration(t *testing.T) {
	const jot = "pkg:generic/jot@1"
	r := rt.New(t)
	r.Add(jot, rt.Aged(3*time.Hour))
	r.Add(jot, rt.Aged(2*time.Hour), rt.Code("an impostor"), rt.Inferred, rt.Broken)
	r.AddBy(nil, jot, rt.Inferred, rt.Broken)
	expect(r, status.Warranted, jot)
	r.Add(jot, rt.Inferred, rt.Broken)
	expect(r, status.Failing, jot)

	r.Add("pkg:generic/pad@1", rt.Code("bad"), rt.Inferred)
	r.Withdraw("pad@1", "why")
	r.Add("pkg:generic/pad@2", rt.Code("bad"))
	expect(r, status.Revoked, "pad@2")
}

func TestAStatusTellsOfTheRunsThatItPassesOver(t *testing.T) {
	r := rt.New(t)
	r.Add(notes, rt.Aged(3*time.Hour), rt.Broken)
	r.Add(notes, rt.Aged(2*time.Hour))
	r.Add(notes, rt.Inferred)
	if text := expect(r, status.Warranted, notes).Text(); !strings.Contains(text, "weaker test") || !strings.Contains(text, "An earlier run") {
		t.Error(text)
	}
}
