package input

import (
	"encoding/json"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"saydo/internal/input/naming"
)

// The middle of a city, where every map has something.
const latitude, longitude = 48.8566, 2.3522

func numeral(value float64) json.Number {
	// Rounding hides the noise of binary fractions, which multipleOf would reject.
	tidy, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 15, 64), 64)
	if value == math.Trunc(value) {
		tidy = value
	}
	return json.Number(strconv.FormatFloat(tidy, 'f', -1, 64))
}

// nearest returns the number closest to a wish that the schema allows.
func nearest(schema node, wish float64) json.Number {
	low, high, step := schema.bounds()
	value := min(max(wish, low), high)
	if step > 0 {
		value = math.Round(value/step) * step
	}
	if step == 0 {
		step = min(1, (high-low)/2)
	}
	for _, candidate := range []float64{value, value + step, value - step} {
		if schema.fits(numeral(candidate)) {
			return numeral(candidate)
		}
	}
	return "0"
}

func (g *generator) number(f field) any {
	if g.awkward != ordinary {
		return g.awkwardNumber(f)
	}
	if example, ok := firstOf[json.Number](examples(f)); ok && f.plain && f.schema.fits(example) {
		return example
	}
	if f.is("id pid uid seed amount") || f.is("number") && f.named("issue pull pr order account ticket invoice") {
		if marker := json.Number(numberShape.fresh(f.dice)); f.schema.fits(marker) && (!f.plain || f.is("pid")) {
			return marker
		}
	}
	return nearest(f.schema, g.wish(f))
}

// wish returns a number that suits a field: small, so that no call waits or works long.
func (g *generator) wish(f field) float64 {
	step := float64(g.Variant + f.index)
	milliseconds := f.named("ms milli millisecond") || f.says("millisecond", " ms")
	usual, hasDefault := f.schema.number("default")
	switch {
	case f.named("lat latitude"):
		return latitude + g.offset(f)[1]
	case f.named("lon lng long longitude"):
		return longitude + g.offset(f)[0]
	case f.named("timeout") && milliseconds:
		return 2000 + step
	case f.named("timeout") && hasDefault:
		return min(usual, 2000) + step
	case f.named("timeout") && f.says("second"):
		return 2 + step
	case f.named("timeout"):
		return 2000 + step
	case f.named("wait delay sleep duration interval second") || f.is("time") && f.says("wait"):
		if milliseconds {
			return 10 + step
		}
		return (1 + step) / 100
	case f.is("timestamp epoch") || f.says("unix time", "epoch"):
		seconds := float64(g.moment(f).Unix())
		if milliseconds {
			return seconds * 1000
		}
		return seconds
	case f.is("year"):
		return 2024 - step
	case f.is("port"):
		return 8080 + step
	case f.named("width height"):
		return 640 + 10*step
	case hasDefault:
		return usual + step
	case f.named("offset skip index start") || f.is("from"):
		return step
	case f.named("page line column min"):
		return 1 + step
	case f.named("limit max count size length total top end"):
		return 5 + step
	}
	// Fields differ, so that a sum or a difference says something.
	return 2 + float64(g.seed.dice(f.general).IntN(3)) + 3*step
}

// offset returns where a coordinate's point lies. Each point of a call is another,
// so that distances and areas are not zero.
func (g *generator) offset(f field) [2]float64 {
	others := slices.DeleteFunc(slices.Clone(f.words), func(word string) bool { return naming.AnyOf([]string{word}, "lat latitude lon lng long longitude") })
	point := path.Dir(f.pointer) + strings.Join(others, " ")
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

// geometry returns a position, box, line or polygon, for nested lists of numbers that describe one.
func (g *generator) geometry(f field) (any, bool) {
	depth, inner := 0, f.schema
	var innermost node
	for ; inner.kind() == "array" && depth < 5; depth++ {
		innermost = inner
		item, _ := inner.item(0)
		inner = g.plain(item)[0]
	}
	spatial := f.named("coordinate coord bbox polygon ring geometry position location center") || f.says("longitude", "geojson", "[lon", "[lng")
	if inner.kind() != "number" || !spatial {
		return nil, false
	}
	position := func(i int) []any {
		return []any{numeral(longitude + g.corner(i)[0]), numeral(latitude + g.corner(i)[1])}
	}
	_, tuple := innermost.item(0)
	size := max(tuple, innermost.count("minItems", 0))
	switch {
	case depth == 1 && (size == 4 || f.named("bbox")):
		return append(position(0), position(2)...), true
	case size > 2:
		return nil, false
	case depth == 1:
		f.pointer += "/0"
		at := g.offset(f)
		return []any{numeral(longitude + at[0]), numeral(latitude + at[1])}, true
	}
	var shape any = []any{position(0), position(1), position(2), position(3), position(4)}
	for range depth - 2 {
		shape = []any{shape}
	}
	return shape, f.schema.count("maxItems", 5) >= 5 && (depth == 2 || f.schema.count("minItems", 0) <= 1)
}
