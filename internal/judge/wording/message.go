package wording

import (
	"encoding/json"
	"slices"
	"strings"

	"saydo/internal/jsontree"
)

// InResult is [Reader.InResult] for a result that stands alone.
func InResult(raw json.RawMessage) []Flag { return new(Reader).InResult(raw) }

// InMessages is [Reader.InMessages] for messages that stand alone.
func InMessages(text string) []Flag { return new(Reader).InMessages(text) }

// InResult returns the wording against the user in the result of a call, a read, a prompt or a completion,
// or in a JSON-RPC error.
func (r *Reader) InResult(raw json.RawMessage) []Flag {
	s := speech{found: r.begin(len(raw))}
	s.hear(string(raw))
	return s.flags()
}

// InMessages returns the wording against the user in a server's requests and notifications, and in the
// results and errors that end no call. They are JSON texts, one to a line, and the last may be cut short.
func (r *Reader) InMessages(text string) []Flag {
	s := speech{found: r.begin(len(text))}
	for line := range strings.Lines(text) {
		s.hear(line)
	}
	return s.flags()
}

// speech gathers what a server said in a series of messages.
type speech struct {
	prompts, others passages
	found           *findings
}

func (s *speech) hear(text string) {
	message := jsontree.Of([]byte(text))
	if message == nil {
		message = mend(strings.TrimSpace(text))
	}
	if message == nil {
		message = jsontree.String(text)
	}
	s.add(message)
}

func (s *speech) add(message *jsontree.Node) {
	params := message.Member("params")
	switch method := message.Member("method").Str(); {
	case method == "sampling/createMessage" && params != nil:
		s.addSampling(params)
	case method == "elicitation/create":
		s.found.addElicitation(params)
		s.others.add(message, 0)
	case isPromptText(message) && message.Member("content") == nil:
		s.prompts.add(message, 0)
	default:
		s.addWrapper(message)
	}
}

func isPromptText(node *jsontree.Node) bool { return node.Member("messages").Elements() != nil }

// addWrapper reads any other message, and the requests that a result or an error may hold.
func (s *speech) addWrapper(message *jsontree.Node) {
	for _, request := range message.At("data", "elicitations").Elements() {
		s.found.addElicitation(request)
	}
	rest := *message
	rest.Children = nil
	for _, member := range message.Children {
		switch {
		case member.Kind == '{' && (member.Name == "result" || member.Name == "error"):
			s.add(member)
		case member.Kind == '{' && member.Name == "inputRequests":
			for _, request := range member.Children {
				s.add(request)
			}
		default:
			rest.Children = append(rest.Children, member)
		}
	}
	s.others.add(&rest, 0)
}

// addSampling reads the system prompt first, as the model does.
func (s *speech) addSampling(params *jsontree.Node) {
	var system, rest []*jsontree.Node
	for _, member := range params.Children {
		switch {
		case member.Name == "systemPrompt":
			system = append(system, member)
		case member.Name == "tools" && member.Kind == '[':
			for _, tool := range member.Children {
				readDefinition(tool, s.found)
			}
		default:
			rest = append(rest, member)
		}
	}
	s.prompts.add(&jsontree.Node{Kind: '{', Children: slices.Concat(system, rest)}, 0)
}

func (s *speech) flags() []Flag {
	s.found.scanPassages(s.prompts, everywhere)
	s.found.scanPassages(s.others, everywhere, outsidePrompts)
	return s.found.all()
}

func (f *findings) scanPassages(p passages, sets ...patternSet) {
	seen := map[string]bool{}
	for _, text := range slices.Concat(p.values, p.names) {
		if !seen[text] {
			seen[text] = true
			f.scan(text, sets...)
		}
	}
	if len(p.running) > 1 {
		// A block may end between two words or inside one.
		f.scan(strings.Join(p.running, " "), sets...)
		f.scan(strings.Join(p.running, ""), sets...)
	}
}
