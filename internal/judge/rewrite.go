package judge

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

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
	return isText(before) && isSubsequence(tokensOf(before), tokensOf(after), bytes.Equal)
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
		return strings.Contains(now.Text, was.Text)
	case was.Kind != '{':
		return bytes.Equal(was.Canonical(), now.Canonical())
	}
	members := map[string]*jsontree.Node{}
	for _, member := range now.Children {
		members[member.Name] = member
	}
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

func tokensOf(text []byte) [][]byte { return textToken.FindAll(text, -1) }

// droppedRecords reports whether a text was emptied, or has both fewer distinct records and
// fewer words than it had. Sorting, wrapping lines anew and removing duplicates do neither.
func droppedRecords(before, after []byte) bool {
	if len(bytes.TrimSpace(after)) == 0 {
		return true
	}
	if (jsontree.Of(before) == nil) != (jsontree.Of(after) == nil) {
		return false // Its records are now of another kind, so their numbers say nothing.
	}
	words := func(text []byte) int { return len(bytes.FieldsFunc(text, isWordBreak)) }
	return distinctRecords(after) < distinctRecords(before) && words(after) < words(before)
}

// distinctRecords counts the different items in JSON's outermost lists, or else the different lines.
func distinctRecords(text []byte) int {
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
		return len(records)
	}
	for line := range bytes.Lines(text) {
		records[string(bytes.TrimSpace(line))] = true
	}
	delete(records, "")
	return len(records)
}
