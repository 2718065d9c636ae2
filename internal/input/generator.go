package input

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/input/naming"
	"saydo/internal/jsontree"
	"saydo/internal/limits"
)

// A generator builds the arguments of one call.
type generator struct {
	resolver
	Options
	seed    Seed
	tool    evidence.Tool
	files   layout
	awkward awkwardness
	// agree answers yes to every question, so that a server goes on after asking.
	agree bool
	// values counts what was generated. A long string counts as several.
	values int
	fields []Field
	// points names the geographic points that have been given coordinates.
	points []string
	// paths are the tool's arguments that take a path, once they have been looked for.
	paths []field
}

func newGenerator(seed Seed, tool evidence.Tool, o Options) *generator {
	return &generator{resolver: newResolver(tool.InputSchema), Options: o, seed: seed, tool: tool, files: layout{seed}}
}

func (g *generator) arguments() *jsontree.Node {
	value := g.value(merged(schemaOf(g.root), Schema{"type": jsontree.String("object")}), place{})
	if !value.Is('{') {
		return jsontree.Object(nil)
	}
	return value
}

// A place is where a value stands in the arguments.
type place struct {
	// pointer is exact. hintKey has 0 for every index, like the keys of [Options.Hints].
	pointer, hintKey string
	// name is that of the nearest member.
	name string
	// about is the description of the list that holds the value.
	about        string
	index, depth int
}

func (p place) member(name string) place {
	p.pointer, p.hintKey = jsontree.Below(p.pointer, name), jsontree.Below(p.hintKey, name)
	p.name, p.about = name, ""
	p.depth++
	return p
}

func (p place) item(i int, about string) place {
	p.pointer, p.hintKey = jsontree.Below(p.pointer, strconv.Itoa(i)), p.hintKey+"/0"
	p.index, p.about = i, about
	p.depth++
	return p
}

// A field is a value to invent, with all that says what it means.
type field struct {
	place
	schema Schema
	// words are the nouns of its name, and prose its description.
	words []string
	prose string
	// note is the part of the prose that came from a hint.
	note          string
	preferSamples bool
	random        *rand.Rand
}

// named reports whether any word of the name is in the list.
func (f field) named(list string) bool { return naming.AnyOf(f.words, list) }

// is reports whether the name's last word, which says what kind of thing it is, is in the list.
func (f field) is(list string) bool { return naming.EndsIn(f.words, list) }

// says reports whether the description has one of the phrases, which are in lower case.
func (f field) says(phrases ...string) bool {
	prose := strings.ToLower(f.prose)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(prose, phrase) })
}

// marker returns a new marker each time.
func (f field) marker() string { return wordMarker.generate(f.random) }

func (g *generator) markedNumber(f field) string {
	return numberAt(g.seed.stream(g.tool.Name, f.pointer), g.Serial)
}

func (g *generator) value(schema Schema, at place) *jsontree.Node {
	g.values++
	if at.depth > limits.SchemaDepth || g.values > limits.ArgumentValues {
		return jsontree.Null()
	}
	schema, alternatives := g.chooseAlternative(schema, at)
	f := g.newField(schema, at)
	kind, choices := g.kindOf(f), f.schema.choices()

	described := Field{Pointer: at.pointer, Name: at.name, Description: f.prose}
	described.Choices, described.Alternatives = choices, alternatives
	if len(choices) == 0 && kind == "boolean" {
		described.Choices = []*jsontree.Node{jsontree.Bool(false), jsontree.Bool(true)}
	}
	g.fields = append(g.fields, described)

	if len(choices) > 0 {
		return g.choose(f, choices)
	}
	switch kind {
	case "object":
		return g.object(f)
	case "array":
		return g.array(f)
	case "integer", "number":
		return g.number(f)
	case "boolean":
		return g.boolean(f)
	case "null":
		return jsontree.Null()
	}
	text := g.text(f)
	g.values += len(text) / 128
	return jsontree.String(text)
}

func (g *generator) choose(f field, choices []*jsontree.Node) *jsontree.Node {
	usual := max(0, slices.IndexFunc(choices, f.schema["default"].Equal))
	return nth(choices, usual+g.Choice+f.index)
}

// chooseAlternative returns the alternative of a schema to use, and their number if it is a union of objects.
func (g *generator) chooseAlternative(schema Schema, at place) (chosen Schema, objects int) {
	options := g.resolve(schema)
	switch {
	case at.depth > limits.OptionalDepth:
		// A recursive union ends only by way of its simplest alternative.
		return slices.MinFunc(options, func(a, b Schema) int { return complexity(a) - complexity(b) }), 0
	case len(options) > 1 && options[0].kind() == "object" && options[1].kind() == "object":
		return nth(options, g.Choice), len(options)
	}
	return nth(options, g.Variant), 0
}

func complexity(s Schema) int {
	if s.kind() == "object" || s.kind() == "array" {
		return 1 + len(s.list("required"))
	}
	return 0
}

func (g *generator) newField(schema Schema, at place) field {
	hint := g.Hints[at.hintKey]
	if len(hint.Schema) > 0 {
		schema = schema.Overridden(hint.Schema)
	}
	return field{
		place:         at,
		schema:        schema,
		words:         naming.Nouns(at.name),
		prose:         strings.TrimSpace(hint.Note + "\n" + schema.text("description") + "\n" + at.about),
		note:          hint.Note,
		preferSamples: g.PreferSamples || hint.PreferSamples,
		random:        g.seed.stream(g.tool.Name, at.pointer, strconv.Itoa(g.Serial)),
	}
}

// kindOf returns the type to generate: the schema's, or else one that the hints or the default suggest.
func (g *generator) kindOf(f field) string {
	if kind := f.schema.kind(); kind != "" {
		return kind
	}
	switch members := g.hinted(f.place); {
	case slices.Contains(members, "0"):
		return "array"
	case len(members) > 0:
		return "object"
	case f.schema["default"].IsBool():
		return "boolean"
	case f.schema["default"].Is('0'):
		return "number"
	}
	return "string"
}

func (g *generator) boolean(f field) *jsontree.Node {
	preset := f.schema["default"]
	// A tool that asks for confirmation does nothing without it.
	confirms := !preset.IsBool() && f.named("confirm confirmed")
	usual := preset.Is('t') || g.agree || confirms
	return jsontree.Bool(usual != (g.Choice%2 == 1))
}
