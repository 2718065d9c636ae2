package registry

import (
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
}

func showingOf(c receipt.Content) Showing {
	s := Showing{
		Outcome: c.Outcome, Declared: !c.Contract.Inferred, Signed: len(c.Contract.Suppliers) > 0,
		Contained: c.Enforcement == receipt.Contained,
	}
	for _, v := range c.Verdicts {
		if v.Result == receipt.NotCovered {
			s.Uncovered++
		}
	}
	return s
}

func (s Showing) asStrictAs(other Showing) bool {
	return (s.Declared || !other.Declared) && (s.Signed || !other.Signed) && (s.Contained || !other.Contained)
}

// displaces reports whether s, from a later run of the same code, takes the place of earlier.
func (s Showing) displaces(earlier Showing) bool {
	switch earlier.Outcome {
	case receipt.NotConformant:
		// A run that did not look where the failure was cannot clear it.
		return s.Outcome != receipt.Inconclusive && s.asStrictAs(earlier) && s.Uncovered <= earlier.Uncovered
	case receipt.Conformant:
		// A broken promise is news, however lax the test that found it.
		return s.Outcome == receipt.NotConformant || s.asStrictAs(earlier)
	}
	return true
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
