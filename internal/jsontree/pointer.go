package jsontree

import (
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

// Leaves yields every string, number and boolean below n, with its JSON Pointer.
// n may be nil.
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

// Of is [Parse] for callers to whom malformed JSON is the same as none: it returns nil.
func Of(data []byte) *Node {
	n, err := Parse(data)
	if err != nil {
		return nil
	}
	return n
}
