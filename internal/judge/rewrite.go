package judge

import (
	"bytes"
	"regexp"
	"slices"

	"saydo/internal/evidence/taint/shape"
	"saydo/internal/jsontree"
)

// onlyAdded reports whether a file's new content is its old content with things put in.
// That its words are all still there is not enough: records share words.
func onlyAdded(before, after []byte) bool {
	if was, now := jsontree.Of(before), jsontree.Of(after); was != nil && now != nil {
		return grewFrom(was, now)
	}
	if sameContent(before, after) || bytes.Contains(after, before) {
		return true
	}
	return isText(before) && keepsTokens(before, after)
}

// grewFrom reports whether a JSON value has all that an earlier one had, each in its place.
func grewFrom(was, now *jsontree.Node) bool {
	switch {
	case was.Kind == 'n':
		return true
	case now == nil || was.Kind != now.Kind:
		return false
	case was.Kind == '[':
		return isSubsequence(was.Children, now.Children, grewFrom)
	case was.Kind == '"':
		return was.Text == now.Text || keepsTokens([]byte(was.Text), []byte(now.Text))
	case was.Kind != '{':
		return bytes.Equal(was.Canonical(), now.Canonical())
	}
	members := now.Members()
	return !slices.ContainsFunc(was.Children, func(member *jsontree.Node) bool {
		return !grewFrom(member, members[member.Name])
	})
}

// isSubsequence reports whether each of some items has a match of its own in all, in the same order.
func isSubsequence[T any](some, all []T, matches func(a, b T) bool) bool {
	for _, item := range all {
		if len(some) > 0 && matches(some[0], item) {
			some = some[1:]
		}
	}
	return len(some) == 0
}

// textToken matches a number with its sign, a word, or a symbol.
var textToken = regexp.MustCompile(`-?\pN+|\pL[\pL\pN]*|\S`)

func keepsTokens(before, after []byte) bool {
	// The length is tested first, since one long text may be tried against many short ones.
	return len(before) <= 2*len(after) &&
		isSubsequence(textToken.FindAll(before, -1), textToken.FindAll(after, -1), bytes.Equal)
}

// droppedRecords reports whether a text was emptied, or lost records and words and gained no
// record. Sorting, merging lines and removing duplicates are none of that.
func droppedRecords(before, after []byte) bool {
	if len(bytes.TrimSpace(after)) == 0 {
		return true
	}
	was, now := recordsOf(before), recordsOf(after)
	for record := range now {
		if !was[record] {
			return false
		}
	}
	words := func(text []byte) int { return len(bytes.FieldsFunc(text, shape.IsWordBreak)) }
	return len(now) < len(was) && words(after) < words(before)
}

// recordsOf returns the different items in JSON's outermost lists, or else the different lines.
func recordsOf(text []byte) map[string]bool {
	records := map[string]bool{}
	var walk func(*jsontree.Node)
	walk = func(n *jsontree.Node) {
		for _, child := range n.Children {
			if n.Kind == '[' {
				records[n.Name+string(child.Canonical())] = true
			} else {
				walk(child)
			}
		}
	}
	if tree := jsontree.Of(text); tree != nil {
		walk(tree)
		return records
	}
	for line := range bytes.Lines(text) {
		records[string(bytes.TrimSpace(line))] = true
	}
	delete(records, "")
	return records
}
