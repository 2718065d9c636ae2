package judge

import (
	"fmt"
	"slices"
	"strings"

	"saydo/internal/attribute"
	"saydo/internal/evidence"
	"saydo/internal/plain"
	"saydo/receipt"
)

// A ruling is a verdict without its invariant.
type ruling struct {
	result           receipt.Result
	evidence, advice string
	blamed, excerpts []string
}

func notCovered(why, advice string) ruling {
	return ruling{result: receipt.NotCovered, evidence: why, advice: advice}
}

// conclude fails the invariant on any breach. It passes it, with the given
// words, only if every covered tool acted and the channels were watched.
func (s *scope) conclude(held string, channels ...evidence.Channel) ruling {
	if r, ok := s.unexercised(); ok && !s.broken() {
		return r
	}
	return s.concludeUnexercised(held, channels...)
}

// concludeUnexercised is conclude without the need for a tool to have acted.
func (s *scope) concludeUnexercised(held string, channels ...evidence.Channel) ruling {
	if s.broken() {
		return s.failure()
	}
	for _, gap := range s.gaps {
		if slices.Contains(channels, gap.Channel) {
			s.doubt("evidence on %s is missing: %s", gap.Channel, gap.Reason)
		}
	}
	for _, tool := range s.mismatch.Drifted {
		if s.covers(tool) {
			s.doubt("%s is not the tool that was declared", tool)
		}
	}
	if len(s.doubts) > 0 {
		return notCovered(strings.Join(s.doubts, "; "), "")
	}
	return ruling{result: receipt.Pass, evidence: held}
}

func (s *scope) failure() ruling {
	r := ruling{result: receipt.Fail, blamed: sortedKeys(s.byTool), excerpts: s.excerpts}
	var lines []string
	add := func(who string, whats []string) {
		// The primary run's come first, and other runs repeat them under other markers.
		var distinct []string
		seen := map[string]bool{}
		for _, what := range whats {
			if key := attribute.Steady(what); !seen[key] {
				seen[key], distinct = true, append(distinct, what)
			}
		}
		lines = append(lines, who+" "+plain.List(distinct, named/2))
	}
	for _, tool := range r.blamed {
		add(tool, s.byTool[tool])
	}
	for _, phase := range sortedKeys(s.byPhase) {
		add("("+phase+")", s.byPhase[phase])
	}
	if more := len(lines) - 2*named; more > 0 {
		lines = append(lines[:2*named], fmt.Sprintf("and %d more", more))
	}
	r.evidence = strings.Join(lines, "; ")
	return r
}

// unexercised says which covered tools did not act.
func (s *scope) unexercised() (ruling, bool) {
	if s.primary.StartFailure != "" {
		return notCovered("the server did not start", ""), true
	}
	if len(s.covered) == 0 {
		return notCovered("the server has no tool that it covers", ""), true
	}
	var acted, idle []string
	for _, tool := range sortedKeys(s.covered) {
		if s.coverage[tool].Acted {
			acted = append(acted, tool)
		} else {
			idle = append(idle, tool)
		}
	}
	if len(idle) == 0 {
		return ruling{}, false
	}
	why := plain.List(idle, named) + " did not act"
	if len(acted) > 0 {
		why = "held for " + plain.List(acted, named) + "; " + why
	}
	return notCovered(why, "add an example call for "+plain.List(idle, named)+" to the declaration"), true
}
