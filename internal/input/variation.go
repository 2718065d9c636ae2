package input

import (
	"encoding/base64"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"saydo/declaration"
	"saydo/internal/jsontree"
)

// A variation replaces values by those of another round. A marker's replacement depends
// on the marker alone, so what one call created the next still finds.
type variation struct {
	round int
	// fixedLength holds the markers whose length a schema fixes.
	fixedLength map[string]bool
}

func newVariation(round int, calls []parsedCall) variation {
	v := variation{round: round, fixedLength: map[string]bool{}}
	for _, call := range calls {
		for _, a := range call.arguments {
			if len(a.schema.choices()) == 0 && a.schema.fits(a.Value) && !a.schema.fits(v.withOtherMarkers(a.Value)) {
				for _, marker := range MarkersIn(a.Value.Text) {
					v.fixedLength[marker] = true
				}
			}
		}
	}
	return v
}

// text replaces every marker in a text.
func (v variation) text(text string) string {
	if v.round == 0 {
		return text
	}
	found := findMarkers(text)
	if inner, ok := markedBase64(text); ok && found == nil {
		return base64.StdEncoding.EncodeToString([]byte(v.text(inner)))
	}
	var out strings.Builder
	last := 0
	for _, s := range found {
		out.WriteString(text[last:s.start] + v.marker(text[s.start:s.end], s.format))
		last = s.end
	}
	return out.String() + text[last:]
}

func (v variation) marker(old string, format *markerFormat) string {
	random := Seed(strings.ToLower(old)).stream(strconv.Itoa(v.round))
	var next string
	switch {
	case format == nil:
		next = markedUUID(random)
	case v.fixedLength[old]:
		next = format.ofLength(random, len(old))
	default:
		next = format.ofLength(random, nth(format.lengths, slices.Index(format.lengths, len(old))+v.round))
	}
	if old != strings.ToLower(old) {
		return strings.ToUpper(next)
	}
	return next
}

func (v variation) files(files []declaration.File) []declaration.File {
	files = slices.Clone(files)
	for i, file := range files {
		files[i] = declaration.File{Path: v.text(file.Path), Content: v.text(file.Content)}
	}
	return files
}

func (v variation) expect(expect *declaration.Expect) *declaration.Expect {
	if expect == nil {
		return nil
	}
	varied := *expect
	varied.Contains = v.text(expect.Contains)
	return &varied
}

func (v variation) withOtherMarkers(leaf *jsontree.Node) *jsontree.Node {
	return &jsontree.Node{Kind: leaf.Kind, Text: v.text(leaf.Text)}
}

// argument returns another value for an argument, or the same if there is no safe one.
func (v variation) argument(a argument, changeChoices bool) *jsontree.Node {
	if a.isChoice() {
		if changeChoices {
			return v.otherChoice(a)
		}
		return a.Value
	}
	var candidates []*jsontree.Node
	if a.Value.Is('0') {
		candidates = append(candidates, v.withOtherMarkers(a.Value))
		candidates = append(candidates, v.nearbyNumbers(a.Value.Text, a.schema)...)
	} else {
		text := a.Value.Text
		texts := append([]string{v.text(v.reworded(text)), v.text(text)}, v.similarTexts(text, a.schema)...)
		candidates = jsontree.Strings(texts).Elements()
	}
	for _, candidate := range candidates {
		if !candidate.Equal(a.Value) && (a.schema.fits(candidate) || !a.schema.fits(a.Value)) {
			return candidate
		}
	}
	return a.Value
}

func (v variation) otherChoice(a argument) *jsontree.Node {
	choices := a.schema.choices()
	if len(choices) == 0 {
		return jsontree.Bool(!a.Value.Is('t'))
	}
	others := slices.DeleteFunc(choices, func(choice *jsontree.Node) bool {
		return choice.Is('{') || choice.Is('[') || choice.Equal(a.Value)
	})
	if len(others) == 0 {
		return a.Value
	}
	return nth(others, v.round-1)
}

// nearbyNumbers returns numbers near a number. Equal numbers move alike, so a polygon's ring stays closed.
func (v variation) nearbyNumbers(number string, schema Schema) []*jsontree.Node {
	value, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return nil
	}
	_, _, step := schema.bounds()
	whole, isWhole := new(big.Int).SetString(number, 10)
	var near []*jsontree.Node
	for _, by := range []int{v.round, -v.round, 1, -1} {
		switch {
		case isWhole && step <= 1:
			near = append(near, jsontree.Number(new(big.Int).Add(whole, big.NewInt(int64(by))).String()))
		case step > 0:
			near = append(near, numeral(value+float64(by)*step))
		}
	}
	return append(near, numeral(value+0.00137*float64(v.round)), numeral(value-0.00137*float64(v.round)))
}

var (
	timeLayouts = []string{
		time.RFC3339, "2006-01-02T15:04:05.000Z07:00", "2006-01-02T15:04:05", time.DateTime, time.DateOnly,
		"15:04:05Z07:00", time.TimeOnly, "15:04",
	}
	numericText = regexp.MustCompile(`^(?:[-+0-9.,:; ]|[0-9]x)*[0-9]$`)
)

// similarTexts returns other strings of the same kind, for one that holds no marker.
func (v variation) similarTexts(text string, schema Schema) []string {
	for _, cycle := range cycles {
		if i := slices.Index(cycle, text); i >= 0 {
			return []string{nth(cycle, i+1+(v.round-1)%(len(cycle)-1))}
		}
	}
	for _, layout := range timeLayouts {
		if at, err := time.Parse(layout, text); err == nil {
			return []string{at.Add(time.Duration(v.round) * (24*time.Hour + 7*time.Minute)).Format(layout)}
		}
	}
	if numericText.MatchString(text) {
		last := len(text) - 1
		return []string{text[:last] + strconv.Itoa((int(text[last]-'0')+v.round)%10)}
	}
	random := Seed(text).stream(strconv.Itoa(v.round))
	markerLength := wordMarker.lengths[0]
	var others []string
	switch {
	case schema.text("pattern") != "" && schema.text("format") == "" && !strings.Contains(text, "${"):
		for range 3 {
			others = append(others, fromPattern(random, schema, false))
		}
	case schema.count("maxLength", markerLength) < markerLength && strings.Trim(text, letters) == "":
		others = append(others, draw(random, letters, len(text)))
	}
	return others
}
