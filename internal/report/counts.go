package report

import (
	"fmt"

	"saydo/internal/safetext"
	"saydo/receipt"
)

// Counts are a run's numbers in words. Whatever shows a run takes them from [CountsOf],
// so that a reader who meets one run in two places meets one count.
type Counts struct {
	// Coverage is a phrase such as "2 of 3 tools completed".
	Coverage string
	// Established is a phrase such as "1 of 4 invariants established". It does not count every
	// pass, since a server can earn some of them by doing nothing.
	Established string
	// Hazards is a phrase such as "3 hazards (1 disclosed)", or "" if there is none.
	Hazards string
}

// CountsOf words the counts of a run. They hold none of the server's text.
func CountsOf(c receipt.Content) Counts {
	return Counts{
		Coverage:    c.Coverage().String(),
		Established: fmt.Sprintf("%d of %s established", c.Established, safetext.Count(len(c.Verdicts), "invariant")),
		Hazards:     HazardCount(c.Hazards),
	}
}

// String gives all the counts as one phrase.
func (c Counts) String() string { return join(", ", c.Coverage, c.Established, c.Hazards) }
