package input

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/input/naming"
	"saydo/internal/limits"
)

// Options choose among the argument sets that fit a tool.
type Options struct {
	// Serial gives other markers, and changes nothing else.
	Serial int
	// Variant gives other numbers, files and alternatives of a union.
	Variant int
	// Choice picks the value of each enum and boolean. 0 is the default.
	Choice int
	// RequiredOnly leaves optional arguments out.
	RequiredOnly bool
	// Plain prefers the schema's own defaults and examples to markers.
	Plain bool
	// Wordy gives free text as a few sentences around its marker.
	Wordy bool
	// Existing makes an argument that names a file to write name one that exists.
	Existing bool
	// Folder is where paths point, as a plan writes it. Empty means ${WORKSPACE}.
	Folder string
	// Hints hold what the schema did not say, by JSON Pointer. A list's items are all "0".
	Hints map[string]Hint
}

// A Hint corrects the schema of one argument. An argument with a hint is given
// even if the schema does not list it.
type Hint struct {
	// Omit leaves it out, and Plain is [Options.Plain] for it alone.
	Omit, Plain bool
	// Schema holds keywords that outrank the tool's own.
	Schema json.RawMessage
	// Note is read like a description, and before the tool's own.
	Note string
	// Ending is that of a file's name, and Like a URL to imitate.
	Ending, Like string
}

// Arguments returns arguments that fit a tool's schema and the meaning of its
// fields. Paths in them begin with [Options.Folder].
func Arguments(seed Seed, tool evidence.Tool, o Options) json.RawMessage {
	return newGenerator(seed, tool, o).arguments()
}

// A Field is a value that [Arguments] gives, at any depth.
type Field struct {
	Pointer, Name, Description string
	// Choices are the values of an enum or boolean, and Shapes counts the objects of a union.
	Choices []any
	Shapes  int
}

// Fields describes what [Arguments] gives with the same options.
func Fields(tool evidence.Tool, o Options) []Field {
	g := newGenerator("", tool, o)
	g.arguments()
	return g.fields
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
	// values counts what was generated, a long string as many.
	values int
	fields []Field
	// points names the places on the map that have been given.
	points []string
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
	// note is the part of the prose that came from a hint.
	note  string
	plain bool
	dice  *rand.Rand
}

func (f field) named(list string) bool { return naming.AnyOf(f.words, list) }

// is reports whether the name's last word, which says what kind of thing it is, is in the list.
func (f field) is(list string) bool { return naming.AnyOf(f.words[max(0, len(f.words)-1):], list) }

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
	shapes := 0
	if len(options) > 1 && options[0].kind() == "object" && options[1].kind() == "object" {
		shapes = len(options)
		schema = nth(options, g.Choice)
	} else {
		schema = nth(options, g.Variant)
	}
	if corrections != nil {
		schema = merged(schema, nil)
		maps.Copy(schema, corrections)
	}
	f := field{
		place: at, schema: schema, words: naming.Nouns(at.name),
		prose: strings.TrimSpace(hint.Note + "\n" + schema.text("description") + "\n" + at.about),
		note:  hint.Note,
		plain: g.Plain || hint.Plain,
		dice:  g.seed.dice(g.tool.Name, at.pointer, strconv.Itoa(g.Serial)),
	}
	choices := schema.choices()
	described := Field{at.pointer, at.name, f.prose, choices, shapes}
	if len(choices) == 0 && g.kindOf(f) == "boolean" {
		described.Choices = []any{false, true}
	}
	g.fields = append(g.fields, described)
	if len(choices) > 0 {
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
		usual, known := schema["default"].(bool)
		// A tool that asks for confirmation does nothing without it.
		usual = usual || g.agree || !known && f.named("confirm confirmed")
		return usual != (g.Choice%2 == 1)
	case "null":
		return nil
	}
	text := g.text(f)
	g.values += len(text) / 128
	return text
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
