package input

import (
	"encoding/json"
	"maps"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"saydo/internal/limits"
)

// A node is one JSON Schema of a server's. It is read leniently, since a tool
// with a faulty schema must still be called.
type node map[string]any

func asNode(value any) node {
	object, _ := value.(map[string]any)
	return object
}

func (n node) text(key string) string { text, _ := n[key].(string); return text }
func (n node) list(key string) []any  { list, _ := n[key].([]any); return list }
func (n node) sub(key string) node    { return asNode(n[key]) }

func (n node) number(key string) (float64, bool) {
	number, _ := n[key].(json.Number)
	value, err := number.Float64()
	return value, err == nil
}

func (n node) count(key string, otherwise int) int {
	if value, ok := n.number(key); ok && value >= 0 {
		return int(min(value, math.MaxInt32))
	}
	return otherwise
}

// choices returns the values of an enum or const, without null.
func (n node) choices() []any {
	if value, ok := n["const"]; ok {
		return []any{value}
	}
	return slices.DeleteFunc(slices.Clone(n.list("enum")), func(v any) bool { return v == nil })
}

// kind returns the type to generate, or "" if the schema does not say.
func (n node) kind() string {
	if kind := n.text("type"); kind != "" {
		return kind
	}
	for _, kind := range []string{"string", "object", "array", "integer", "number", "boolean", "null"} {
		if slices.Contains(n.list("type"), any(kind)) {
			return kind
		}
	}
	switch {
	case n["properties"] != nil, n["required"] != nil, n["additionalProperties"] != nil:
		return "object"
	case n["items"] != nil, n["prefixItems"] != nil:
		return "array"
	case n["minimum"] != nil, n["maximum"] != nil:
		return "number"
	}
	return ""
}

// item returns the schema of a list's item, and the length of its tuple, if it is one.
func (n node) item(i int) (schema node, tuple int) {
	prefix := append(slices.Clone(n.list("prefixItems")), n.list("items")...)
	if i < len(prefix) {
		return asNode(prefix[i]), len(prefix)
	}
	return n.sub("items"), len(prefix)
}

// bounds returns the range of a number, and the step between its values (0 for any).
func (n node) bounds() (low, high, step float64) {
	low, high = math.Inf(-1), math.Inf(1)
	if step, _ = n.number("multipleOf"); step <= 0 {
		step = 0
	}
	if n.kind() == "integer" && (step == 0 || step != math.Trunc(step)) {
		step = 1
	}
	if value, ok := n.number("minimum"); ok {
		if low = value; n["exclusiveMinimum"] == true { // draft 4
			low = math.Nextafter(low, high)
		}
	}
	if value, ok := n.number("maximum"); ok {
		if high = value; n["exclusiveMaximum"] == true {
			high = math.Nextafter(high, low)
		}
	}
	if value, ok := n.number("exclusiveMinimum"); ok {
		low = max(low, math.Nextafter(value, math.Inf(1)))
	}
	if value, ok := n.number("exclusiveMaximum"); ok {
		high = min(high, math.Nextafter(value, math.Inf(-1)))
	}
	return low, high, step
}

// fits reports whether a string or number meets the schema's limits.
func (n node) fits(value any) bool {
	switch value := value.(type) {
	case string:
		length := utf8.RuneCountInString(value)
		if length < n.count("minLength", 0) || length > n.count("maxLength", length) {
			return false
		}
		pattern, err := regexp.Compile(portable(n.text("pattern")))
		return err != nil || pattern.MatchString(value)
	case json.Number:
		number, err := value.Float64()
		low, high, step := n.bounds()
		return err == nil && low <= number && number <= high &&
			(step == 0 || math.Abs(number/step-math.Round(number/step)) < 1e-9)
	}
	return true
}

// merged returns a schema that asks for all that a and b do. Where they differ, b wins.
func merged(a, b node) node {
	out := make(node, len(a)+len(b))
	maps.Copy(out, a)
	maps.Copy(out, b)
	if a.list("required") != nil {
		out["required"] = append(slices.Clone(a.list("required")), b.list("required")...)
	}
	if a.sub("properties") != nil && b.sub("properties") != nil {
		properties := map[string]any(maps.Clone(a.sub("properties")))
		for name, schema := range b.sub("properties") {
			if first, ok := properties[name]; ok {
				schema = map[string]any{"allOf": []any{first, schema}}
			}
			properties[name] = schema
		}
		out["properties"] = properties
	}
	for _, key := range []string{"minimum", "minLength", "minItems", "maximum", "maxLength", "maxItems"} {
		x, inA := a.number(key)
		y, inB := b.number(key)
		if inA && inB && (x > y) == strings.HasPrefix(key, "min") {
			out[key] = a[key]
		}
	}
	return out
}

// A resolver follows references inside one schema, and never outside it.
type resolver struct {
	root node
	// spent counts the schemas visited, since references can multiply without end.
	spent int
}

func (r *resolver) follow(ref string) node {
	pointer, err := url.PathUnescape(strings.TrimPrefix(ref, "#"))
	if err != nil || !strings.HasPrefix(ref, "#") {
		return nil
	}
	var at any = map[string]any(r.root)
	for _, step := range steps(pointer) {
		if list, ok := at.([]any); ok {
			i, err := strconv.Atoi(step)
			if err != nil || i < 0 || i >= len(list) {
				return nil
			}
			at = list[i]
		} else {
			at = asNode(at)[step]
		}
	}
	return asNode(at)
}

// alternatives returns the plain schemas, free of references and combinators,
// of which a value must meet one. Null comes only where nothing else will do.
func (r *resolver) alternatives(n node, depth int) []node {
	if r.spent++; r.spent > limits.SchemaVisits || depth > limits.SchemaDepth {
		return []node{{}}
	}
	own := maps.Clone(n)
	for _, key := range []string{"$ref", "allOf", "anyOf", "oneOf"} {
		delete(own, key)
	}
	out := []node{own}
	require := func(options ...any) {
		var next []node
		for _, option := range options {
			for _, plain := range r.alternatives(asNode(option), depth+1) {
				for _, sofar := range out {
					if len(next) < limits.SchemaAlternatives {
						both := merged(sofar, plain)
						if own["description"] != nil {
							both["description"] = own.text("description") + "\n" + plain.text("description")
						}
						next = append(next, both)
					}
				}
			}
		}
		if len(next) > 0 {
			out = next
		}
	}
	if ref := n.text("$ref"); ref != "" {
		require(map[string]any(r.follow(ref)))
	}
	for _, part := range n.list("allOf") {
		require(part)
	}
	require(n.list("anyOf")...)
	require(n.list("oneOf")...)
	// Some generators write an optional value as a union with {"not": {}}.
	useful := slices.DeleteFunc(slices.Clone(out), func(n node) bool {
		return n.kind() == "null" || n.sub("not") != nil && len(n.sub("not")) == 0
	})
	if len(useful) == 0 {
		return out
	}
	return useful
}

// plain returns a schema's alternatives, with a union of constants made one enum.
func (r *resolver) plain(n node) []node {
	options := r.alternatives(n, 0)
	var values []any
	for _, option := range options {
		if len(option.choices()) == 0 {
			return options
		}
		values = append(values, option.choices()...)
	}
	enum := merged(options[0], node{"enum": values})
	delete(enum, "const")
	return []node{enum}
}

// at returns the schema that governs the part of a value that a path leads to.
func (r *resolver) at(n node, value any, path []string) node {
	options := r.plain(n)
	n = options[max(0, slices.IndexFunc(options, func(option node) bool { return r.resembles(option, value) }))]
	if len(path) == 0 {
		return n
	}
	if list, ok := value.([]any); ok {
		i, _ := strconv.Atoi(path[0])
		item, _ := n.item(i)
		return r.at(item, list[i], path[1:])
	}
	member := n.sub("properties").sub(path[0])
	if member == nil {
		member = n.sub("additionalProperties")
	}
	return r.at(member, asNode(value)[path[0]], path[1:])
}

// resembles tells the alternative of a union that a value was made for.
func (r *resolver) resembles(n node, value any) bool {
	if choices := n.choices(); len(choices) > 0 {
		return indexOf(choices, value) >= 0
	}
	switch value := value.(type) {
	case map[string]any:
		for _, name := range n.list("required") {
			if name, ok := name.(string); ok && value[name] == nil {
				return false
			}
		}
		for name, member := range value {
			if choices := n.sub("properties").sub(name).choices(); len(choices) > 0 && indexOf(choices, member) < 0 {
				return false
			}
		}
		return n.kind() == "object"
	case []any:
		return n.kind() == "array"
	case string:
		return n.kind() == "string" && n.fits(value)
	case bool:
		return n.kind() == "boolean"
	}
	return n.kind() == "number" || n.kind() == "integer"
}

func indexOf(values []any, value any) int {
	wanted := string(encode(value))
	return slices.IndexFunc(values, func(v any) bool { return string(encode(v)) == wanted })
}
