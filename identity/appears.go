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
		front, back := spelling[:len(spelling)/2], spelling[len(spelling)/2:]
		if len(front) >= shortestMatch && (strings.Contains(text, front) || strings.Contains(text, back)) {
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
		// What a did:key would show if the seed were put in place of the public key.
		string(FromPublicKey(seed))[len("did:key:z6Mk"):],
		// The seed followed by the public key, as far as the seed alone decides the digits.
		base58.Encode(k.private())[:40],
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
