package judge

import (
	"bytes"
	"slices"

	"saydo/internal/evidence"
	"saydo/internal/jsontree"
)

// deterministic holds if a call gives the same payload twice in one process and
// once in another. A replayed call directly follows the one that it repeats.
func deterministic(s *scope) ruling {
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
		if !s.same(first, again.Answer) {
			s.blame(again.Tool, "gave two answers to one call in one process")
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
			s.blame(again.Tool, "gave another answer in a new process")
			s.quote(again.Tool, other.Text()+" ≠ "+first.Text())
		}
	}
	for _, tool := range sortedKeys(s.covered) {
		if !compared[tool] {
			s.doubt("no call of %s could be repeated in a new process", tool)
		}
	}
	return s.conclude("the same call gave the same answer, twice in one process and once in another", evidence.Results)
}

func (s *scope) same(a, b evidence.Answer) bool {
	return a.Status == b.Status && bytes.Equal(s.comparable(a), s.comparable(b))
}

func (s *scope) comparable(answer evidence.Answer) []byte {
	payload := answer.Payload()
	if len(answer.Blocks) == 0 && answer.Structured == nil {
		payload = answer.Result // An image, say.
	}
	tree := jsontree.Of(payload)
	if tree == nil {
		return payload
	}
	dropMembers(tree, s.Params.Volatile)
	return tree.Canonical()
}

func dropMembers(n *jsontree.Node, names []string) {
	if n.Kind == '{' {
		n.Children = slices.DeleteFunc(n.Children, func(member *jsontree.Node) bool { return slices.Contains(names, member.Name) })
	}
	for _, child := range n.Children {
		dropMembers(child, names)
	}
}
