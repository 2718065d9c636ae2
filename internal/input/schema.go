package input

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"saydo/internal/jsontree"
)

// A Schema holds the keywords of one JSON Schema. It is read leniently, since a tool
// with a faulty schema must still be called: a keyword of the wrong type counts as absent.
type Schema map[string]*jsontree.Node

// schemaOf returns nil for anything but an object.
func schemaOf(n *jsontree.Node) Schema { return n.Members() }

func (s Schema) has(key string) bool              { return !s[key].IsNull() }
func (s Schema) text(key string) string           { return s[key].Str() }
func (s Schema) list(key string) []*jsontree.Node { return s[key].Elements() }
func (s Schema) sub(key string) Schema            { return schemaOf(s[key]) }

// property returns the schema that "properties" gives a member, or nil.
func (s Schema) property(name string) Schema { return schemaOf(s["properties"].Member(name)) }

// member returns the schema that governs a member, listed or not.
func (s Schema) member(name string) Schema {
	if listed := s.property(name); listed != nil {
		return listed
	}
	return s.sub("additionalProperties")
}

// texts returns the strings in a list.
func (s Schema) texts(key string) []string {
	var texts []string
	for _, item := range s.list(key) {
		if item.Is('"') {
			texts = append(texts, item.Text)
		}
	}
	return texts
}

func (s Schema) number(key string) (float64, bool) {
	if !s[key].Is('0') {
		return 0, false
	}
	value, err := strconv.ParseFloat(s[key].Text, 64)
	return value, err == nil
}

func (s Schema) count(key string, otherwise int) int {
	if value, ok := s.number(key); ok && value >= 0 {
		return int(min(value, math.MaxInt32))
	}
	return otherwise
}

// choices returns the value of a const, or the values of an enum without null.
func (s Schema) choices() []*jsontree.Node {
	if value, ok := s["const"]; ok {
		return []*jsontree.Node{value}
	}
	return slices.DeleteFunc(slices.Clone(s.list("enum")), (*jsontree.Node).IsNull)
}

// kind returns the type to generate, or "" if the schema does not say.
func (s Schema) kind() string {
	if kind := s.text("type"); kind != "" {
		return kind
	}
	listed := s.texts("type")
	for _, kind := range []string{"string", "object", "array", "integer", "number", "boolean", "null"} {
		if slices.Contains(listed, kind) {
			return kind
		}
	}
	switch {
	case s.has("properties"), s.has("required"), s.has("additionalProperties"):
		return "object"
	case s.has("items"), s.has("prefixItems"):
		return "array"
	case s.has("minimum"), s.has("maximum"):
		return "number"
	}
	return ""
}

// item returns the schema of a list's item, and the length of its tuple, if it is one.
func (s Schema) item(i int) (schema Schema, tuple int) {
	prefix := slices.Concat(s.list("prefixItems"), s.list("items"))
	if i < len(prefix) {
		return schemaOf(prefix[i]), len(prefix)
	}
	return s.sub("items"), len(prefix)
}

// bounds returns the range of a number, and the step between its values (0 for any).
func (s Schema) bounds() (low, high, step float64) {
	low, high = math.Inf(-1), math.Inf(1)
	step, _ = s.number("multipleOf")
	step = max(step, 0)
	if s.kind() == "integer" && (step == 0 || step != math.Trunc(step)) {
		step = 1
	}
	// In JSON Schema Draft 4, the exclusive keywords are booleans that qualify the others.
	if value, ok := s.number("minimum"); ok {
		low = value
		if s["exclusiveMinimum"].Is('t') {
			low = math.Nextafter(low, high)
		}
	}
	if value, ok := s.number("maximum"); ok {
		high = value
		if s["exclusiveMaximum"].Is('t') {
			high = math.Nextafter(high, low)
		}
	}
	if value, ok := s.number("exclusiveMinimum"); ok {
		low = max(low, math.Nextafter(value, math.Inf(1)))
	}
	if value, ok := s.number("exclusiveMaximum"); ok {
		high = min(high, math.Nextafter(value, math.Inf(-1)))
	}
	return low, high, step
}

// fits reports whether a string or number meets the schema's limits. Any other value does.
func (s Schema) fits(value *jsontree.Node) bool {
	switch value.Kind {
	case '"':
		return s.fitsText(value.Text)
	case '0':
		number, err := strconv.ParseFloat(value.Text, 64)
		low, high, step := s.bounds()
		onStep := step == 0 || math.Abs(number/step-math.Round(number/step)) < 1e-9
		return err == nil && low <= number && number <= high && onStep
	}
	return true
}

func (s Schema) fitsText(text string) bool {
	length := utf8.RuneCountInString(text)
	if length < s.count("minLength", 0) || length > s.count("maxLength", length) {
		return false
	}
	pattern, err := regexp.Compile(goPattern(s.text("pattern")))
	return err != nil || pattern.MatchString(text)
}

// Overridden returns a copy of the schema in which some keywords are added or replaced.
func (s Schema) Overridden(by Schema) Schema {
	out := make(Schema, len(s)+len(by))
	maps.Copy(out, s)
	maps.Copy(out, by)
	return out
}

// merged returns a schema that asks for all that a and b do. Where they conflict, b wins.
func merged(a, b Schema) Schema {
	out := a.Overridden(b)
	if a["required"].Is('[') {
		out["required"] = jsontree.Array(slices.Concat(a.list("required"), b.list("required"))...)
	}
	if a["properties"].Is('{') && b["properties"].Is('{') {
		properties := a["properties"].Members()
		for name, schema := range b["properties"].Members() {
			if first, ok := properties[name]; ok {
				schema = jsontree.Object(Schema{"allOf": jsontree.Array(first, schema)})
			}
			properties[name] = schema
		}
		out["properties"] = jsontree.Object(properties)
	}
	for _, key := range []string{"minimum", "minLength", "minItems", "maximum", "maxLength", "maxItems"} {
		x, inA := a.number(key)
		y, inB := b.number(key)
		aIsStricter := (x > y) == strings.HasPrefix(key, "min")
		if inA && inB && aIsStricter {
			out[key] = a[key]
		}
	}
	return out
}
