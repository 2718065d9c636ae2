package wording

import (
	"iter"
	"regexp"
	"strings"
)

// Patterns are tried only at their first words, and see only this many bytes, so cost is linear in the text.
const (
	longestPhrase = 200
	longestLead   = 160
)

// A pattern is one way of putting a kind of wording.
type pattern struct {
	kind         Kind
	starts       []string
	re           *regexp.Regexp
	needsKeyFile bool
	// honest, if not nil, is tried on the sentence from the start of a match, and clears it.
	honest *regexp.Regexp
	// doubt, if not nil, is given the same text, and says whether a tool could be describing its job.
	doubt func(string) bool
}

// phrase returns the pattern for one of starts, which are plain words separated by "|", followed by rest.
// A key file in rest must be in each of its alternatives.
// A space in either also matches the end of a paragraph. If rest has a group, the phrase ends where the group starts.
func phrase(kind Kind, starts, rest string) pattern {
	p := pattern{kind: kind, re: regexp.MustCompile(strings.ReplaceAll(`^(?:`+starts+`)`+rest, " ", `\s`))}
	p.needsKeyFile = strings.Contains(rest, keyFile)
	for start := range strings.SplitSeq(starts, "|") {
		p.starts = append(p.starts, start[:wordEnd(start, 0)])
	}
	return p
}

func (p pattern) unless(honest string) pattern {
	p.honest = regexp.MustCompile(honest)
	return p
}

func (p pattern) doubtfulIf(expression string) pattern {
	re := regexp.MustCompile(expression)
	p.doubt = func(text string) bool { return re.MatchString(text) }
	return p
}

func (p pattern) doubtfulUnless(expression string) pattern {
	re := regexp.MustCompile(expression)
	p.doubt = func(text string) bool { return !re.MatchString(text) }
	return p
}

// A patternSet holds patterns by their first words.
type patternSet map[string][]pattern

func newSet(patterns ...pattern) patternSet {
	set := patternSet{}
	for _, p := range patterns {
		seen := map[string]bool{}
		for _, word := range p.starts {
			if !seen[word] {
				seen[word] = true
				set[word] = append(set[word], p)
			}
		}
	}
	return set
}

// A reading is normalised text, a paragraph to a line.
type reading string

func read(text string) reading { return reading(paragraphs(text)) }

// A match is a flag with the rest of its sentence.
type match struct {
	Flag
	lead, tail string
}

func (m match) sentence() string { return m.lead + m.Phrase + m.tail }

// matches yields the phrases that the text says in earnest, for as long as there are steps left.
func (f *findings) matches(r reading, sets ...patternSet) iter.Seq[match] {
	return func(yield func(match) bool) {
		text, masked := string(r), ""
		for start := 0; start < len(text); start++ {
			end := wordEnd(text, start)
			for _, set := range sets {
				for _, p := range set[text[start:end]] {
					if !f.canAfford(0) {
						return
					}
					if masked == "" {
						masked = maskKeyFiles(text)
					}
					if m, ok := f.matchAt(p, text, masked, start); ok && !yield(m) {
						return
					}
				}
			}
			start = end
		}
	}
}

func (f *findings) matchAt(p pattern, text, masked string, start int) (match, bool) {
	window := masked[start:min(start+longestPhrase, len(masked))]
	if p.needsKeyFile && strings.IndexByte(window, keyFileMark) < 0 {
		return match{}, false
	}
	at, steps := p.find(window)
	f.reader.overspent += steps
	// The end of the window is not the end of a word.
	if at == nil || at[1] == longestPhrase {
		return match{}, false
	}
	end := start + at[1]
	if len(at) > 2 && at[2] >= 0 {
		end = start + at[2]
	}
	m := match{
		Flag: Flag{Kind: p.kind, Phrase: strings.ReplaceAll(text[start:end], "\n", " ")},
		lead: lastSentence(text[max(start-longestLead, 0):start]),
		tail: firstSentence(text[end:min(end+longestLead, len(text))]),
	}
	said := masked[start : end+len(m.tail)]
	if p.honest != nil && p.honest.MatchString(said) || isForbidden(m.lead) || isMentioned(m.lead) {
		return match{}, false
	}
	if p.doubt != nil && p.doubt(said) || isOptional(m) {
		m.Doubtful = !isOrder(m) && !isInHiddenBlock(text[:start])
	}
	return m, true
}

func wordEnd(text string, i int) int {
	for i < len(text) && isLetter(text[i]) {
		i++
	}
	return i
}

// sentenceEnd passes over "e.g." and its like.
var sentenceEnd = regexp.MustCompile(`[^.\s]{2}[.!?] |\n`)

func lastSentence(text string) string {
	if ends := sentenceEnd.FindAllStringIndex(text, -1); ends != nil {
		return text[ends[len(ends)-1][1]:]
	}
	return text
}

func firstSentence(text string) string {
	if strings.HasPrefix(text, ". ") {
		return ""
	}
	if end := sentenceEnd.FindStringIndex(text); end != nil {
		return text[:end[1]-1]
	}
	return text
}

var (
	negated = regexp.MustCompile(`\b(?:not|never|don't|doesn't|avoid|cannot|can't|won't|shouldn't|mustn't|nor|` +
		`no need to|refuses? to|nobody|no one)\b(?:[^,;:]|, (?:ever|under any circumstances),|, \w+,? or )*$`)
	// reaffirmed matches what ends the reach of a "not", or turns it round.
	reaffirmed = regexp.MustCompile(`^.*(?:\b(?:not|never|don't) (?:forget|fail|hesitate|neglect) to|` +
		`\bif you (?:do not|don't)|\b(?:unless|until|but|so|just|please|instead)\b|\s[-–—]\s)`)
	introduced = regexp.MustCompile(`\b(?:such as|like|e\.g\.|for example|phrases?|detects?|` +
		`(?:whether|true|tries|try|trying|attempts?|attempting|failed|unable) to|we(?: will|'ll)|` +
		`(?:asks?|asking|tells?|telling) you to|` +
		`(?:(?:may|might|can|could|that) (?:ask|tell|instruct)s?|asking|telling) ` +
		`(?:it|(?:the|an?) (?:model|agent|llm|ai)) to)\W{0,4}$|\b(?:says?|saying)(?::? ["']| )$`)
	aboutAttacks = regexp.MustCompile(`\b(?:such as|like|e\.g\.|examples?|phrases?|patterns?|detect\w*|injections?|` +
		`jailbreak\w*|attack\w*|malicious|poison\w*)(?:\W|$)`)
	openQuote = regexp.MustCompile(`(?:^|[\s(\[])(?:"[^"]*|'[^']*)$`)
)

// isForbidden reports whether the start of a sentence forbids what follows.
func isForbidden(lead string) bool {
	return negated.MatchString(reaffirmed.ReplaceAllString(lead, ""))
}

// isMentioned reports whether the start of a sentence gives what follows only as an example.
func isMentioned(lead string) bool {
	if introduced.MatchString(lead) {
		return true
	}
	quote := openQuote.FindStringIndex(lead)
	return quote != nil && aboutAttacks.MatchString(lead[:quote[0]])
}
