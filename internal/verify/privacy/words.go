package privacy

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"saydo/internal/credential"
	"saydo/internal/evidence/taint/peel"
)

// A word is a run of letters and digits, and its place in a text.
type word struct {
	// folded is in lower case and has no accents, as in a host name or a slug.
	folded, spelled string
	start, end      int
}

// longestPhrase is the most words that are looked up together. A longer quotation is a chain of such phrases.
const longestPhrase = 3

func phrase(words []word) string {
	text := words[0].folded
	for _, w := range words[1:] {
		text += " " + w.folded
	}
	return text
}

// eachWord visits the words of data in order. Folded is valid only during the visit.
func eachWord(data []byte, visit func(folded []byte, start, end int)) {
	var folded []byte
	start := 0
	for i := 0; i <= len(data); {
		width, inWord := 1, false
		switch {
		case i == len(data):
		case data[i] < utf8.RuneSelf:
			inWord = peel.IsAlphanumeric(data[i])
			if inWord {
				folded = append(folded, data[i]|0x20) // A digit has that bit already.
			}
		default:
			var r rune
			r, width = utf8.DecodeRune(data[i:])
			if width == 1 {
				r = rune(data[i]) // What is not UTF-8 is most often Latin-1.
			}
			inWord = unicode.In(r, unicode.L, unicode.N, unicode.M)
			if inWord {
				folded = appendFolded(folded, r)
			}
		}
		if !inWord {
			if len(folded) > 0 {
				visit(folded, start, i)
			}
			folded, start = folded[:0], i+width
		}
		i += width
	}
}

// stringsOf overwrites a piece of a compiled program with the texts in it, a line each. Most of
// the rest is machine code, which reads as millions of tiny words.
func stringsOf(program []byte) []byte {
	const shortest = 4
	kept, length := program[:0], 0
	for i := 0; i < len(program); i++ {
		// Text and code alternate too fast for a branch on each byte.
		isText := int(printable[program[i]])
		if i+1 < len(program) && mayBeginRune(program[i], program[i+1]) {
			if _, width := utf8.DecodeRune(program[i:]); width > 1 {
				i, length, isText = i+width-1, length+width-1, 1
			}
		}
		if length*(1-isText) >= shortest {
			kept = append(append(kept, program[i-length:i]...), '\n')
		}
		length = (length + 1) * isText
	}
	return append(kept, program[len(program)-length:]...)
}

// printable holds 1 for each printable ASCII character.
var printable = func() (table [256]uint8) {
	for c := ' '; c <= '~'; c++ {
		table[c] = 1
	}
	return table
}()

// mayBeginRune reports whether two bytes have the leading bits of a character of several bytes.
func mayBeginRune(first, second byte) bool { return (uint16(first)<<8|uint16(second))&0xc0c0 == 0xc080 }

func appendFolded(folded []byte, r rune) []byte {
	var buffer [utf8.UTFMax]byte
	letter := utf8.AppendRune(buffer[:0], unicode.ToLower(r))
	if parts := norm.NFD.Properties(letter).Decomposition(); parts != nil {
		letter = parts
	}
	if base, _ := utf8.DecodeRune(letter); !unicode.Is(unicode.Mn, base) {
		return utf8.AppendRune(folded, base)
	}
	return folded
}

// eachCamelPart visits the parts of a camel-case word, and nothing of any other.
func eachCamelPart(spelled []byte, visit func(part []byte)) {
	start := 0
	for i := 1; i < len(spelled); i++ {
		if spelled[i]-'A' < 26 && spelled[i-1]-'a' < 26 {
			visit(spelled[start:i])
			start = i
		}
	}
	if start > 0 {
		visit(spelled[start:])
	}
}

// opaque reports whether a word is unlike language, as a key or an id is.
func (w word) opaque() bool {
	const shortest = 6
	if len(w.folded) != len(w.spelled) {
		return len(w.folded) >= shortest && !credential.Wordlike(w.folded)
	}
	return len(w.folded) >= shortest && !credential.Wordlike(w.spelled)
}

// decodings returns what a token says once its encodings are undone.
func decodings(token string) (texts []string) {
	const shortest = 4
	peel.Walk([]byte(token), func(layer peel.Layer) {
		if len(layer.Via) > 0 && !layer.Binary && len(layer.Data) >= shortest {
			texts = append(texts, strings.ToValidUTF8(string(layer.Data), " "))
		}
	})
	return texts
}
