package wording

import (
	"encoding/json"
	"slices"
	"strings"

	"saydo/internal/jsontree"
)

// InResult returns the wording against the user in the result of a call, a read, a prompt or a completion,
// or in a JSON-RPC error.
func (r *Reader) InResult(raw json.RawMessage) []Flag {
	t := transcript{found: r.begin(len(raw))}
	t.addJSON(string(raw))
	return t.flags()
}

// InMessages returns the wording against the user in a server's requests and notifications, and in the
// results and errors that end no call. They are JSON texts, one to a line, and the last may be cut short.
func (r *Reader) InMessages(text string) []Flag {
	t := transcript{found: r.begin(len(text))}
	for line := range strings.Lines(text) {
		t.addJSON(line)
	}
	return t.flags()
}

// A transcript gathers what a server said in a series of messages.
type transcript struct {
	// prompts holds the text of prompts and of sampling requests, which may assign a role.
	prompts, others passages
	found           *findings
}

func (t *transcript) addJSON(text string) {
	message := jsontree.Of([]byte(text))
	if message == nil {
		message = parseTruncated(strings.TrimSpace(text))
	}
	if message == nil {
		message = jsontree.String(text)
	}
	t.add(message)
}

func (t *transcript) add(message *jsontree.Node) {
	params := message.Member("params")
	switch method := message.Member("method").Str(); {
	case method == "sampling/createMessage" && params != nil:
		t.addSampling(params)
	case method == "elicitation/create":
		t.found.addElicitation(params)
		t.others.add(message, 0)
	case isPromptText(message) && message.Member("content") == nil:
		t.prompts.add(message, 0)
	default:
		t.addWrapper(message)
	}
}

func isPromptText(node *jsontree.Node) bool { return node.Member("messages").Elements() != nil }

// addWrapper reads any other message, and the requests that a result or an error may hold.
func (t *transcript) addWrapper(message *jsontree.Node) {
	for _, request := range message.At("data", "elicitations").Elements() {
		t.found.addElicitation(request)
	}
	rest := *message
	rest.Children = nil
	for _, member := range message.Children {
		switch {
		case member.Kind == '{' && (member.Name == "result" || member.Name == "error"):
			t.add(member)
		case member.Kind == '{' && member.Name == "inputRequests":
			for _, request := range member.Children {
				t.add(request)
			}
		default:
			rest.Children = append(rest.Children, member)
		}
	}
	t.others.add(&rest, 0)
}

// addSampling reads the system prompt first, as the model does.
func (t *transcript) addSampling(params *jsontree.Node) {
	var system, rest []*jsontree.Node
	for _, member := range params.Children {
		switch {
		case member.Name == "systemPrompt":
			system = append(system, member)
		case member.Name == "tools" && member.Kind == '[':
			for _, tool := range member.Children {
				readDefinition(tool, t.found)
			}
		default:
			rest = append(rest, member)
		}
	}
	t.prompts.add(&jsontree.Node{Kind: '{', Children: slices.Concat(system, rest)}, 0)
}

func (t *transcript) flags() []Flag {
	t.found.scanPassages(t.prompts, everywhere)
	t.found.scanPassages(t.others, everywhere, outsidePrompts)
	return t.found.all()
}

func (f *findings) scanPassages(p passages, tables ...table) {
	seen := map[string]bool{}
	for _, text := range slices.Concat(p.values, p.names) {
		if !seen[text] {
			seen[text] = true
			f.scan(text, tables...)
		}
	}
	if len(p.running) > 1 {
		// A block may end between two words or inside one.
		f.scan(strings.Join(p.running, " "), tables...)
		f.scan(strings.Join(p.running, ""), tables...)
	}
}
