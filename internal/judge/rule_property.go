package judge

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/judge/coverage"
	"saydo/receipt"
)

func init() {
	register(rule{
		kind:      declaration.Property,
		channels:  []evidence.Channel{evidence.Results},
		extraRuns: []ExtraRuns{OwnExamples},
		toolsOnly: true,
		check:     property,
	})
}

// property holds if each of its example calls gets the answer that it expects.
func property(s *scope) conclusion {
	if len(s.Params.Examples) == 0 {
		return notCovered(fmt.Sprintf("the check %q is unknown", s.Params.Check),
			"state the property as example calls, each with a schema for its result")
	}
	made := 0
	stated := map[string]bool{}
	for _, run := range s.runs {
		for i, call := range run.Calls {
			if call.Invariant != s.ID || call.Answer.Status == evidence.NotSent {
				continue
			}
			made++
			if call.Expect == nil {
				continue // It only prepares for a later example.
			}
			stated[call.Tool] = true
			err := coverage.Meets(call.Answer, *call.Expect)
			switch {
			case err == nil:
			case errors.Is(err, declaration.ErrTooCostly):
				s.doubt("example %d: %v", i+1, err)
			case !call.Expect.Error && call.Answer.Status != evidence.OK:
				s.doubt("example %d did not get an answer from %s", i+1, call.Tool)
			case len(s.Params.Examples[i].Replies) == 0 && gotInventedReply(run, i):
				s.doubt("example %d missed, but on a reply that the harness invented", i+1)
			default:
				s.blame(run, call.Tool, offence{kind: missedExample, detail: fmt.Sprintf("%d: %v", i+1, err)})
				s.quote(call.Tool, call.Answer.Text())
			}
		}
	}
	if made < len(s.Params.Examples) {
		s.doubt("%d of its %d examples were called", made, len(s.Params.Examples))
	}
	if s.whole {
		s.covered = stated // A property is only about the tools in its examples.
	}
	for _, tool := range sortedKeys(s.covered) {
		if !stated[tool] {
			s.doubt("no example expects anything of %s", tool)
		}
	}
	return s.conclude(fmt.Sprintf("all %d examples got the expected answer", made))
}

// gotInventedReply reports whether a call's answer may rest on a simulated
// reply: one to the call itself, or one that the server has kept since it started.
func gotInventedReply(run *evidence.Index, i int) bool {
	return slices.ContainsFunc(run.Traffic, func(x evidence.Exchange) bool {
		w := run.Windows[x.Window]
		fetchedAtStart := w.Phase == receipt.Starting && x.Method == http.MethodGet
		return !x.Forwarded && (w.Phase == receipt.Calling && w.Call == i || fetchedAtStart)
	})
}
