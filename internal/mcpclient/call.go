package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"saydo/internal/evidence"
	"saydo/internal/limits"
)

type toolCall struct {
	common
	Name      string                     `json:"name"`
	Arguments json.RawMessage            `json:"arguments"`
	Task      *struct{}                  `json:"task,omitempty"`
	Responses map[string]json.RawMessage `json:"inputResponses,omitempty"`
	State     json.RawMessage            `json:"requestState,omitempty"`

	schema json.RawMessage
}

// Call calls a tool until it answers or ctx ends. The arguments must be valid JSON.
func (c *Client) Call(ctx context.Context, tool evidence.Tool, arguments json.RawMessage) evidence.Answer {
	call := toolCall{common: c.common(), Name: tool.Name, Arguments: arguments, schema: tool.InputSchema}
	if call.Meta == nil && text(members(members(tool.Raw)["execution"])["taskSupport"]) == "required" {
		call.Task = &struct{}{}
	}
	result, err := c.call(ctx, call)
	if err == nil {
		return answer(result)
	}
	failed := evidence.Answer{Status: evidence.Unreadable, Blocks: []string{err.Error()}}
	if rpc, ok := errors.AsType[*RPCError](err); ok {
		failed = evidence.Answer{Status: evidence.RPCError, Code: rpc.Code, Blocks: []string{rpc.Message}, Result: encode(rpc)}
	} else if errors.Is(err, ErrClosed) {
		failed.Status = evidence.Died
	} else if ctx.Err() != nil {
		failed.Status = evidence.TimedOut
	}
	return failed
}

func (c *Client) call(ctx context.Context, call toolCall) (json.RawMessage, error) {
	for range limits.InputRounds {
		raw, err := c.request(ctx, message{Method: "tools/call", Params: encode(call), call: new(call)})
		if err != nil {
			return nil, err
		}
		result := members(raw)
		if id := members(result["task"])["taskId"]; call.Task != nil && id != nil {
			// tasks/result waits until the task has ended.
			return c.request(ctx, message{Method: "tasks/result", Params: encode(map[string]json.RawMessage{"taskId": id})})
		}
		if text(result["resultType"]) != "input_required" {
			return raw, nil
		}
		c.host.Overhear(raw)
		call.State, call.Responses = result["requestState"], map[string]json.RawMessage{}
		for key, raw := range members(result["inputRequests"]) {
			request := members(raw)
			if response := c.host.Answer(text(request["method"]), request["params"]); response != nil {
				call.Responses[key] = response
			}
		}
	}
	return nil, fmt.Errorf("it still asked for input after %d rounds", limits.InputRounds)
}

func answer(raw json.RawMessage) evidence.Answer {
	result := members(raw)
	if result == nil {
		return evidence.Answer{Status: evidence.Unreadable, Result: raw, Blocks: []string{"its result is not an object"}}
	}
	a := evidence.Answer{Status: evidence.OK, Result: raw, Structured: present(result["structuredContent"])}
	if string(result["isError"]) == "true" {
		a.Status = evidence.IsError
	}
	var content []map[string]json.RawMessage
	_ = json.Unmarshal(result["content"], &content) // Malformed content has no text.
	for _, block := range content {
		if resource := members(block["resource"]); resource != nil {
			block = resource
		}
		if words, ok := block["text"]; ok {
			a.Blocks = append(a.Blocks, text(words))
		}
	}
	return a
}
