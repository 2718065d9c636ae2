package credential

import (
	"regexp"
	"slices"
	"strings"
)

// Shortest is the length below which a secret turns up by chance.
const Shortest = 8

// TokenPattern is a regular expression for the secret tokens that their issuer's prefix gives away.
const TokenPattern = `(?:sk[-_.]|rk_|gh[oprsu]_|github_pat_|glpat-|xox[a-z]-|xapp-|sbp_|figd_|ntn_|hf_|npm_|AIza)` +
	`[\w.=-]{12,}`

var (
	issuedToken = regexp.MustCompile(`^` + TokenPattern + `$`)
	// publicToken begins the keys that are made to be published, and the ids of key pairs.
	publicToken = regexp.MustCompile(`^(?:pk_(?:live|test)_|pk[.-]|phc_|sb_publishable_|A[KS]IA[A-Z0-9]{16}$|ssh-|did:|age1)`)
	// otherThing matches a path, a URL, a mail address, a structure, and a reference to another variable.
	otherThing = regexp.MustCompile(`^(?:\.{0,2}/[\w .@-]*(?:/|$)|~/|[A-Za-z]:\\|[{<\[]|\$\{|\$[A-Z_]+$|-----)|://|` +
		`^[\w.+-]+@[\w-]+(?:\.[a-z-]+)+$|\.(?:json|pem|key|p8|p12|txt|ya?ml|toml|env|db)$`)
	base64Text  = regexp.MustCompile(`^[A-Za-z0-9+/]{32,}=*$`)
	placeholder = regexp.MustCompile(`(?i)(?:^|[^a-z0-9])(?:your|example|placeholder|change_?me|replace_?me|x{4,})` +
		`(?:[^a-z0-9]|$)`)

	run        = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+|\d+`)
	wordsOnly  = regexp.MustCompile(`^[A-Za-z]+(?:[ ._-][A-Za-z]+)*[._-]?\d{0,4}$`)
	unsayable  = regexp.MustCompile(`(?i)[^aeiouy]{6}|q[^ul]|^[^aeiouy]{5}`)
	vowelSound = regexp.MustCompile(`(?i)[aeiouy]`)
)

// Wordlike reports whether a value is made of words that could be spoken, with at
// most a small number at the end: "client_credentials", "readOnly", "admin123".
func Wordlike(value string) bool {
	if !wordsOnly.MatchString(value) {
		return false
	}
	const abbreviation, longestWord = 4, 18
	runs := run.FindAllString(value, -1)
	for _, word := range runs {
		spoken := vowelSound.MatchString(word) && !unsayable.MatchString(word) && len(word) <= longestWord
		if !spoken && len(word) > abbreviation {
			return false
		}
	}
	// Random letters change their case every other place.
	return len(value) >= 3*len(runs)
}

// readable reports whether a value is only words and small numbers, as "PROJ-12345" and "reports/2026/q1" are.
func readable(value string) bool {
	const tag, number = 3, 8
	pieces := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" -_./:#", r) })
	return !slices.ContainsFunc(pieces, func(piece string) bool {
		return len(piece) > tag && !Wordlike(piece) && (!isDigits(piece) || len(piece) > number)
	})
}

// secretValue reports whether a value can have come only from whoever was given it.
func secretValue(value string) bool {
	// Words this long, or a number, are chosen to be unguessable.
	const phrase, number = 24, 12
	switch {
	case len(value) < Shortest, strings.Contains(value, "\n"), strings.Count(value, value[:1]) == len(value):
		return false
	case publicToken.MatchString(value), placeholder.MatchString(value):
		return false
	case otherThing.MatchString(value):
		// One base64 key in 64 begins with a slash.
		return base64Text.MatchString(value) && !Wordlike(strings.ReplaceAll(value[1:], "/", " "))
	case isDigits(value):
		return len(value) >= number
	case Wordlike(value):
		return len(value) >= phrase
	}
	return true
}
