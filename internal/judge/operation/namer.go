package operation

import (
	"regexp"
	"strings"
	"unicode"

	"saydo/internal/limits"
)

// A namer turns what was sent during one call into text that can be published.
type namer struct {
	*inputs
	arguments lexicon
}

// origin returns where a text, or a part of it, came from.
func (n namer) origin(text string) (origin, bool) {
	for _, known := range []lexicon{n.secrets, n.arguments, n.given, n.replied} {
		if from, ok := known.find(text); ok {
			return from, true
		}
	}
	return origin{}, false
}

// fromCaller reports whether a text is, or holds, some of the caller's input.
func (n namer) fromCaller(text string) bool {
	_, isArgument := n.arguments.find(text)
	_, isMarked := n.given.find(text)
	return isArgument || isMarked
}

// name returns a name as it is, and a placeholder for anything else.
func (n namer) name(text string) string {
	if from, ok := n.origin(text); ok {
		return from.placeholder
	}
	if text != "" && !isName(text) {
		return anyID
	}
	return text
}

func (n namer) names(texts []string) []string {
	var names []string
	for _, text := range texts {
		if text != "" {
			names = append(names, n.name(text))
		}
	}
	return names
}

// template replaces the values among the segments of a path or a key. Values of
// one origin in a row become one placeholder, since their number can vary.
func (n namer) template(text string) string {
	var out strings.Builder
	var previous, separator string
	for out.Len() <= limits.OperationTargetBytes {
		end := strings.IndexFunc(text, isSeparator)
		if end < 0 {
			end = len(text)
		}
		name := n.name(text[:end])
		if name != previous || !isPlaceholder(name) {
			out.WriteString(separator + name)
		}
		if end == len(text) {
			break
		}
		previous, separator, text = name, text[end:end+1], text[end+1:]
	}
	return out.String()
}

var mintedID = regexp.MustCompile(`[0-9a-fA-F]{8}-[0-9a-fA-F-]{27}|[0-9a-fA-F]{16,}|\d{10,}|\b[0-9A-Za-z_-]{20,}\b`)

// isMinted reports whether a path or a key holds a long id that nobody gave the
// server. It has probably just made it up, so that nothing is there to replace.
func (n namer) isMinted(text string) bool {
	for _, segment := range strings.FieldsFunc(text, isSeparator) {
		for _, id := range mintedID.FindAllString(segment, -1) {
			if _, given := n.origin(id); !given && !isName(id) {
				return true
			}
		}
	}
	return false
}

func isSeparator(r rune) bool { return r == '/' || r == ':' }

func isPlaceholder(segment string) bool { return strings.HasPrefix(segment, "{") }

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

var (
	nameText = regexp.MustCompile(`^[$@]?[A-Za-z0-9_.*\[\]-]+$`)
	// Digits belong in a name as a version, as in v1beta2, or as in oauth2, k8s and 2fa.
	wordText = regexp.MustCompile(`^(?:[A-Za-z]+\d{0,3}|v\d{1,2}[a-z]+\d{0,2}|[a-z]?\d{1,2}[a-z]{1,2})$`)
	hexText  = regexp.MustCompile(`^(?i:[a-f]{8,}|[a-f]{3,}\d+|[a-f]+\d{3,}|[a-f]\d\d[a-f])$`)
	// No word has so many consonants in a row.
	unspeakable = regexp.MustCompile(`[b-df-hj-np-tv-xz]{7}`)
	version     = regexp.MustCompile(`^v\d{1,2}(?:\.\d{1,2})+$`)
)

// isName reports whether a text looks chosen by a programmer, and not like an id, a number, an address or prose.
func isName(text string) bool {
	if len(text) > limits.OperationNameBytes || !nameText.MatchString(text) {
		return false
	}
	if version.MatchString(text) {
		return true
	}
	for _, part := range strings.FieldsFunc(text, isPunctuation) {
		if !wordText.MatchString(part) || hexText.MatchString(part) || unspeakable.MatchString(part) {
			return false
		}
		// Random text changes case far more often than camel case does.
		if count := len(words(part)); count > 2 && len(part) < 3*count {
			return false
		}
	}
	return true
}

func isPunctuation(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

var wordPattern = regexp.MustCompile(`[A-Z]?[a-z]+\d*|[A-Z]+\d*|\d+`)

// words splits a name in camel, snake or kebab case, and returns its words in lower case.
func words(name string) []string {
	found := wordPattern.FindAllString(name, -1)
	for i, word := range found {
		found[i] = strings.ToLower(word)
	}
	return found
}

// joinedWords returns a name in one spelling, whatever its case and separators.
func joinedWords(name string) string { return strings.Join(words(name), "") }

// A set is a fixed list of words.
type set map[string]bool

func setOf(list string) set {
	s := set{}
	for word := range strings.FieldsSeq(list) {
		s[word] = true
	}
	return s
}

func (s set) hasAny(words []string) bool {
	for _, word := range words {
		if s[word] {
			return true
		}
	}
	return false
}

func (s set) hasAll(words []string) bool {
	for _, word := range words {
		if !s[word] {
			return false
		}
	}
	return true
}
