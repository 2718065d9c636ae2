package receipt

import (
	"maps"
	"slices"
)

// A Tally sums up the verdicts and findings of a receipt. [Coverage] does the same for its tools.
type Tally struct {
	// Invariants is the sum of Passed, Failed and NotCovered.
	Invariants int
	Passed     int
	Failed     int
	NotCovered int

	// Established counts the passes that say something about behaviour, and
	// EstablishedPromises those of them that the publisher declared.
	Established         int
	EstablishedPromises int
	// UncoveredBaseline is the part of NotCovered that belongs to the baseline, where there
	// is a declaration. No example can cover all of the baseline, since a POST may do anything.
	// UncoveredPromises is the rest: with no declaration, all of NotCovered.
	UncoveredBaseline int
	UncoveredPromises int

	// Failures and BindingFindings are the reasons that a run is not conformant, in the receipt's order.
	Failures        []Verdict
	BindingFindings []Finding
}

// Tally counts the verdicts and findings of c.
func (c Content) Tally() Tally {
	t := Tally{Invariants: len(c.Verdicts)}
	for _, v := range c.Verdicts {
		switch v.Result {
		case Pass:
			t.Passed++
		case Fail:
			t.Failed++
			t.Failures = append(t.Failures, v)
		case NotCovered:
			t.NotCovered++
			if v.Origin == Baseline && !c.Contract.Inferred {
				t.UncoveredBaseline++
			} else {
				t.UncoveredPromises++
			}
		}
		if v.Establishes() {
			t.Established++
			if v.Origin == Publisher {
				t.EstablishedPromises++
			}
		}
	}
	for _, f := range c.Findings {
		if f.Binding() {
			t.BindingFindings = append(t.BindingFindings, f)
		}
	}
	return t
}

// byResult is the tally as a receipt writes it, without the results that no verdict has.
func (t Tally) byResult() map[Result]int {
	counts := map[Result]int{Pass: t.Passed, Fail: t.Failed, NotCovered: t.NotCovered}
	maps.DeleteFunc(counts, func(_ Result, count int) bool { return count == 0 })
	return counts
}

// Hosts lists the hosts that a server contacted. Each list is sorted, and a host
// is in only the first list that any of its flows belongs in.
type Hosts struct {
	InputDependent   []string
	Unexamined       []string
	InputIndependent []string
}

// Count returns how many hosts were contacted.
func (h Hosts) Count() int {
	return len(h.InputDependent) + len(h.Unexamined) + len(h.InputIndependent)
}

// Hosts groups the hosts of c's flows by what they were sent. No list is nil.
func (c Content) Hosts() Hosts {
	listed := map[string]bool{}
	take := func(relation Relation) []string {
		hosts := []string{}
		for _, f := range c.Flows {
			if f.Relation == relation && !listed[f.Host] {
				listed[f.Host] = true
				hosts = append(hosts, f.Host)
			}
		}
		slices.Sort(hosts)
		return hosts
	}
	var h Hosts
	h.InputDependent = take(InputDependent)
	h.Unexamined = take(Unexamined)
	h.InputIndependent = take(InputIndependent)
	return h
}
