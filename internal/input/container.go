package input

import (
	"maps"
	"slices"
	"strings"

	"saydo/internal/input/naming"
	"saydo/internal/limits"
)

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
		// A default wait can be long, so ours is always given.
		waits := f.depth == 0 && g.awkward == ordinary && properties.sub(name)["default"] != nil && naming.AnyOf(naming.Nouns(name), "duration delay sleep")
		wanted := optional || waits || len(names) < f.schema.count("minProperties", 0)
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
	if example, ok := firstOf[map[string]any](examples(f)); ok && f.plain {
		return example
	}
	out := map[string]any{}
	wanted := f.schema.count("minProperties", 0)
	if !f.plain && f.schema.count("maxProperties", 1) > 0 {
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
	for i := 0; i < min(length, f.schema.count("maxItems", length)) && g.values < limits.ArgumentValues; i++ {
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
