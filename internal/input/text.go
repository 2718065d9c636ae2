package input

import (
	"slices"
	"strings"
	"unicode/utf8"

	"saydo/internal/limits"
)

// text returns the first string that fits the schema, of candidates in order: those for its format,
// those for its meaning, a bare marker, one made from its pattern, and the schema's own samples.
func (g *generator) text(f field) string {
	if text, ok := g.awkwardText(f); ok {
		return text
	}
	if like := g.Hints[f.hintKey].Like; like != "" {
		return lookalike(like, f.marker())
	}
	own := g.sampleTexts(f)
	candidates := g.byFormat(f)
	if candidates == nil {
		meaningful, local := g.byMeaning(f)
		if f.preferSamples && !local {
			candidates = own
		}
		candidates = slices.Concat(candidates, meaningful)
		if len(own) > 0 {
			if marked, ok := markSample(own[0], f.marker()); ok {
				candidates = append(candidates, marked)
			}
		}
		if g.Wordy {
			candidates = append(candidates, wordy(f))
		}
		candidates = append(candidates, f.marker())
	}
	for _, candidate := range candidates {
		if f.schema.fitsText(candidate) {
			return candidate
		}
	}
	if f.schema.text("pattern") != "" {
		return fromPattern(f.random, f.schema, true)
	}
	if i := slices.IndexFunc(own, f.schema.fitsText); i >= 0 {
		return own[i]
	}
	return resize(candidates[0], f.schema)
}

// resize pads or cuts a text to the schema's length.
func resize(text string, schema Schema) string {
	short := min(schema.count("minLength", 0), limits.ArgumentText) - utf8.RuneCountInString(text)
	runes := []rune(text + strings.Repeat("x", max(0, short)))
	return string(runes[:min(len(runes), schema.count("maxLength", len(runes)))])
}
