package jsontree

import (
	"crypto/sha256"
	"fmt"
	"iter"
	"strconv"
	"strings"
)

var (
	escapeToken   = strings.NewReplacer("~", "~0", "/", "~1")
	unescapeToken = strings.NewReplacer("~1", "/", "~0", "~")
)

// Tokens splits a JSON Pointer (RFC 6901) into member names and indexes.
func Tokens(pointer string) []string {
	tokens := strings.Split(pointer, "/")[1:]
	for i, token := range tokens {
		tokens[i] = unescapeToken.Replace(token)
	}
	return tokens
}

// Below extends a JSON Pointer by member names and indexes. The pointer of the whole value is "".
func Below(pointer string, tokens ...string) string {
	for _, token := range tokens {
		pointer += "/" + escapeToken.Replace(token)
	}
	return pointer
}

// A Leaf is a string, number or boolean, and its place in a larger value.
type Leaf struct {
	Pointer string
	// Name is that of the nearest member: the one that holds the value, or the array that it is in.
	Name  string
	Value *Node
}

// longPointer is the longest path to an object or array that [Node.Leaves] spells
// out. Each leaf gets a copy, so a long name above many would cost their product.
const longPointer = 512

// Leaves yields every string, number and boolean below n, with its JSON Pointer.
// In a very long one a digest stands for the middle, so it still tells leaves
// apart but leads nowhere. n may be nil.
func (n *Node) Leaves() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		walk(Leaf{Value: n}, true, func(leaf Leaf) bool { return yield(leaf.Pointer, leaf.Value) })
	}
}

// SortedLeaves yields the leaves of [Node.Sorted], so their order does not depend on
// how the value was written. Every pointer is exact, however long: a caller that keeps
// the leaves of an untrusted value must limit their number. n may be nil.
func (n *Node) SortedLeaves() iter.Seq[Leaf] {
	return func(yield func(Leaf) bool) { walk(Leaf{Value: n.Sorted()}, false, yield) }
}

// walk yields the leaves at or below a place. It returns false once yield has.
func walk(at Leaf, shorten bool, yield func(Leaf) bool) bool {
	n := at.Value
	switch {
	case n.IsNull():
		return true
	case n.Kind != '{' && n.Kind != '[':
		return yield(at)
	}
	if shorten && len(at.Pointer) > longPointer {
		at.Pointer = fmt.Sprintf("%.64s/%x", at.Pointer, sha256.Sum256([]byte(at.Pointer)))
	}
	for i, child := range n.Children {
		token, name := strconv.Itoa(i), at.Name
		if n.Kind == '{' {
			token, name = child.Name, child.Name
		}
		if !walk(Leaf{Pointer: Below(at.Pointer, token), Name: name, Value: child}, shorten, yield) {
			return false
		}
	}
	return true
}
