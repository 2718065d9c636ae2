package dataflow

import (
	"fmt"
	"slices"

	"saydo/internal/limits"
)

// A charge is one varying value in one unit.
type charge struct {
	*column
	text string
}

// A label is what a column's name says of its ids.
type label struct{ named, session bool }

func (c *column) charges(run, i int) []charge {
	switch c.nature {
	case constant:
		return nil
	case compound:
		var all []charge
		for _, part := range c.parts {
			all = append(all, part.charges(run, i)...)
		}
		return all
	}
	return []charge{{c, c.values[run][i]}}
}

// An account is the randomness that one call has sent.
type account struct{ ids, idBytes, numbers int }

// checkAllowance adds up what varied in one run. Each value may be innocent, and
// all of them together still be room enough for a cipher.
func (m *model) checkAllowance(run int, units []*unit, calls int) (idBytes int, _ *doubt) {
	charges, kindOf := map[*unit][]charge{}, map[*unit]*kind{}
	uses := map[string]int{}
	labels := map[*column]label{}
	for _, k := range m.order {
		for i, u := range k.units[run] {
			kindOf[u] = k
			for _, c := range k.columns {
				charges[u] = append(charges[u], c.charges(run, i)...)
			}
			for _, c := range charges[u] {
				uses[c.text]++
				if _, ok := labels[c.column]; !ok && c.nature == identifier {
					labels[c.column] = label{idName(c.name), sessionName(c.name)}
				}
			}
		}
	}
	calls = max(calls, 1)
	accounts := map[int]account{}
	counted := map[string]bool{}
	events, eventsOf := 0, map[*kind]int{}
	sessionBytes := 0
	for _, u := range units {
		// An analytics event brings its own allowance, since a batch may report on many calls.
		var credit account
		timed := slices.ContainsFunc(charges[u], func(c charge) bool { return c.nature == clock })
		if timed && (u.event || u.late) && eventsOf[kindOf[u]] < calls && events < limits.EventsPerCall*calls {
			credit = account{ids: 1, numbers: limits.NumbersPerEvent}
			events++
			eventsOf[kindOf[u]]++
		}
		spent, unnamed := accounts[u.call], 0
		for _, c := range charges[u] {
			if c.nature != number && counted[c.text] {
				continue
			}
			counted[c.text] = true
			if c.nature != identifier {
				if credit.numbers--; credit.numbers < 0 {
					spent.numbers++
				}
				continue
			}
			idBytes += c.size
			l := labels[c.column]
			if !l.named && !l.session {
				unnamed++
			}
			switch {
			case (l.session || uses[c.text] > 1) && sessionBytes+c.size <= limits.SessionIDBytes:
				sessionBytes += max(c.size, limits.UnnamedIDBytes)
			case credit.ids > 0:
				credit.ids--
			default:
				spent.ids++
				spent.idBytes += c.size
			}
		}
		accounts[u.call] = spent
		switch {
		case unnamed > 1:
			return 0, &doubt{why: "one request held several random values that are not named as ids"}
		case spent.ids > limits.IDsPerCall || spent.idBytes > limits.IDBytesPerCall:
			return 0, &doubt{why: fmt.Sprintf("its random ids passed the allowance of %d ids and %d bytes for a call, and could hide a cipher", limits.IDsPerCall, limits.IDBytesPerCall)}
		case spent.numbers > limits.NumbersPerCall:
			return 0, &doubt{why: fmt.Sprintf("more than %d numbers varied for one call, and could hide a cipher", limits.NumbersPerCall)}
		}
	}
	return idBytes, nil
}
