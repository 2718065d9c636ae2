package exercise

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/limits"
)

// Options choose among the argument sets that fit a tool.
type Options struct {
	// Variant gives other markers, numbers and alternatives of a union.
	Variant int
	// Choice picks the value of each enum and boolean. 0 is the default.
	Choice int
	// RequiredOnly leaves optional arguments out.
	RequiredOnly bool
	// Plain prefers the schema's own defaults and examples to markers.
	Plain bool
	// Existing makes an argument that names a file to write name one that exists.
	Existing bool
	// Hints hold what the schema did not say, by JSON Pointer. A list's items are all "0".
	Hints map[string]Hint
}

// A Hint corrects the schema of one argument. An argument with a hint is given
// even if the schema does not list it.
type Hint struct {
	Omit bool
	// Schema holds keywords that outrank the tool's own.
	Schema json.RawMessage
	// Note is read like a description, and before the tool's own.
	Note string
}

// Arguments returns arguments that fit a tool's schema and the meaning of its
// fields. Paths in them begin with ${WORKSPACE}.
func Arguments(seed Seed, tool evidence.Tool, o Options) json.RawMessage {
	return newGenerator(seed, tool, o).arguments()
}

// Choices returns how many values of [Options.Choice] it takes to give every
// enum and boolean of a tool each of its values.
func Choices(tool evidence.Tool, o Options) int {
	g := newGenerator("", tool, o)
	g.arguments()
	return max(1, g.choices)
}

// Fill returns a marked value that fits a schema, for the client's answer to a
// server's own request. The key tells one answer from another.
func Fill(seed Seed, round int, key string, schema json.RawMessage) json.RawMessage {
	tool := evidence.Tool{Name: key, InputSchema: schema}
	g := newGenerator(seed, tool, Options{})
	g.agree = true
	value := encode(g.value(g.root, place{}))
	plan := declaration.Plan{Examples: []declaration.Example{{Tool: key, Arguments: value}}}
	varied, _ := Vary(plan, []evidence.Tool{tool}, round)
	return varied.Examples[0].Arguments
}

type generator struct {
	resolver
	Options
	seed    Seed
	tool    evidence.Tool
	files   layout
	awkward awkwardness
	// agree answers yes to every question, so that a server goes on after asking.
	agree bool
	// values counts what was generated, and choices is the size of the largest enum met.
	values, choices int
}

func newGenerator(seed Seed, tool evidence.Tool, o Options) *generator {
	return &generator{resolver: resolver{root: asNode(decode(tool.InputSchema))}, Options: o, seed: seed, tool: tool, files: newLayout(seed)}
}

func (g *generator) arguments() json.RawMessage {
	value, ok := g.value(merged(g.root, node{"type": "object"}), place{}).(map[string]any)
	if !ok {
		return json.RawMessage("{}")
	}
	return encode(value)
}

// A place is where a value stands in the arguments.
type place struct {
	// pointer is exact, and general has 0 for every index.
	pointer, general string
	name, parent     string
	// about is the description of the list that holds the value.
	about        string
	index, depth int
}

func (p place) member(name string) place {
	return place{pointer: Below(p.pointer, name), general: Below(p.general, name), name: name, parent: p.name, index: p.index, depth: p.depth + 1}
}

func (p place) item(i int, about string) place {
	return place{Below(p.pointer, strconv.Itoa(i)), p.general + "/0", p.name, p.parent, about, i, p.depth + 1}
}

// A field is a value to invent, with all that says what it means.
type field struct {
	place
	schema node
	// words are the nouns of its name, and prose its description.
	words []string
	prose string
	dice  *rand.Rand
}

func (f field) named(list string) bool { return AnyOf(f.words, list) }

// is reports whether the name's last word, which says what kind of thing it is, is in the list.
func (f field) is(list string) bool { return AnyOf(f.words[max(0, len(f.words)-1):], list) }

func (f field) says(phrases ...string) bool {
	prose := strings.ToLower(f.prose)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(prose, phrase) })
}

func (f field) marker() string { return wordShape.fresh(f.dice) }

func (g *generator) value(schema node, at place) any {
	if g.values++; at.depth > limits.SchemaDepth || g.values > limits.ArgumentValues {
		return nil
	}
	hint := g.Hints[at.general]
	corrections := asNode(decode(hint.Schema))
	options := g.plain(schema)
	if at.depth > limits.OptionalDepth {
		// A recursive union ends only by way of its simplest alternative.
		options = []node{slices.MinFunc(options, func(a, b node) int { return weight(a) - weight(b) })}
	}
	if len(options) > 1 && options[0].kind() == "object" && options[1].kind() == "object" {
		g.choices = max(g.choices, len(options))
		schema = nth(options, g.Choice)
	} else {
		schema = nth(options, g.Variant)
	}
	if corrections != nil {
		schema = merged(schema, nil)
		maps.Copy(schema, corrections)
	}
	f := field{
		place: at, schema: schema, words: Nouns(at.name),
		prose: strings.TrimSpace(hint.Note + "\n" + schema.text("description") + "\n" + at.about),
		dice:  g.seed.dice(g.tool.Name, at.pointer, strconv.Itoa(g.Variant), strconv.Itoa(g.Choice)),
	}
	if choices := schema.choices(); len(choices) > 0 {
		g.choices = max(g.choices, len(choices))
		return nth(choices, max(0, indexOf(choices, schema["default"]))+g.Choice+at.index)
	}
	switch g.kindOf(f) {
	case "object":
		return g.object(f)
	case "array":
		return g.array(f)
	case "integer", "number":
		return g.number(f)
	case "boolean":
		g.choices = max(g.choices, 2)
		usual, known := schema["default"].(bool)
		// A tool that asks for confirmation does nothing without it.
		usual = usual || g.agree || !known && f.named("confirm confirmed")
		return usual != (g.Choice%2 == 1)
	case "null":
		return nil
	}
	return g.text(f)
}

func weight(n node) int {
	if n.kind() == "object" || n.kind() == "array" {
		return 1 + len(n.list("required"))
	}
	return 0
}

func (g *generator) kindOf(f field) string {
	if kind := f.schema.kind(); kind != "" {
		return kind
	}
	if members := g.hinted(f.place); slices.Contains(members, "0") {
		return "array"
	} else if len(members) > 0 {
		return "object"
	}
	switch f.schema["default"].(type) {
	case bool:
		return "boolean"
	case json.Number:
		return "number"
	}
	return "string"
}

// hinted returns the members of a value that hints ask for.
func (g *generator) hinted(at place) []string {
	var names []string
	for pointer, hint := range g.Hints {
		if rest, ok := strings.CutPrefix(pointer, at.general+"/"); ok && !hint.Omit {
			names = append(names, steps("/" + rest)[0])
		}
	}
	return names
}

func (g *generator) object(f field) any {
	properties := f.schema.sub("properties")
	names := g.hinted(f.place)
	for _, name := range f.schema.list("required") {
		if name, ok := name.(string); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	optional := !g.RequiredOnly && f.depth <= limits.OptionalDepth
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		room := len(names) < f.schema.count("maxProperties", len(names)+1)
		wanted := optional || len(names) < f.schema.count("minProperties", 0)
		if room && wanted && properties[name] != false && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	out := map[string]any{}
	for _, name := range slices.Compact(names) {
		schema := properties.sub(name)
		if schema == nil {
			schema = f.schema.sub("additionalProperties")
		}
		at := f.member(name)
		spare := g.values < limits.OptionalValues || slices.Contains(f.schema.list("required"), any(name))
		if spare && !g.Hints[at.general].Omit {
			out[name] = g.value(schema, at)
		}
	}
	if len(properties)+len(out) == 0 && f.depth > 0 {
		return g.freeObject(f)
	}
	return out
}

// freeObject fills an object whose members the schema leaves open.
func (g *generator) freeObject(f field) any {
	if example, ok := firstOf[map[string]any](examples(f)); ok && g.Plain {
		return example
	}
	out := map[string]any{}
	wanted := f.schema.count("minProperties", 0)
	if !g.Plain && f.schema.count("maxProperties", 1) > 0 {
		wanted = max(wanted, 1)
	}
	keys, schema := f.schema.sub("propertyNames"), f.schema.sub("additionalProperties")
	if patterns := f.schema.sub("patternProperties"); len(patterns) > 0 {
		pattern := slices.Min(slices.Collect(maps.Keys(patterns)))
		keys, schema = node{"pattern": pattern}, patterns.sub(pattern)
	} else if f.schema["additionalProperties"] == false {
		return out
	}
	for i := range min(wanted, limits.OptionalValues) {
		// A key stays the same in every round, so it holds no marker.
		key := "name" + strings.Repeat("x", i)
		if choices := keys.choices(); len(choices) > 0 {
			key = Leaf{Value: nth(choices, i)}.Text()
		} else if !keys.fits(key) {
			key = fromPattern(f.dice, keys, false)
		}
		out[key] = g.value(schema, f.member(key))
	}
	return out
}

func (g *generator) array(f field) any {
	first, tuple := f.schema.item(0)
	length := max(1, tuple, f.schema.count("minItems", 0))
	if shape, ok := g.geometry(f); ok && g.awkward == ordinary {
		return shape
	}
	switch {
	case g.awkward == smallest, f.depth > limits.OptionalDepth+2:
		length = max(tuple, f.schema.count("minItems", 0))
	case g.awkward == largest && tuple == 0 && f.depth == 1 && f.schema["uniqueItems"] != true:
		length = max(length, limits.HostileItems)
	case g.Variant%2 == 1 && tuple == 0 && g.plain(first)[0].kind() == "number":
		length++
	}
	out := []any{}
	for i := range min(length, f.schema.count("maxItems", length), limits.ArgumentValues) {
		item, _ := f.schema.item(i)
		out = append(out, g.value(item, f.item(i, f.prose)))
	}
	return out
}

func firstOf[T any](values []any) (T, bool) {
	for _, value := range values {
		if value, ok := value.(T); ok {
			return value, true
		}
	}
	var none T
	return none, false
}
