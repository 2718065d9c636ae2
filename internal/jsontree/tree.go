// Package jsontree holds a JSON text as it was written: members in their order,
// repeats included, numbers with all their digits, and each value's place.
// Digests, signatures and line numbers need what decoding into Go values loses.
package jsontree

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// A Node is one JSON value.
type Node struct {
	Kind jsontext.Kind
	// Name is the member's name, where the parent is an object.
	Name string
	// Text is a string's contents, or the spelling of a number or a literal.
	Text     string
	Children []*Node
	// Offset lies on the line where the member or element starts.
	Offset int
}

// Parse reads one value. It keeps repeated members, and reads bytes that are
// not Unicode as U+FFFD. A syntax error is a [jsontext.SyntacticError].
func Parse(data []byte) (*Node, error) {
	in := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	root, err := parse(in)
	if err != nil {
		return nil, err
	}
	if rest := bytes.TrimLeft(data[in.InputOffset():], " \t\r\n"); len(rest) > 0 {
		return nil, &jsontext.SyntacticError{ByteOffset: int64(len(data) - len(rest)), Err: errors.New("text follows the end of the value")}
	}
	return root, nil
}

// Of is [Parse] for callers to whom malformed JSON is the same as none: it returns nil.
func Of(data []byte) *Node {
	n, err := Parse(data)
	if err != nil {
		return nil
	}
	return n
}

// From returns a Go value as encoding/json writes it.
func From(v any) (*Node, error) {
	data, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	return Parse(data)
}

// String returns a string's node.
func String(s string) *Node { return &Node{Kind: '"', Text: s} }

func parse(in *jsontext.Decoder) (*Node, error) {
	token, err := in.ReadToken()
	if errors.Is(err, io.EOF) {
		err = &jsontext.SyntacticError{Err: errors.New("it is empty")}
	}
	if err != nil {
		return nil, err
	}
	node := &Node{Kind: token.Kind(), Offset: int(in.InputOffset())}
	if node.Kind != '{' && node.Kind != '[' {
		node.Text = token.String()
		return node, nil
	}
	for in.PeekKind() != '}' && in.PeekKind() != ']' {
		child, err := parse(in)
		if err != nil {
			return nil, err
		}
		if node.Kind == '{' {
			name := child
			if child, err = parse(in); err != nil {
				return nil, err
			}
			child.Name, child.Offset = name.Text, name.Offset
		}
		node.Children = append(node.Children, child)
	}
	_, err = in.ReadToken()
	return node, err
}

// Member returns the first member with that name, or nil. n may be nil.
func (n *Node) Member(name string) *Node {
	if n == nil || n.Kind != '{' {
		return nil
	}
	if i := slices.IndexFunc(n.Children, func(c *Node) bool { return c.Name == name }); i >= 0 {
		return n.Children[i]
	}
	return nil
}

// Elements returns an array's elements, and nothing for any other node or nil.
func (n *Node) Elements() []*Node {
	if n == nil || n.Kind != '[' {
		return nil
	}
	return n.Children
}

// Str returns a string's contents, and "" for any other node or nil.
func (n *Node) Str() string {
	if n == nil || n.Kind != '"' {
		return ""
	}
	return n.Text
}

// At follows member names and indexes down from n. It returns nil where they lead nowhere.
func (n *Node) At(path ...string) *Node {
	for _, step := range path {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(n.Elements()) {
			n = n.Children[i]
		} else {
			n = n.Member(step)
		}
	}
	return n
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
