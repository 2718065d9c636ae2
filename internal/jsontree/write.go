package jsontree

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Compact returns the value with no white space, and otherwise as it was written.
func (n *Node) Compact() []byte { return n.append(nil, false) }

// Canonical returns the value in the form of RFC 8785, which rounds every number
// to a double. That form has no place for a repeated member; here both stay, in
// their order, so the result differs from that of either reading.
func (n *Node) Canonical() []byte { return n.append(nil, true) }

func (n *Node) append(out []byte, canonical bool) []byte {
	switch n.Kind {
	case '"':
		return quote(out, n.Text)
	case '{':
		members := n.Children
		if canonical {
			members = slices.SortedStableFunc(slices.Values(members), byUTF16Name)
		}
		out = append(out, '{')
		for i, member := range members {
			out = member.append(append(quote(separate(out, i), member.Name), ':'), canonical)
		}
		return append(out, '}')
	case '[':
		out = append(out, '[')
		for i, element := range n.Children {
			out = element.append(separate(out, i), canonical)
		}
		return append(out, ']')
	}
	literal := jsontext.Value(n.Text)
	if canonical && n.Kind == '0' {
		_ = literal.Canonicalize() // it was parsed, so it is valid
	}
	return append(out, literal...)
}

// byUTF16Name orders members as RFC 8785 does. That is the order of their bytes,
// but for U+E000 to U+FFFF, which start with 0xEE or 0xEF and come after all others.
func byUTF16Name(a, b *Node) int {
	rank := func(c byte) int {
		if c == 0xEE || c == 0xEF {
			return int(c) + 0x100
		}
		return int(c)
	}
	for i := range min(len(a.Name), len(b.Name)) {
		if a.Name[i] != b.Name[i] {
			return cmp.Compare(rank(a.Name[i]), rank(b.Name[i]))
		}
	}
	return cmp.Compare(len(a.Name), len(b.Name))
}

func separate(out []byte, index int) []byte {
	if index > 0 {
		return append(out, ',')
	}
	return out
}

func quote(out []byte, s string) []byte {
	out, _ = jsontext.AppendQuote(out, s) // the error only says that U+FFFD was put in
	return out
}
