package jsontree

import (
	"slices"
	"strings"
)

// shortList is the most bytes that a list of plain values takes on one line.
const shortList = 72

// Indented returns the value as a file for people to edit: a member to a line,
// with short lists kept together.
func (n *Node) Indented() []byte { return append(n.indent(nil, 0), '\n') }

func (n *Node) indent(out []byte, depth int) []byte {
	if len(n.Children) == 0 {
		return n.append(out, false)
	}
	newline := func(depth int) string { return "\n" + strings.Repeat("  ", depth) }
	first, between, last := newline(depth+1), ","+newline(depth+1), newline(depth)+"]"
	if n.Kind == '{' {
		last = newline(depth) + "}"
	} else if n.isShortList() {
		first, between, last = "", ", ", "]"
	}
	out = append(append(out, byte(n.Kind)), first...)
	for i, child := range n.Children {
		if i > 0 {
			out = append(out, between...)
		}
		if n.Kind == '{' {
			out = append(quote(out, child.Name), ": "...)
		}
		out = child.indent(out, depth+1)
	}
	return append(out, last...)
}

func (n *Node) isShortList() bool {
	nested := slices.ContainsFunc(n.Children, func(c *Node) bool { return len(c.Children) > 0 })
	return !nested && len(n.Compact()) <= shortList
}
