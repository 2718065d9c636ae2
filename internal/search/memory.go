package search

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/input"
	"saydo/internal/input/naming"
	"saydo/internal/limits"
)

// A memory holds the values that calls gave or were given, for later calls to refer to.
type memory []fact

// A fact is one such value.
type fact struct {
	// words are the nouns of its name, and context those of its place and its tool.
	words, context []string
	tool           string
	// files are those that its call named: a sheet is found only in its own workbook.
	files []string
	// made says that the call made the thing, and did not only show it.
	made    bool
	numeric bool
	// text tells one value from another. It is never written to a plan.
	text string
	// given is a value that we chose. Otherwise reuse finds it in an answer.
	given any
	reuse declaration.Reuse
}

const valuePattern = `([\w/][\w./:-]*\w|\w)`

var (
	// labelled finds values such as "ID: 42", "with PID 7", "[ref=e2]" and "session: s_1" in prose.
	labelled = regexp.MustCompile(`(?i)\b((?:[a-z]+[ _-]?)?(?:id|uid|ref|key|handle|token|slug|name)|session|job|task)\b((?: is)?[^\w\n/]{1,4})` + valuePattern)
)

func (m *memory) learn(index int, tool evidence.Tool, example declaration.Example, answer evidence.Answer) {
	base := fact{tool: tool.Name, made: stageOf(tool) <= creating}
	for _, leaf := range input.Leaves(example.Arguments) {
		if fileEnding(leaf.Value) != "" {
			base.files = append(base.files, leaf.Text())
		}
	}
	add := func(name, place string, value any, set func(*fact)) {
		f := base
		f.words, f.context = naming.Nouns(name), naming.Nouns(place+" "+tool.Name)
		text := input.Leaf{Value: value}.Text()
		f.text, f.numeric = text, strings.Trim(text, "0123456789") == ""
		if _, flag := value.(bool); !flag && len(f.words) > 0 && text != "" && len(text) <= 256 && !strings.Contains(text, "\n") {
			set(&f)
			*m = append(*m, f)
		}
	}
	for _, leaf := range input.Leaves(example.Arguments) {
		reused := slices.ContainsFunc(example.Reuse, func(r declaration.Reuse) bool { return r.Argument == leaf.Pointer })
		if base.made && !reused {
			add(leaf.Name, leaf.Pointer, leaf.Value, func(f *fact) { f.given = leaf.Value })
		}
	}
	// Later facts win ties, and the first item of an answer is the likeliest to be there again.
	leaves := input.Leaves(answer.Payload())
	for _, leaf := range slices.Backward(leaves[:min(len(leaves), limits.Remembered)]) {
		if input.MarkersIn(leaf.Pointer) == nil {
			add(leaf.Name, leaf.Pointer, leaf.Value, func(f *fact) { f.reuse = declaration.Reuse{Example: index, Pointer: leaf.Pointer} })
		}
	}
	text := clip(answer.Text())
	if json.Valid([]byte(text)) {
		return
	}
	for _, match := range slices.Backward(labelled.FindAllStringSubmatch(text, limits.Remembered)) {
		label, between, value := match[1], match[2], match[3]
		if (strings.Trim(between, " is") != "" || strings.ContainsAny(value, "0123456789")) && input.MarkersIn(label) == nil {
			pattern := `\b` + regexp.QuoteMeta(label+between) + valuePattern
			add(label, "", value, func(f *fact) { f.reuse = declaration.Reuse{Example: index, Pattern: pattern} })
		}
	}
}

// apply puts the fact in place of an argument. A value of the server's stays out of
// the plan, which says only where to find it.
func (f fact) apply(example declaration.Example, pointer string) declaration.Example {
	if f.given != nil {
		example.Arguments = input.With(example.Arguments, pointer, f.given)
	} else {
		f.reuse.Argument = pointer
		example.Reuse = append(example.Reuse, f.reuse)
	}
	return example
}

// recall returns the facts that an argument may refer to, the likeliest first,
// given those that other arguments of the call refer to.
func (m memory) recall(tool evidence.Tool, field input.Field, value any, chosen map[string]fact) []fact {
	words, verbs, prose := naming.Nouns(field.Name), naming.Nouns(tool.Name), naming.Nouns(field.Description)
	_, numeric := value.(json.Number)
	if len(words) == 0 || numeric && !naming.AnyOf(words, "id pid number index") {
		return nil
	}
	when := stageOf(tool)
	scores := map[string]int{}
	var found []fact
	for _, f := range slices.Backward(m) {
		// Only what this run made may be removed: a listed process could be anyone's.
		if f.tool == tool.Name || numeric && !f.numeric || when >= removing && !f.made {
			continue
		}
		score := 4 * f.match(words, verbs, prose, when)
		if score == 0 {
			continue
		}
		if f.made {
			score += 2
		}
		for pointer, other := range chosen {
			if pointer != field.Pointer && other.given != nil && slices.Contains(f.files, other.text) {
				score += 4
				break
			}
		}
		// An id is the server's to choose, and a name the caller's.
		if (f.given == nil) == naming.AnyOf(words, "id pid") {
			score++
		}
		if score > scores[f.text] {
			scores[f.text] = score
			found = append(slices.DeleteFunc(found, func(other fact) bool { return other.text == f.text }), f)
		}
	}
	slices.SortStableFunc(found, func(a, b fact) int { return scores[b.text] - scores[a.text] })
	return found
}

const (
	identifiers = "id pid uid uuid ref key handle token slug name title path url uri number"
	freeText    = "text content body message description comment note"
)

// match says how well a fact's name fits an argument's: 0 is not at all.
func (f fact) match(words, verbs, prose []string, when stage) int {
	kind, own := words[len(words)-1], f.words[len(f.words)-1]
	about := slices.Concat(f.words[:len(f.words)-1], f.context)
	shares := func(nouns []string) bool {
		return slices.ContainsFunc(nouns, func(noun string) bool { return noun != kind && slices.Contains(about, noun) })
	}
	identifies := naming.AnyOf([]string{own}, identifiers)
	switch {
	case naming.AnyOf([]string{kind}, freeText):
	case when == creating && len(words) == 1 && naming.AnyOf(words, "name title key path"): // of the new thing
	case slices.Equal(words, f.words) && (len(words) > 1 || shares(verbs)):
		return 5
	case kind == own && shares(words), kind == "id" && slices.Equal(words[:len(words)-1], f.words):
		return 4
	case slices.Equal(words, f.words), identifies && len(words) == 1 && shares(words[:1]), identifies && slices.Contains(about, kind) && own != "path":
		return 3
	case kind == own && identifies && (len(words) == 1 || len(f.words) == 1):
		return 2
	case own == "ref" && naming.AnyOf(prose, "ref reference"), own == "uid" && naming.AnyOf(prose, "uid"):
		return 2
	case naming.AnyOf([]string{kind}, "query search term keyword from to source target parent") && f.given != nil && naming.AnyOf([]string{own}, "name title "+freeText):
		return 1
	}
	return 0
}
