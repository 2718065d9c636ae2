// Package shape says what a piece of text looks like: a number, a UUID, base64, or random letters.
// Each function stands alone. The scanner uses them to choose how to look for a value, and the
// flow analysis to tell data from words.
package shape

import (
	"regexp"
	"strings"
	"unicode"

	"saydo/internal/evidence/taint/peel"
)

const digits = "0123456789"

// IsDigits reports whether text is one or more decimal digits.
func IsDigits(text string) bool { return text != "" && strings.Trim(text, digits) == "" }

// HasDigit reports whether text holds a decimal digit.
func HasDigit(text string) bool { return strings.ContainsAny(text, digits) }

// IsHex reports whether text holds nothing but hexadecimal digits, in either case. Empty text does.
func IsHex(text string) bool { return strings.Trim(text, digits+"abcdefABCDEF") == "" }

const uuidLength = 36

var uuidPattern = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// IsUUID reports whether text is written as a UUID, whatever its version.
func IsUUID(text string) bool {
	return len(text) == uuidLength && text[8] == '-' && uuidPattern.MatchString(text)
}

// LeadingUUID returns the UUID that text begins with, or "".
func LeadingUUID(text string) string {
	if start := text[:min(len(text), uuidLength)]; IsUUID(start) {
		return start
	}
	return ""
}

// IsBase64 reports whether text is in the alphabet of base64, with the mix of capitals that random
// bytes give. Its slashes and dashes are then digits, and do not divide it into words.
func IsBase64(text string) bool {
	capitals := 0
	for _, c := range []byte(text) {
		if !peel.IsAlphanumeric(c) && strings.IndexByte("+/-_=", c) < 0 {
			return false
		}
		if c != Lower(c) {
			capitals++
		}
	}
	return capitals*5 > len(text) && capitals*5 < 4*len(text)
}

// LooksRandom tells random lower-case letters and digits from words, and from words with
// a number on the end. About one random word in ten could pass for English.
func LooksRandom(letters string) bool {
	// In a shorter word, few vowels or one rare letter show nothing.
	const longWord = 10
	letters = strings.TrimRight(letters, digits)
	rare, vowels, consonants, longestCluster := 0, 0, 0, 0
	for _, c := range letters {
		if strings.ContainsRune("aeiouy", c) {
			vowels++
			consonants = 0
		} else {
			consonants++
		}
		longestCluster = max(longestCluster, consonants)
		if strings.ContainsRune("jqxz", c) {
			rare++
		}
	}
	if HasDigit(letters) || rare >= 2 || longestCluster >= 5 {
		return true
	}
	return len(letters) >= longWord && (vowels*4 <= len(letters) || rare > 0 && longestCluster >= 3)
}

// Lower returns an ASCII capital in lower case, and any other byte as it is.
func Lower(c byte) byte {
	if c-'A' < 26 {
		return c | 0x20
	}
	return c
}

// Alphanumerics returns the ASCII letters and digits of text, in lower case.
func Alphanumerics(text string) string { return string(AppendAlphanumerics(nil, []byte(text))) }

// AppendAlphanumerics appends the ASCII letters and digits of data, in lower case.
func AppendAlphanumerics(out, data []byte) []byte {
	for _, c := range data {
		if peel.IsAlphanumeric(c) {
			out = append(out, Lower(c))
		}
	}
	return out
}

// IsWordBreak reports whether a character is neither a letter nor a digit, in any script.
func IsWordBreak(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
