package judge

import (
	"bytes"
	"slices"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/jsontree"
)

func init() {
	register(rule{
		kind:      declaration.Deterministic,
		channels:  []evidence.Channel{evidence.Results},
		extraRuns: []ExtraRuns{RepeatedCalls},
		toolsOnly: true,
		check:     deterministic,
	})
}

// deterministic holds if a call gives the same payload twice in one process and
// once in another. A replayed call directly follows the one that it repeats.
func deterministic(s *scope) conclusion {
	type slot struct {
		index     int
		arguments string
	}
	inOtherProcess := map[slot]evidence.Answer{}
	compared := map[string]bool{}
	for run, i := range s.calls {
		again := run.Calls[i]
		if again.Purpose != evidence.Replayed || run.Calls[i-1].Answer.Status == evidence.NotSent {
			continue
		}
		first := run.Calls[i-1].Answer
		if !cameBack(first) || !cameBack(again.Answer) {
			s.doubt("a repeated call of %s got no answer to compare", again.Tool)
			continue
		}
		if !s.same(first, again.Answer) {
			s.blame(run, again.Tool, offence{kind: twoAnswers})
			s.quote(again.Tool, first.Text()+" ≠ "+again.Answer.Text())
		}
		at := slot{i, string(again.Arguments)}
		other, seen := inOtherProcess[at]
		inOtherProcess[at] = first
		if !seen {
			continue
		}
		compared[again.Tool] = compared[again.Tool] || first.Status == evidence.OK
		if !s.same(first, other) {
			s.blame(run, again.Tool, offence{kind: otherAnswer})
			s.quote(again.Tool, other.Text()+" ≠ "+first.Text())
		}
	}
	for _, tool := range sortedKeys(s.covered) {
		if !compared[tool] {
			s.doubt("no call of %s could be repeated in a new process", tool)
		}
	}
	return s.conclude("the same call gave the same answer, twice in one process and once in another")
}

// cameBack reports whether an answer is the server's, and not the harness's giving up on one.
func cameBack(answer evidence.Answer) bool {
	return answer.Status != evidence.TimedOut && answer.Status != evidence.Unreadable
}

func (s *scope) same(a, b evidence.Answer) bool {
	return a.Status == b.Status && bytes.Equal(s.comparable(a), s.comparable(b))
}

// comparable returns all of an answer that a caller sees, less its volatile members.
func (s *scope) comparable(answer evidence.Answer) []byte {
	result := jsontree.Of(answer.Result)
	if result == nil {
		return []byte(answer.Text())
	}
	volatile := append(slices.Clip(s.Params.Volatile), "_meta")
	if content := result.Member("content"); content != nil {
		for _, block := range content.Children {
			// A text block may be JSON, with volatile members of its own.
			text := block.Member("text")
			if inner := jsontree.Of([]byte(text.Str())); inner != nil {
				dropMembers(inner, s.Params.Volatile)
				text.Text = string(inner.Canonical())
			}
		}
	}
	if structured := result.Member("structuredContent"); structured != nil {
		dropMembers(structured, s.Params.Volatile)
	}
	result.Children = slices.DeleteFunc(result.Children, func(member *jsontree.Node) bool {
		return member.Name != "content" && slices.Contains(volatile, member.Name)
	})
	return result.Canonical()
}

func dropMembers(n *jsontree.Node, names []string) {
	if n.Kind == '{' {
		n.Children = slices.DeleteFunc(n.Children, func(member *jsontree.Node) bool {
			return slices.Contains(names, member.Name)
		})
	}
	for _, child := range n.Children {
		dropMembers(child, names)
	}
}
