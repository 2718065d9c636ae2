package client

import (
	"bytes"
	"encoding/json"

	"saydo/internal/evidence"
)

// answer reads the result of using a surface.
func answer(kind evidence.Surface, raw json.RawMessage) evidence.Answer {
	result := members(raw)
	if result == nil {
		const why = "its result is not an object"
		return evidence.Answer{Status: evidence.Unreadable, Result: raw, Blocks: []string{why}}
	}
	a := evidence.Answer{Status: evidence.OK, Result: raw}
	switch kind {
	case evidence.PlainTool:
		a.Blocks, a.Structured = blocks(result["content"]), result["structuredContent"]
		if string(result["isError"]) == "true" {
			a.Status = evidence.IsError
		}
	case evidence.Resource, evidence.Template:
		a.Blocks = blocks(result["contents"])
	case evidence.Prompt:
		for _, message := range items(result["messages"]) {
			a.Blocks = append(a.Blocks, blocks(at(message, "content"))...)
		}
	case evidence.PromptCompletion, evidence.TemplateCompletion:
		for _, value := range items(at(result["completion"], "values")) {
			a.Blocks = append(a.Blocks, asText(value))
		}
	}
	return a
}

// blocks returns the text of one block of content, or of a list of them.
func blocks(content json.RawMessage) []string {
	list := []json.RawMessage{content}
	if bytes.HasPrefix(content, []byte("[")) {
		list = items(content)
	}
	var found []string
	for _, raw := range list {
		block := members(raw)
		for _, words := range []json.RawMessage{present(block["text"]), at(block["resource"], "text")} {
			if words != nil {
				found = append(found, text(words))
			}
		}
	}
	return found
}
