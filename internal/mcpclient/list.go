package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"saydo/internal/evidence"
	"saydo/internal/limits"
)

// ListTools reads every page of the server's tools.
func (c *Client) ListTools(ctx context.Context) (evidence.Listing, error) {
	listing := evidence.Listing{Announced: c.listChanged.Swap(false)}
	params := struct {
		common
		Cursor json.RawMessage `json:"cursor,omitempty"`
	}{common: c.common()}
	cursors, seen, size := map[string]bool{}, map[string]bool{}, 0

	for range limits.ToolPages {
		raw, err := c.request(ctx, message{Method: "tools/list", Params: encode(params)})
		if err != nil {
			return listing, err
		}
		page := members(raw)
		var definitions []json.RawMessage
		if page == nil || page["tools"] != nil && json.Unmarshal(page["tools"], &definitions) != nil {
			return listing, errors.New("its answer is not a list of tools")
		}
		for _, definition := range definitions {
			if seen[string(definition)] {
				continue
			}
			seen[string(definition)] = true
			tool, err := ParseTool(definition)
			if err != nil {
				return listing, err
			}
			listing.Tools = append(listing.Tools, tool)
		}
		if size += len(raw); size > limits.ListingBytes || len(listing.Tools) > limits.Tools {
			return listing, fmt.Errorf("it lists more than %d tools or %d MiB", limits.Tools, limits.ListingBytes>>20)
		}
		// An empty cursor is a cursor. A repeated one can only lead to pages that we have.
		next := present(page["nextCursor"])
		if next == nil || cursors[string(next)] {
			listing.Announced = listing.Announced || c.listChanged.Load()
			return listing, nil
		}
		cursors[string(next)], params.Cursor = true, next
	}
	return listing, fmt.Errorf("its list of tools has more than %d pages", limits.ToolPages)
}

// ParseTool reads a definition.
func ParseTool(raw json.RawMessage) (evidence.Tool, error) {
	definition := members(raw)
	tool := evidence.Tool{
		Raw:          raw,
		Name:         text(definition["name"]),
		Description:  text(definition["description"]),
		InputSchema:  present(definition["inputSchema"]),
		OutputSchema: present(definition["outputSchema"]),
	}
	if tool.Name == "" {
		return tool, errors.New("it lists a tool that has no name")
	}
	hints := members(definition["annotations"])
	tool.ReadOnly = string(hints["readOnlyHint"]) == "true"
	tool.NonDestructive = !tool.ReadOnly && string(hints["destructiveHint"]) == "false"
	return tool, nil
}

// members returns those of an object, by their exact names. Decoding into a
// struct would also accept "READONLYHINT", which no other client reads.
func members(raw json.RawMessage) map[string]json.RawMessage {
	var object map[string]json.RawMessage
	_ = json.Unmarshal(raw, &object) // Anything else has no members.
	return object
}

func text(raw json.RawMessage) string {
	var s string
	_ = json.Unmarshal(raw, &s) // Anything else has no text.
	return s
}

func present(raw json.RawMessage) json.RawMessage {
	if string(raw) == "null" {
		return nil
	}
	return raw
}
