package client

import (
	"encoding/json"
	"errors"
	"fmt"

	"saydo/internal/evidence"
)

// ParseTool reads a tool's definition.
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

// parse reads an entry of a list. One that is no tool gets an input schema that
// describes what a client may choose in using it.
func parse(kind evidence.Surface, raw json.RawMessage) (evidence.Tool, error) {
	if kind == evidence.PlainTool {
		return ParseTool(raw)
	}
	entry := evidence.Tool{Raw: raw, Kind: kind, Description: text(at(raw, "description"))}
	id := ID(entry)
	if id == "" {
		return entry, fmt.Errorf("it lists a %s that has no %s", kind, catalogs[kind].id)
	}
	entry.Name, entry.InputSchema = kind.Qualify(id), objectSchema(parameters(entry))
	return entry, nil
}

// completes maps each kind of completion to the kind whose arguments it completes.
var completes = map[evidence.Surface]evidence.Surface{
	evidence.PromptCompletion:   evidence.Prompt,
	evidence.TemplateCompletion: evidence.Template,
}

// listedAs returns the kind of list that a surface's definition came from.
func listedAs(surface evidence.Tool) evidence.Surface {
	if kind, ok := completes[surface.Kind]; ok {
		return kind
	}
	return surface.Kind
}

// ID returns the name, URI or URI template by which the server knows a surface.
func ID(surface evidence.Tool) string {
	return text(at(surface.Raw, catalogs[listedAs(surface)].id))
}

// Completion returns the surface that completes the arguments of a prompt or a
// template, if that has any. It shares their raw definition.
func Completion(of evidence.Tool) (_ evidence.Tool, ok bool) {
	names := ParameterNames(of)
	for kind, completed := range completes {
		if of.Kind != completed || len(names) == 0 {
			continue
		}
		schema := objectSchema([]parameter{
			{name: "argument", required: true, choices: names},
			{name: "value", required: true},
		})
		return evidence.Tool{Raw: of.Raw, Kind: kind, Name: kind.Qualify(ID(of)), InputSchema: schema}, true
	}
	return evidence.Tool{}, false
}

// ParameterNames returns the arguments of a prompt or the variables of a
// template, in order. For a completion, it returns those that it completes.
func ParameterNames(surface evidence.Tool) []string {
	var names []string
	for _, p := range parameters(surface) {
		names = append(names, p.name)
	}
	return names
}

// A parameter is a string that a client supplies.
type parameter struct {
	name, description string
	required          bool
	choices           []string
}

func parameters(surface evidence.Tool) []parameter {
	var list []parameter
	seen := map[string]bool{"": true}
	add := func(p parameter) {
		if !seen[p.name] {
			seen[p.name] = true
			list = append(list, p)
		}
	}
	switch listedAs(surface) {
	case evidence.Prompt:
		for _, raw := range items(at(surface.Raw, "arguments")) {
			argument := members(raw)
			required := string(argument["required"]) == "true"
			add(parameter{name: text(argument["name"]), description: text(argument["description"]), required: required})
		}
	case evidence.Template:
		for _, part := range ParseTemplate(ID(surface)) {
			for _, v := range part.variables {
				add(parameter{name: v.name, required: !part.operator.named})
			}
		}
	}
	return list
}

func objectSchema(parameters []parameter) json.RawMessage {
	type property struct {
		Type        string   `json:"type"`
		Description string   `json:"description,omitempty"`
		Enum        []string `json:"enum,omitempty"`
	}
	schema := struct {
		Type       string              `json:"type"`
		Properties map[string]property `json:"properties"`
		Required   []string            `json:"required,omitempty"`
	}{Type: "object", Properties: map[string]property{}}
	for _, p := range parameters {
		schema.Properties[p.name] = property{"string", p.description, p.choices}
		if p.required {
			schema.Required = append(schema.Required, p.name)
		}
	}
	return encode(schema)
}
