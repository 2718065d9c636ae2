package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/safetext"
	"saydo/receipt"
)

// A ruling is a verdict without its invariant.
type ruling struct {
	result           receipt.Result
	evidence, advice string
	blamed           []string
	// cited holds the offences that it rests on.
	cited []charge
}

func notCovered(why, advice string) ruling {
	return ruling{result: receipt.NotCovered, evidence: why, advice: advice}
}

func (s *scope) verdict() receipt.Verdict {
	r := s.ruling
	return receipt.Verdict{
		Invariant: s.ID, Type: s.Type, Origin: s.origin, AppliesTo: s.AppliesTo,
		Result: r.result, Evidence: r.evidence, Tools: append([]string{}, r.blamed...), Advice: r.advice,
	}
}

// conclude fails the invariant on any breach. It passes it, with the given
// words, only if all that it covers completed and the channels were watched.
func (s *scope) conclude(held string, channels ...evidence.Channel) ruling {
	r := s.concludeUnexercised(held, channels...)
	why, advice := s.unexercised(r.result == receipt.Pass)
	switch {
	case r.result == receipt.Fail || why == "":
	case r.result == receipt.Pass || len(s.excused) == 0:
		r = notCovered(why, advice)
	default:
		r.evidence, r.advice = r.evidence+"; "+why, advice
	}
	return r
}

// concludeUnexercised is conclude without the need for a tool to have completed.
func (s *scope) concludeUnexercised(held string, channels ...evidence.Channel) ruling {
	if len(s.breaches) > 0 {
		r := ruling{result: receipt.Fail, evidence: tell(s.breaches, 2*named), cited: s.breaches}
		for _, c := range s.breaches {
			if c.Tool != "" {
				r.blamed = append(r.blamed, c.Tool)
			}
		}
		slices.Sort(r.blamed)
		r.blamed = slices.Compact(r.blamed)
		return r
	}
	for _, gap := range s.gaps {
		if slices.Contains(channels, gap.Channel) {
			s.doubt("evidence on %s is missing: %s", gap.Channel, gap.Reason)
		}
	}
	for _, tool := range s.mismatch.Drifted {
		if s.covers(tool) && s.origin == receipt.Publisher {
			s.doubt("%s is not the tool that was declared", tool)
		}
	}
	reasons := s.doubts
	if len(s.excused) > 0 {
		reasons = append([]string{tell(s.excused, named/2)}, reasons...)
	}
	if len(reasons) > 0 {
		return ruling{result: receipt.NotCovered, evidence: strings.Join(reasons, "; "), cited: s.excused}
	}
	return ruling{result: receipt.Pass, evidence: held + " (covers " + s.extent() + ")"}
}

// tell puts offences into words, with a clause for each of the first few owners and excuses.
func tell(charges []charge, most int) string {
	type heading struct{ tool, phase, excuse string }
	// The primary run's come first, and other runs repeat them under other markers.
	deeds, seen := map[heading][]string{}, map[heading]map[string]bool{}
	keyOf := memo(offence.key)
	for _, c := range charges {
		h := heading{tool: c.Tool, excuse: c.excuse}
		if c.Tool == "" {
			h.phase = "(" + string(c.Phase) + ")"
		}
		if seen[h] == nil {
			seen[h] = map[string]bool{}
		}
		if key := keyOf(c.offence); !seen[h][key] {
			seen[h][key], deeds[h] = true, append(deeds[h], c.String())
		}
	}
	var clauses []string
	for _, h := range slices.SortedFunc(maps.Keys(deeds), func(a, b heading) int {
		return cmp.Or(cmp.Compare(a.phase, b.phase), cmp.Compare(a.tool, b.tool), cmp.Compare(a.excuse, b.excuse))
	}) {
		clause := h.tool + h.phase + " " + safetext.List(deeds[h], named/2)
		if h.excuse != "" {
			clause += ", " + h.excuse
		}
		clauses = append(clauses, clause)
	}
	if more := len(clauses) - most; more > 0 {
		clauses = append(clauses[:most], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(clauses, "; ")
}

// extent says what a pass speaks for.
func (s *scope) extent() string {
	if !s.whole || s.toolsOnly {
		return safetext.List(sortedKeys(s.covered), named)
	}
	return safetext.List(sortedKeys(s.covered), named/2) + ", with start-up, idle time and shutdown"
}

// unexercised says which of the covered tools did not complete, and how to cover them.
func (s *scope) unexercised(held bool) (why, advice string) {
	if s.primary.StartFailure != "" {
		return "the server did not start", ""
	}
	if len(s.covered) == 0 {
		return "the server has no tool that it covers", ""
	}
	var completed, stuck, idle, reasons, steps []string
	for _, tool := range sortedKeys(s.covered) {
		switch covered := s.coverage[tool]; {
		case covered.Completed:
			completed = append(completed, tool)
		case covered.Acted:
			stuck = append(stuck, tool)
		default:
			idle = append(idle, tool)
		}
	}
	if len(completed) == len(s.covered) {
		return "", ""
	}
	if held && len(completed) > 0 {
		reasons = append(reasons, "held for "+safetext.List(completed, named))
	}
	if len(idle) > 0 {
		reasons = append(reasons, safetext.List(idle, named)+" did not act")
		steps = append(steps, "an example call for "+safetext.List(idle, named))
	}
	if len(stuck) > 0 {
		reasons = append(reasons, safetext.List(stuck, named)+" did not get past the backend's reply")
		steps = append(steps, "an example with a realistic reply for "+safetext.List(stuck, named))
	}
	return strings.Join(reasons, "; "), "add " + strings.Join(steps, ", and ") + " to the declaration"
}
