package dataflow

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"saydo/internal/evidence"
	"saydo/internal/jsontree"
)

// An argument is one value in a call's arguments.
type argument struct {
	// text is a scalar as it would be written in a request.
	text string
	// sizes are its length in bytes, characters and words, or its count of items.
	sizes []int
}

// argumentsOf returns every value in a call, by JSON Pointer. The arguments as a whole are at "".
func argumentsOf(call evidence.Call) map[string]argument {
	all := map[string]argument{}
	if root := jsontree.Leading(string(call.Arguments)); root != nil {
		addArguments(all, "", root)
		all[""] = argument{string(call.Arguments), []int{len(call.Arguments)}}
	}
	return all
}

// addArguments adds a value and all below it. Arrays, objects and nulls count too, so the leaves are not enough.
func addArguments(all map[string]argument, pointer string, n *jsontree.Node) {
	switch n.Kind {
	case '{':
		all[pointer] = argument{}
		for name, member := range n.Members() {
			addArguments(all, jsontree.Below(pointer, name), member)
		}
	case '[':
		all[pointer] = argument{sizes: []int{len(n.Children)}}
		for i, element := range n.Children {
			addArguments(all, jsontree.Below(pointer, strconv.Itoa(i)), element)
		}
	case '"':
		sizes := []int{len(n.Text), utf8.RuneCountInString(n.Text), len(strings.Fields(n.Text))}
		all[pointer] = argument{n.Text, sizes}
	case 'n':
		// A null must not match the word "null" in a request, which holds nothing of the input.
		all[pointer] = argument{text: "<nil>"}
	default:
		all[pointer] = argument{text: n.Text}
	}
}
