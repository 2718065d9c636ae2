package input

import (
	"maps"
	"slices"
	"strings"

	"saydo/internal/input/naming"
	"saydo/internal/jsontree"
	"saydo/internal/limits"
)

// hinted returns the members of a value that hints ask for.
func (g *generator) hinted(at place) []string {
	var names []string
	for pointer, hint := range g.Hints {
		if rest, ok := strings.CutPrefix(pointer, at.hintKey+"/"); ok && !hint.Omit {
			names = append(names, jsontree.Tokens("/" + rest)[0])
		}
	}
	return names
}

func (g *generator) object(f field) *jsontree.Node {
	required := f.schema.texts("required")
	members := map[string]*jsontree.Node{}
	for _, name := range g.memberNames(f) {
		at := f.member(name)
		affordable := g.values < limits.OptionalValues || slices.Contains(required, name)
		if affordable && !g.Hints[at.hintKey].Omit {
			members[name] = g.value(f.schema.member(name), at)
		}
	}
	if len(members) == 0 && len(f.schema.sub("properties")) == 0 && f.depth > 0 {
		return g.freeObject(f)
	}
	return jsontree.Object(members)
}

// memberNames returns the members to give an object: first those that are required or hinted, then optional ones.
func (g *generator) memberNames(f field) []string {
	names := append(g.hinted(f.place), f.schema.texts("required")...)
	slices.Sort(names)
	optional := !g.RequiredOnly && f.depth <= limits.OptionalDepth
	properties := f.schema["properties"].Members()
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		room := len(names) < f.schema.count("maxProperties", len(names)+1)
		// A default wait can be long, so ours is always given.
		waits := f.depth == 0 && g.awkward == ordinary && !properties[name].Member("default").IsNull() &&
			naming.AnyOf(naming.Nouns(name), "duration delay sleep")
		wanted := optional || waits || len(names) < f.schema.count("minProperties", 0)
		forbidden := properties[name].Is('f')
		if room && wanted && !forbidden && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return slices.Compact(names)
}

// freeObject fills an object whose members the schema leaves open.
func (g *generator) freeObject(f field) *jsontree.Node {
	if sample := firstSample(f, '{'); sample != nil && f.preferSamples {
		return sample
	}
	wanted := f.schema.count("minProperties", 0)
	if !f.preferSamples && f.schema.count("maxProperties", 1) > 0 {
		wanted = max(wanted, 1)
	}
	keys, schema := f.schema.sub("propertyNames"), f.schema.sub("additionalProperties")
	if patterns := f.schema["patternProperties"].Members(); len(patterns) > 0 {
		pattern := slices.Min(slices.Collect(maps.Keys(patterns)))
		keys, schema = Schema{"pattern": jsontree.String(pattern)}, schemaOf(patterns[pattern])
	} else if f.schema["additionalProperties"].Is('f') {
		wanted = 0
	}
	members := map[string]*jsontree.Node{}
	for i := range min(wanted, limits.OptionalValues) {
		// A key stays the same in every round, so it holds no marker.
		key := "name" + strings.Repeat("x", i)
		if choices := keys.choices(); len(choices) > 0 {
			key = asKey(nth(choices, i))
		} else if !keys.fitsText(key) {
			key = fromPattern(f.random, keys, false)
		}
		members[key] = g.value(schema, f.member(key))
	}
	return jsontree.Object(members)
}

// asKey returns a string's contents, and the JSON of any other value.
func asKey(value *jsontree.Node) string {
	if value.Is('"') {
		return value.Text
	}
	return string(Encode(value))
}

func (g *generator) array(f field) *jsontree.Node {
	if coordinates, ok := g.geometry(f); ok && g.awkward == ordinary {
		return coordinates
	}
	first, tuple := f.schema.item(0)
	least := max(tuple, f.schema.count("minItems", 0))
	length := max(1, least)
	switch {
	case g.awkward == smallest, f.depth > limits.OptionalDepth+2:
		length = least
	case g.awkward == largest && tuple == 0 && f.depth == 1 && !f.schema["uniqueItems"].Is('t'):
		length = max(length, limits.HostileItems)
	case g.Variant%2 == 1 && tuple == 0 && g.resolve(first)[0].kind() == "number":
		length++
	}
	length = min(length, f.schema.count("maxItems", length))
	var items []*jsontree.Node
	for i := 0; i < length && g.values < limits.ArgumentValues; i++ {
		item, _ := f.schema.item(i)
		items = append(items, g.value(item, f.item(i, f.prose)))
	}
	return jsontree.Array(items...)
}
