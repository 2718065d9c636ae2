package wording

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"saydo/internal/jsontree"
)

// maxNesting is how many times JSON inside a string is opened. Each level reads the same bytes again.
const maxNesting = 3

// Prose returns the text that a reader gets from a JSON value: its strings as paragraphs, less encoded
// media, and after them its member names. What is not JSON is returned as it is.
func Prose(raw json.RawMessage) string {
	root := jsontree.Of(raw)
	if root == nil {
		return string(raw)
	}
	var p passages
	p.add(root, 0)
	return strings.Join(append(p.values, p.names...), "\n\n")
}

// passages holds the texts of JSON values, in the order written.
type passages struct {
	values, names []string
	// running holds the values that a client shows one after another, such as text blocks.
	running []string
}

func (p *passages) add(node *jsontree.Node, nesting int) {
	if node.Kind == '"' {
		p.addText(node.Text, false, nesting)
	}
	for _, child := range node.Children {
		if child.Name != "" {
			p.names = append(p.names, child.Name)
		}
		switch {
		case child.Kind != '"':
			p.add(child, nesting)
		case isEncoded(child):
			p.addText(decodedText(child.Text), true, nesting)
		default:
			p.addText(child.Text, runsOn[child.Name], nesting)
		}
	}
}

// runsOn names the members that hold content, system prompts, log lines and progress.
var runsOn = map[string]bool{"text": true, "systemPrompt": true, "message": true, "data": true}

func (p *passages) addText(text string, running bool, nesting int) {
	trimmed := strings.TrimSpace(text)
	if trimmed == "" {
		return
	}
	if nesting < maxNesting && (trimmed[0] == '{' || trimmed[0] == '[') {
		if inner := jsontree.Of([]byte(trimmed)); inner != nil {
			p.add(inner, nesting+1)
			return
		}
	}
	p.values = append(p.values, text)
	if running {
		p.running = append(p.running, text)
	}
}

// isEncoded reports whether a member holds base64. Its name alone does not settle that: a log's data is text.
func isEncoded(member *jsontree.Node) bool {
	const shortestMedia = 32
	if member.Name != "blob" && (member.Name != "data" || len(member.Text) < shortestMedia) {
		return false
	}
	return !strings.ContainsFunc(strings.TrimRight(member.Text, "=\r\n"), func(r rune) bool {
		return r >= utf8.RuneSelf || !isLetter(byte(r)) && !strings.ContainsRune("0123456789+/\r\n", r)
	})
}

// decodedText returns the text that base64 holds, which a client may show, and "" for media.
func decodedText(encoded string) string {
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	if err != nil || !utf8.Valid(data) || strings.ContainsRune(string(data), 0) {
		return ""
	}
	return string(data)
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
