package identity

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode"

	"github.com/mr-tron/base58"
)

// shortestMatch rules out a spelling that is mostly punctuation, whose few letters any text might hold.
const shortestMatch = 12

// AppearsIn reports whether text holds the private key, or one half of it, in hex, base32, base58, base64 or decimal,
// whatever its letter case and punctuation. It catches a pasted key file, not an author who sets out to hide one.
func (k Key) AppearsIn(text string) bool {
	text = lettersAndDigits(text)
	for _, spelling := range k.spellings() {
		// Fixed halves, not a sliding window, with which someone who knew a part could guess the rest digit by digit.
		spelling = lettersAndDigits(spelling)
		middle := len(spelling) / 2
		if middle >= shortestMatch && (strings.Contains(text, spelling[:middle]) || strings.Contains(text, spelling[middle:])) {
			return true
		}
	}
	return false
}

func (k Key) spellings() []string {
	seed := k.private().Seed()
	spellings := []string{
		hex.EncodeToString(seed),
		fmt.Sprintf("% #x", seed),
		strings.TrimPrefix(fmt.Sprintf("%#v", seed), "[]byte"), // 0x1, with no leading zero
		fmt.Sprintf("%d", seed),
		base58.Encode(seed),
		string(FromPublicKey(seed))[len("did:key:z6Mk"):], // posing as a public key
		base58.Encode(k.private())[:40],                   // the digits of seed-then-public-key that the seed alone decides
		base32.StdEncoding.EncodeToString(seed[:30]),
	}
	// Inside a longer base64 text, such as PKCS #8 or an encoded key file, the key may start at any offset.
	for _, inner := range [][]byte{seed, []byte(hex.EncodeToString(seed))} {
		for offset := range 3 {
			whole := (len(inner) - offset) / 3 * 3
			spellings = append(spellings, base64.StdEncoding.EncodeToString(inner[offset:offset+whole]))
		}
	}
	return spellings
}

func lettersAndDigits(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, s)
}
