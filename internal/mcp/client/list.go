package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"saydo/internal/evidence"
	"saydo/internal/limits"
)

// A catalog is one of the lists that a server may have.
type catalog struct {
	method string
	// member holds the entries in a page, and id identifies an entry.
	member, id string
	capability string
}

var catalogs = map[evidence.Surface]catalog{
	evidence.PlainTool: {"tools/list", "tools", "name", "tools"},
	evidence.Resource:  {"resources/list", "resources", "uri", "resources"},
	evidence.Template:  {"resources/templates/list", "resourceTemplates", "uriTemplate", "resources"},
	evidence.Prompt:    {"prompts/list", "prompts", "name", "prompts"},
}

// ListMethod returns the method that lists a kind of surface.
func ListMethod(kind evidence.Surface) string { return catalogs[kind].method }

// Changed reports whether the server has sent notice that a kind of surface has
// changed since it was last asked for.
func (c *Client) Changed(kind evidence.Surface) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.changed[kind]
}

// recordListChange records a notification that a list has changed.
func (c *Client) recordListChange(method string) {
	for kind, catalog := range catalogs {
		if method == "notifications/"+catalog.capability+"/list_changed" {
			c.setChanged(kind, true)
		}
	}
}

func (c *Client) setChanged(kind evidence.Surface, changed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.changed[kind] = changed
}

// ListTools reads every page of the server's tools. The listing says whether it
// was announced even if there is an error.
func (c *Client) ListTools(ctx context.Context) (evidence.Listing, error) {
	announced := c.Changed(evidence.PlainTool)
	tools, err := c.List(ctx, evidence.PlainTool)
	return evidence.Listing{Tools: tools, Announced: announced || c.Changed(evidence.PlainTool)}, err
}

// List reads every page of the server's tools, resources, templates or prompts.
// With an error, it returns those that it could read.
func (c *Client) List(ctx context.Context, kind evidence.Surface) ([]evidence.Tool, error) {
	c.setChanged(kind, false)
	params := struct {
		common
		Cursor json.RawMessage `json:"cursor,omitempty"`
	}{common: c.common()}
	found := entries{kind: kind, definitions: map[string]bool{}, names: map[string]bool{}}
	cursors, size, noun := map[string]bool{}, 0, catalogs[kind].member

	for range limits.ToolPages {
		raw, err := c.request(ctx, message{Method: catalogs[kind].method, Params: encode(params)})
		c.overhearError(err)
		if _, refused := errors.AsType[*RPCError](err); refused && string(params.Cursor) == `""` {
			return found.list, found.skipped // Its empty cursor was an SDK's way to write none.
		}
		if err != nil {
			return found.list, err
		}
		page := members(raw)
		var definitions []json.RawMessage
		if page == nil || page[noun] != nil && json.Unmarshal(page[noun], &definitions) != nil {
			c.overhearRest(raw)
			return found.list, fmt.Errorf("its answer is not a list of %s", noun)
		}
		c.overhearRest(raw, noun)
		known := len(found.names)
		if malformed := found.add(definitions); malformed != nil {
			c.overhearRest(encode(map[string][]json.RawMessage{noun: malformed}))
		}
		size += len(raw)
		if size > limits.ListingBytes || len(found.list) > limits.Tools {
			err := fmt.Errorf("it lists more than %d %s or %d MiB", limits.Tools, noun, limits.ListingBytes>>20)
			return found.list[:min(len(found.list), limits.Tools)], err
		}
		// An empty cursor is followed too. So is a repeated one, for as long as it brings new entries.
		next := present(page["nextCursor"])
		if next == nil || cursors[string(next)] && len(found.names) == known {
			return found.list, found.skipped
		}
		cursors[string(next)] = true
		params.Cursor = next
	}
	return found.list, fmt.Errorf("its list of %s has more than %d pages", noun, limits.ToolPages)
}

// entries gathers the distinct definitions of one list.
type entries struct {
	kind               evidence.Surface
	list               []evidence.Tool
	definitions, names map[string]bool
	// skipped says why a definition was left out, if one was.
	skipped error
}

// add returns the definitions that it could not read.
func (e *entries) add(definitions []json.RawMessage) (malformed []json.RawMessage) {
	for _, definition := range definitions {
		if len(e.list) > limits.Tools {
			break
		}
		if e.definitions[string(definition)] {
			continue
		}
		e.definitions[string(definition)] = true
		entry, err := parse(e.kind, definition)
		if err != nil {
			e.skipped = err
			malformed = append(malformed, definition)
			continue
		}
		e.list = append(e.list, entry)
		e.names[entry.Name] = true
	}
	return malformed
}
