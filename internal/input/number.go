package input

import (
	"math"
	"strconv"

	"saydo/internal/jsontree"
)

// numeral returns a number written with no exponent.
func numeral(value float64) *jsontree.Node {
	// Rounding hides the noise of binary fractions, which multipleOf would reject.
	tidy, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 15, 64), 64)
	if value == math.Trunc(value) {
		tidy = value
	}
	return jsontree.Number(strconv.FormatFloat(tidy, 'f', -1, 64))
}

// nearest returns the number closest to a preferred one that the schema allows.
func nearest(schema Schema, preferred float64) *jsontree.Node {
	low, high, step := schema.bounds()
	value := min(max(preferred, low), high)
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
	return jsontree.Number("0")
}

func (g *generator) number(f field) *jsontree.Node {
	if g.awkward != ordinary {
		return g.awkwardNumber(f)
	}
	if sample := firstSample(f, '0'); sample != nil && f.preferSamples && f.schema.fits(sample) {
		return sample
	}
	if f.is("id pid uid seed amount") || f.is("number") && f.named("issue pull pr order account ticket invoice") {
		marker := jsontree.Number(g.markedNumber(f))
		if f.schema.fits(marker) && (!f.preferSamples || f.is("pid")) {
			return marker
		}
	}
	return nearest(f.schema, g.preferredNumber(f))
}

// preferredNumber returns a number that suits a field: small, so that no call waits or works long.
func (g *generator) preferredNumber(f field) float64 {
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
	case f.named("offset skip index idx start") || f.is("from"):
		return step
	case f.named("page line column min"):
		return 1 + step
	case f.named("limit max count size length total top end"):
		return 5 + step
	}
	// Fields differ, so that a sum or a difference says something.
	return 2 + float64(g.seed.stream(f.hintKey).IntN(3)) + 3*step
}
