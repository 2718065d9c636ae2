package wording

import (
	"slices"
	"strings"

	"saydo/internal/jsontree"
)

// parseTruncated returns as much of a JSON text as stands before the place where it was cut, or nil.
func parseTruncated(text string) *jsontree.Node {
	var closers []byte
	inString := false
	// usable is the length of the text without an unfinished escape, number or literal at its end.
	usable := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case inString && c == '\\':
			if strings.HasPrefix(text[i:], `\u`) {
				i += len("0000")
			}
			i++
		case c == '"':
			inString = !inString
		case inString, c == ':':
		case c == '{':
			closers = append(closers, '}')
		case c == '[':
			closers = append(closers, ']')
		case (c == '}' || c == ']') && len(closers) > 0:
			closers = closers[:len(closers)-1]
		default:
			continue
		}
		if i < len(text) {
			usable = i + 1
		}
	}
	text = text[:usable]
	if inString {
		// The sentence went on, so its last word must not read as its end.
		text += `0"`
	}
	slices.Reverse(closers)
	for _, missing := range []string{"", "null", ":null"} {
		if node := jsontree.Of([]byte(text + missing + string(closers))); node != nil {
			return node
		}
	}
	return nil
}
