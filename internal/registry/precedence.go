package registry

import (
	"fmt"
	"slices"

	"saydo/receipt"
)

// A Showing says what a run showed, and how hard a test it was.
type Showing struct {
	Outcome receipt.Outcome `json:"outcome"`
	// Declared means that the contract was not inferred, and Signed that a supplier signed it.
	Declared  bool `json:"declared"`
	Signed    bool `json:"signed"`
	Contained bool `json:"contained"`
	// Uncovered counts the invariants that neither passed nor failed.
	Uncovered int `json:"uncovered"`
	// Baseline means that the run was held to the baseline of format 0.3.0, and Incomplete then counts
	// the tools, resources and prompts that it did not cover. Records of earlier receipts have neither.
	Baseline   bool `json:"baseline,omitempty"`
	Incomplete int  `json:"incomplete,omitempty"`
}

// key spells a showing for the entries table. An audit compares it with the stored one, so
// the key of an earlier record must never change.
func (s Showing) key() string {
	key := fmt.Sprintf("{%s %t %t %t %d}", s.Outcome, s.Declared, s.Signed, s.Contained, s.Uncovered)
	if s.Baseline {
		key += fmt.Sprintf(" baseline %d", s.Incomplete)
	}
	return key
}

func showingOf(c receipt.Content) Showing {
	s := Showing{
		Outcome: c.Outcome, Declared: !c.Contract.Inferred, Signed: len(c.Contract.Suppliers) > 0,
		Contained: c.Enforcement == receipt.Contained,
	}
	s.Uncovered = c.Counts().NotCovered
	if !c.Format.Before(receipt.Format03) {
		s.Baseline, s.Incomplete = true, len(c.Uncovered())
	}
	return s
}

func (s Showing) asStrictAs(other Showing) bool {
	return (s.Declared || !other.Declared) && (s.Signed || !other.Signed) && (s.Contained || !other.Contained) &&
		(s.Baseline || !other.Baseline)
}

// displaces reports whether s, from a later run of the same code, takes the place of earlier.
func (s Showing) displaces(earlier Showing) bool {
	switch earlier.Outcome {
	case receipt.NotConformant:
		// A run that did not look where the failure was cannot clear it.
		asWide := s.Uncovered <= earlier.Uncovered && (!earlier.Baseline || s.Incomplete <= earlier.Incomplete)
		return s.Outcome != receipt.Inconclusive && s.asStrictAs(earlier) && asWide
	case receipt.Conformant:
		// A broken promise is news, however lax the test that found it.
		return s.Outcome == receipt.NotConformant || s.asStrictAs(earlier)
	}
	// What the baseline found too little to pass, an earlier format may have passed.
	return s.Outcome != receipt.Conformant || s.Baseline || !earlier.Baseline
}

// counting picks from equally weighty runs of one version, which come latest
// first. That is the latest, unless an earlier one has neither expired nor been displaced.
func (r Reader) counting(runs []Entry) Entry {
	chosen := runs[0]
	// Only one of each kind is kept, so that the cost is linear.
	var later []Showing
	for _, e := range runs {
		if e.Artifact != runs[0].Artifact {
			continue // It says nothing of the code that bears the version now.
		}
		displaced := slices.ContainsFunc(later, func(s Showing) bool { return s.displaces(e.Run) })
		if !displaced && r.Now.Before(r.expiry(e)) {
			chosen = e
		}
		if !slices.Contains(later, e.Run) {
			later = append(later, e.Run)
		}
	}
	return chosen
}
