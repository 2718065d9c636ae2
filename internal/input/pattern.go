package input

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"strings"

	"saydo/internal/limits"
)

var (
	lookaround    = regexp.MustCompile(`\(\?<?[=!](?:[^()\\]|\\.|\((?:[^()\\]|\\.)*\))*\)`)
	unicodeEscape = regexp.MustCompile(`\\u([0-9a-fA-F]{4})`)
)

// goPattern rewrites an ECMAScript pattern for Go, which has no look-around.
// The result may accept more than the pattern did.
func goPattern(pattern string) string {
	return unicodeEscape.ReplaceAllString(lookaround.ReplaceAllString(pattern, ""), `\x{$1}`)
}

// fromPattern returns a string that matches a schema's pattern and lengths, if
// it finds one, with a marker in it if that is wanted and there is room.
func fromPattern(random *rand.Rand, schema Schema, marked bool) string {
	tree, err := syntax.Parse(goPattern(schema.text("pattern")), syntax.Perl)
	if err != nil {
		return resize("name", schema)
	}
	const tries = 24
	var text string
	for try := range tries {
		w := patternWriter{
			random:  random,
			mark:    marked && try < tries/2,
			stretch: try % 4 * max(1, schema.count("minLength", 0)/2),
			wander:  try > 1,
		}
		w.write(tree)
		text = w.out.String()
		for _, candidate := range []string{text, resize(text, schema)} {
			if candidate != "" && schema.fitsText(candidate) {
				return candidate
			}
		}
	}
	return text
}

// A patternWriter writes one string of a regular language.
type patternWriter struct {
	random *rand.Rand
	out    strings.Builder
	// mark is set until a marker has been written.
	mark bool
	// stretch lengthens repeats, and wander takes other alternatives than the first.
	stretch int
	wander  bool
	steps   int
}

func (w *patternWriter) write(re *syntax.Regexp) {
	w.steps++
	if w.steps > limits.ArgumentText {
		return
	}
	switch re.Op {
	case syntax.OpLiteral:
		w.out.WriteString(string(re.Rune))
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		w.character(re)
	case syntax.OpCapture, syntax.OpConcat:
		for _, sub := range re.Sub {
			w.write(sub)
		}
	case syntax.OpAlternate:
		if w.wander {
			w.write(re.Sub[w.random.IntN(len(re.Sub))])
		} else {
			w.write(re.Sub[0])
		}
	case syntax.OpQuest:
		if w.wander && w.random.IntN(2) == 0 {
			w.write(re.Sub[0])
		}
	case syntax.OpStar:
		w.repeat(re.Sub[0], 0, -1)
	case syntax.OpPlus:
		w.repeat(re.Sub[0], 1, -1)
	case syntax.OpRepeat:
		w.repeat(re.Sub[0], re.Min, re.Max)
	}
}

func (w *patternWriter) repeat(re *syntax.Regexp, least, most int) {
	if most < 0 {
		most = limits.ArgumentText
	}
	count := least
	if re.Op == syntax.OpCharClass || re.Op == syntax.OpAnyChar || re.Op == syntax.OpAnyCharNotNL {
		count = min(max(least, 3+w.stretch), most)
		if marker := w.marker(re, least, most); marker != "" {
			w.out.WriteString(marker)
			w.mark, count = false, count-len(marker)
		}
	} else if w.stretch > 0 {
		count = min(least+w.random.IntN(w.stretch+1), most)
	}
	for range count {
		w.write(re)
	}
}

// marker returns one that a repeat of a character class has room for, or "".
func (w *patternWriter) marker(class *syntax.Regexp, least, most int) string {
	switch {
	case !w.mark:
	case holds(class, letters) && most >= wordMarker.lengths[0]:
		return wordMarker.generate(w.random)
	case holds(class, capitals) && most >= wordMarker.lengths[0]:
		return strings.ToUpper(wordMarker.generate(w.random))
	case holds(class, hexDigits) && most >= hexMarker.lengths[0]:
		return hexMarker.generate(w.random)
	case holds(class, digits) && most >= numberMarker.lengths[0] && least <= numberMarker.lengths[0]:
		return numberMarker.generate(w.random)
	}
	return ""
}

func (w *patternWriter) character(class *syntax.Regexp) {
	for _, alphabet := range []string{letters, hexDigits, capitals, digits[1:]} {
		if holds(class, alphabet) {
			w.out.WriteString(draw(w.random, alphabet, 1))
			return
		}
	}
	if len(class.Rune) > 0 {
		pair := w.random.IntN(len(class.Rune)/2) * 2
		w.out.WriteRune(class.Rune[pair] + w.random.Int32N(min(class.Rune[pair+1]-class.Rune[pair]+1, 16)))
	}
}

// holds reports whether a character class has every character of an alphabet.
func holds(class *syntax.Regexp, alphabet string) bool {
	return class.Op != syntax.OpCharClass || !strings.ContainsFunc(alphabet, func(r rune) bool {
		for i := 0; i < len(class.Rune); i += 2 {
			if class.Rune[i] <= r && r <= class.Rune[i+1] {
				return false
			}
		}
		return true
	})
}
