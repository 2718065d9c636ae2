package input

import (
	"path"
	"slices"
	"strings"

	"saydo/internal/input/naming"
	"saydo/internal/jsontree"
)

// The middle of a city, where every map has something.
const latitude, longitude = 48.8566, 2.3522

// offset returns how far a coordinate's point lies from the middle, in longitude and latitude.
// Each point of a call is another, so that distances and areas are not zero.
func (g *generator) offset(f field) [2]float64 {
	namesAxis := func(word string) bool { return naming.OneOf(word, "lat latitude lon lng long longitude") }
	point := path.Dir(f.pointer) + strings.Join(slices.DeleteFunc(slices.Clone(f.words), namesAxis), " ")
	if !slices.Contains(g.points, point) {
		g.points = append(g.points, point)
	}
	i := slices.Index(g.points, point)
	at := g.corner(i)
	return [2]float64{at[0] + 0.003*float64(i/4), at[1] + 0.002*float64(g.Variant)}
}

// corner returns the offset of a square's corner. The fifth is the first again, which closes a ring.
func (g *generator) corner(i int) [2]float64 {
	side := 0.01 * float64(1+g.Variant)
	at := nth([][2]float64{{0, 0}, {1, 0}, {1, 1}, {0, 1}}, i)
	return [2]float64{side * (at[0] + float64(g.Variant)), side * at[1]}
}

// position returns the longitude and latitude at an offset, as a list.
func position(offset [2]float64) *jsontree.Node {
	return jsontree.Array(numeral(longitude+offset[0]), numeral(latitude+offset[1]))
}

// geometry returns a position, box, line or polygon, for nested lists of numbers that describe one.
func (g *generator) geometry(f field) (*jsontree.Node, bool) {
	depth, inner := 0, f.schema
	var innermost Schema
	for ; inner.kind() == "array" && depth < 5; depth++ {
		innermost = inner
		item, _ := inner.item(0)
		inner = g.resolve(item)[0]
	}
	spatial := f.named("coordinate coord bbox polygon ring geometry position location center") ||
		f.says("longitude", "geojson", "[lon", "[lng")
	if inner.kind() != "number" || !spatial {
		return nil, false
	}
	var ring []*jsontree.Node
	for i := range 5 {
		ring = append(ring, position(g.corner(i)))
	}
	_, tuple := innermost.item(0)
	size := max(tuple, innermost.count("minItems", 0))
	switch {
	case depth == 1 && (size == 4 || f.named("bbox")):
		return jsontree.Array(slices.Concat(ring[0].Elements(), ring[2].Elements())...), true
	case size > 2:
		return nil, false
	case depth == 1:
		f.pointer += "/0"
		return position(g.offset(f)), true
	}
	nested := jsontree.Array(ring...)
	for range depth - 2 {
		nested = jsontree.Array(nested)
	}
	return nested, f.schema.count("maxItems", 5) >= 5 && (depth == 2 || f.schema.count("minItems", 0) <= 1)
}
