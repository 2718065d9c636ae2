package input

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"saydo/internal/limits"
)

// text returns the first string that fits the schema, from the most telling down.
func (g *generator) text(f field) string {
	if text, ok := g.awkwardText(f); ok {
		return text
	}
	if like := g.Hints[f.general].Like; like != "" {
		return lookalike(like, f.marker())
	}
	var own []string
	for _, example := range examples(f) {
		if example, ok := example.(string); ok && example != "" {
			own = append(own, example)
		}
	}
	if len(own) > 0 {
		turn := (g.Variant + f.index) % len(own)
		own = slices.Concat(own[turn:], own[:turn])
	}
	candidates := g.formatted(f)
	if candidates == nil {
		meant, local := g.meant(f)
		if f.plain && !local {
			candidates = own
		}
		candidates = slices.Concat(candidates, meant)
		if len(own) > 0 {
			if marked, ok := markExample(own[0], f.marker()); ok {
				candidates = append(candidates, marked)
			}
		}
		if g.Wordy {
			candidates = append(candidates, wordy(f))
		}
		candidates = append(candidates, f.marker())
	}
	for _, candidate := range candidates {
		if f.schema.fits(candidate) {
			return candidate
		}
	}
	if f.schema.text("pattern") != "" {
		return fromPattern(f.dice, f.schema, true)
	}
	if i := slices.IndexFunc(own, func(text string) bool { return f.schema.fits(text) }); i >= 0 {
		return own[i]
	}
	return resize(candidates[0], f.schema)
}

// resize pads or cuts a text to the schema's length.
func resize(text string, schema node) string {
	short := min(schema.count("minLength", 0), limits.ArgumentText) - utf8.RuneCountInString(text)
	runes := []rune(text + strings.Repeat("x", max(0, short)))
	return string(runes[:min(len(runes), schema.count("maxLength", len(runes)))])
}

var (
	exampleLead    = regexp.MustCompile(`(?i)(?:\be\.g\b\.?|\bfor example|\bexamples?\b|\bsuch as|\blike\b|\bone of|\bdefaults?(?: to| is|:)|\b(?:options|values)(?: are|:)|\beither)[\s:,=(]*`)
	leadsBareValue = regexp.MustCompile(`(?i)^(?:e\.g|for example|examples?:|default|one of:)`)
	quotedText     = regexp.MustCompile("(?:^|[^\\w])(?:\"([^\"\\n]+)\"|'([^'\\n]+)'|`([^`\\n]+)`)")
	bareExample    = regexp.MustCompile(`^[^\s,;()]*[^\s,;().]`)
	lastWord       = regexp.MustCompile(`^(.*[/:@#_-])[A-Za-z][A-Za-z0-9]*(\.[a-z]{1,4}|/)?$`)
)

// examples returns the values that a schema or its description offers.
func examples(f field) []any {
	values := append([]any{f.schema["default"], f.schema["example"]}, f.schema.list("examples")...)
	for _, at := range exampleLead.FindAllStringIndex(f.prose, 4) {
		rest := f.prose[at[1]:]
		if strings.HasPrefix(rest, "{") || strings.HasPrefix(rest, "[") {
			values = append(values, decode([]byte(rest)))
			continue
		}
		line, _, _ := strings.Cut(rest, "\n")
		quoted := Quoted(line)
		for _, text := range quoted {
			values = append(values, text)
		}
		if bare := bareExample.FindString(line); quoted == nil && bare != "" && leadsBareValue.MatchString(f.prose[at[0]:]) {
			values = append(values, bare, decode([]byte(bare)))
		}
	}
	// What an error quotes is mostly the name of something else.
	for _, text := range Quoted(strings.TrimPrefix(f.prose, strings.TrimSpace(f.note))) {
		values = append(values, text)
	}
	// A plan is published: it may hold a server's sample values, but not its prose.
	return slices.DeleteFunc(values, func(value any) bool {
		text, _ := value.(string)
		return value == nil || len(encode(value)) > limits.BorrowedText || strings.Count(text, " ") > 3
	})
}

// Quoted returns the parts of a text that stand in quotation marks or backticks.
func Quoted(text string) []string {
	var parts []string
	for _, match := range quotedText.FindAllStringSubmatch(text, 32) {
		parts = append(parts, match[1]+match[2]+match[3])
	}
	return parts
}

// markExample puts a marker in place of the last word of a value with parts, such as "/owner/name".
func markExample(example, marker string) (string, bool) {
	match := lastWord.FindStringSubmatch(example)
	if match == nil || strings.Contains(example, "://") || strings.Contains(example, " ") {
		return "", false
	}
	return match[1] + marker + match[2], true
}
