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

// longPointer is the longest path to an object or array that [Node.Leaves] spells
// out. Each leaf gets a copy, so a long name above many would cost their product.
const longPointer = 512

// Leaves yields every string, number and boolean below n, with its JSON Pointer.
// In a very long one a digest stands for the middle, so it still tells leaves
// apart but leads nowhere. n may be nil.
func (n *Node) Leaves() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) { n.leaves("", yield) }
}

func (n *Node) leaves(pointer string, yield func(string, *Node) bool) bool {
	switch {
	case n == nil || n.Kind == 'n':
		return true
	case n.Kind != '{' && n.Kind != '[':
		return yield(pointer, n)
	}
	if len(pointer) > longPointer {
		pointer = fmt.Sprintf("%.64s/%x", pointer, sha256.Sum256([]byte(pointer)))
	}
	for i, child := range n.Children {
		token := strconv.Itoa(i)
		if n.Kind == '{' {
			token = escapeToken.Replace(child.Name)
		}
		if !child.leaves(pointer+"/"+token, yield) {
			return false
		}
	}
	return true
}
