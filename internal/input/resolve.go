package input

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"saydo/internal/jsontree"
	"saydo/internal/limits"
)

// A resolver follows references inside one schema, and never outside it.
type resolver struct {
	root *jsontree.Node
	// visits counts the schemas visited, since references can multiply without end.
	visits int
}

func newResolver(schema json.RawMessage) resolver {
	root := jsontree.Of(schema)
	if !root.Is('{') {
		return resolver{}
	}
	return resolver{root: root.Sorted()}
}

func (r *resolver) follow(ref string) *jsontree.Node {
	pointer, err := url.PathUnescape(strings.TrimPrefix(ref, "#"))
	if err != nil || !strings.HasPrefix(ref, "#") {
		return nil
	}
	return r.root.At(jsontree.Tokens(pointer)...)
}

// resolve returns a schema's alternatives, with a union of constants made one enum.
func (r *resolver) resolve(s Schema) []Schema {
	options := r.alternatives(s, 0)
	var values []*jsontree.Node
	for _, option := range options {
		if len(option.choices()) == 0 {
			return options
		}
		values = append(values, option.choices()...)
	}
	enum := merged(options[0], Schema{"enum": jsontree.Array(values...)})
	delete(enum, "const")
	return []Schema{enum}
}

// alternatives returns schemas that are free of references and combinators, and
// of which a value must meet one. Null comes only where nothing else will do.
func (r *resolver) alternatives(s Schema, depth int) []Schema {
	r.visits++
	if r.visits > limits.SchemaVisits || depth > limits.SchemaDepth {
		return []Schema{{}}
	}
	own := maps.Clone(s)
	for _, key := range []string{"$ref", "allOf", "anyOf", "oneOf"} {
		delete(own, key)
	}
	out := []Schema{own}
	// requireOneOf combines each alternative so far with each of the options.
	requireOneOf := func(options ...*jsontree.Node) {
		var next []Schema
		for _, option := range options {
			for _, added := range r.alternatives(schemaOf(option), depth+1) {
				for _, sofar := range out[:min(len(out), limits.SchemaAlternatives-len(next))] {
					both := merged(sofar, added)
					if own.has("description") {
						description := own.text("description") + "\n" + added.text("description")
						both["description"] = jsontree.String(description)
					}
					next = append(next, both)
				}
			}
		}
		if len(next) > 0 {
			out = next
		}
	}
	if ref := s.text("$ref"); ref != "" {
		requireOneOf(r.follow(ref))
	}
	for _, part := range s.list("allOf") {
		requireOneOf(part)
	}
	requireOneOf(s.list("anyOf")...)
	requireOneOf(s.list("oneOf")...)
	if useful := slices.DeleteFunc(slices.Clone(out), meansAbsent); len(useful) > 0 {
		return useful
	}
	return out
}

// meansAbsent reports whether an alternative only makes a value optional. Some generators write that as {"not": {}}.
func meansAbsent(s Schema) bool {
	return s.kind() == "null" || s["not"].Is('{') && len(s["not"].Children) == 0
}

// at returns the schema that governs the part of a value that a path leads to.
func (r *resolver) at(s Schema, value *jsontree.Node, path []string) Schema {
	options := r.resolve(s)
	s = options[max(0, slices.IndexFunc(options, func(option Schema) bool { return resembles(value, option) }))]
	if len(path) == 0 {
		return s
	}
	inner := s.member(path[0])
	if value.Is('[') {
		i, _ := strconv.Atoi(path[0])
		inner, _ = s.item(i)
	}
	return r.at(inner, value.At(path[0]), path[1:])
}

// resembles reports whether a value seems to have been made for one alternative of a union.
func resembles(value *jsontree.Node, s Schema) bool {
	if choices := s.choices(); len(choices) > 0 {
		return slices.ContainsFunc(choices, value.Equal)
	}
	switch value.Kind {
	case '{':
		for _, name := range s.texts("required") {
			if value.Member(name).IsNull() {
				return false
			}
		}
		for _, member := range value.Children {
			choices := s.property(member.Name).choices()
			if len(choices) > 0 && !slices.ContainsFunc(choices, member.Equal) {
				return false
			}
		}
		return s.kind() == "object"
	case '[':
		return s.kind() == "array"
	case '"':
		return s.kind() == "string" && s.fits(value)
	case 't', 'f':
		return s.kind() == "boolean"
	}
	return s.kind() == "number" || s.kind() == "integer"
}
