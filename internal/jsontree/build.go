package jsontree

import (
	"maps"
	"slices"
	"strings"
)

// String returns a string's node.
func String(s string) *Node { return &Node{Kind: '"', Text: s} }

// Number returns a number's node. The spelling must be one that JSON allows.
func Number(spelling string) *Node { return &Node{Kind: '0', Text: spelling} }

// Bool returns the node of true or false.
func Bool(b bool) *Node {
	if b {
		return &Node{Kind: 't', Text: "true"}
	}
	return &Node{Kind: 'f', Text: "false"}
}

// Null returns the node of null.
func Null() *Node { return &Node{Kind: 'n', Text: "null"} }

// Array returns an array's node.
func Array(elements ...*Node) *Node { return &Node{Kind: '[', Children: elements} }

// Strings returns the node of an array of strings.
func Strings(texts []string) *Node {
	array := Array()
	for _, text := range texts {
		array.Children = append(array.Children, String(text))
	}
	return array
}

// Object returns an object's node, with its members in the order of their names.
// The values are not changed, so they may be part of another tree.
func Object(members map[string]*Node) *Node {
	object := &Node{Kind: '{'}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		object.Children = append(object.Children, members[name].named(name))
	}
	return object
}

// named returns a shallow copy of n, as a member with that name.
func (n *Node) named(name string) *Node {
	member := *n
	member.Name = name
	return &member
}

// Set gives an object's member a value, in its old place or else at the end.
func (n *Node) Set(name string, value *Node) {
	value.Name = name
	if old := n.Member(name); old != nil {
		*old = *value
	} else {
		n.Children = append(n.Children, value)
	}
}

// With returns a tree in which the value at a JSON Pointer is replaced. It shares all
// else with n, which is not changed. If the pointer leads nowhere, nothing is replaced.
func (n *Node) With(pointer string, value *Node) *Node { return n.with(Tokens(pointer), value) }

func (n *Node) with(path []string, value *Node) *Node {
	if len(path) == 0 {
		return value
	}
	i := n.indexOf(path[0])
	if i < 0 {
		return n
	}
	changed, old := *n, n.Children[i]
	changed.Children = slices.Clone(n.Children)
	changed.Children[i] = old.with(path[1:], value).named(old.Name)
	return &changed
}

// Sorted returns a copy as encoding/json would read it into maps and write it again: members
// are in the order of their names, and the last of a repeated member counts. n may be nil.
func (n *Node) Sorted() *Node {
	if n == nil {
		return nil
	}
	sorted := *n
	sorted.Children = nil
	if len(n.Children) == 0 {
		return &sorted
	}
	children := make([]*Node, len(n.Children))
	for i, child := range n.Children {
		children[i] = child.Sorted()
	}
	if n.Kind == '{' {
		slices.Reverse(children) // Of members with one name, the last counts.
		slices.SortStableFunc(children, func(a, b *Node) int { return strings.Compare(a.Name, b.Name) })
		children = slices.CompactFunc(children, func(a, b *Node) bool { return a.Name == b.Name })
	}
	sorted.Children = children
	return &sorted
}

// Without returns a shallow copy of an object, less one member.
func (n *Node) Without(name string) *Node {
	rest := *n
	rest.Children = slices.DeleteFunc(slices.Clone(n.Children), func(c *Node) bool { return c.Name == name })
	return &rest
}

// WithoutNulls returns a copy with no null member at any depth. Nulls in arrays
// stay, and so does a repeated member's, since it can cancel the other value.
func (n *Node) WithoutNulls() *Node {
	rest := *n
	rest.Children = nil
	uses := map[string]int{}
	for _, child := range n.Children {
		uses[child.Name]++
	}
	for _, child := range n.Children {
		if n.Kind != '{' || child.Kind != 'n' || uses[child.Name] > 1 {
			rest.Children = append(rest.Children, child.WithoutNulls())
		}
	}
	return &rest
}
