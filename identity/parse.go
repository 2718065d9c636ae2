package identity

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrDamaged is wrapped by every error about data that holds no usable private key.
var ErrDamaged = errors.New("not a usable private key")

// keyFile is the form that this package writes.
type keyFile struct {
	DID  string `json:"did"`
	Seed string `json:"seed"`
	Pub  string `json:"pub"`
}

// jwk is the part of an RFC 8037 key that matters here.
type jwk struct {
	Kty string `json:"kty"`
	Crv string `json:"crv"`
	D   string `json:"d"`
	X   string `json:"x"`
}

// Parse reads the contents of a key file that is not encrypted, such as one held in a CI secret.
// For an encrypted one it returns [ErrEncrypted].
func Parse(data []byte) (*Key, error) {
	text := decodeText(data)
	if isEncrypted(text) {
		return nil, ErrEncrypted
	}
	if len(text) == 0 {
		return nil, damaged("it is empty")
	}
	var file struct {
		keyFile
		jwk
	}
	// The decoder's own errors quote the input.
	if err := json.Unmarshal(text, &file); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line := 1 + bytes.Count(text[:syntax.Offset], []byte("\n"))
			return nil, damaged(fmt.Sprintf("its JSON breaks on line %d", line))
		}
		return nil, damaged(`it must be a JSON object whose "did", "seed" and "pub" are strings`)
	}
	if file.Kty != "" {
		return file.jwk.key()
	}
	return file.keyFile.key()
}

// pastedKey matches a key file's contents, however a shell has mangled them, and a bare seed in hex or base64.
var pastedKey = regexp.MustCompile(`(?s)\{.*\b(seed|d)\W*:|-----BEGIN |` +
	`^["'\s]*([[:xdigit:]]{64,}|[\w-]{43}|[\w+/-]{43}=)["'\s]*$`)

// IsPasted reports whether what should be the name of a key file looks like the key itself,
// which no message may repeat.
func IsPasted(name string) bool { return pastedKey.MatchString(name) }

// decodeText undoes what editors and shells add to a file: a byte-order mark, UTF-16, blank lines around it.
func decodeText(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data) // bad bytes become U+FFFD
	return bytes.TrimSpace(text)
}

func (f keyFile) key() (*Key, error) {
	if f.Seed == "" {
		return nil, damaged(`it has no "seed"`)
	}
	seed, err := hex.DecodeString(strings.TrimSpace(f.Seed))
	if err != nil || len(seed) != ed25519.SeedSize {
		return nil, damaged(`its "seed" is not 64 hex digits`)
	}
	// Any 32 bytes are a seed, so only the public half can show that one has been changed.
	key := fromSeed(seed)
	if did := strings.TrimSpace(f.DID); did != "" && DID(did) != key.did {
		return nil, damaged(`its "seed" does not belong to its "did"`)
	}
	if pub := strings.TrimSpace(f.Pub); pub != "" && !strings.EqualFold(pub, hex.EncodeToString(key.did.PublicKey())) {
		return nil, damaged(`its "seed" does not belong to its "pub"`)
	}
	return key, nil
}

func (j jwk) key() (*Key, error) {
	if j.Kty != "OKP" || j.Crv != "Ed25519" {
		return nil, damaged("it is a JSON Web Key, but not an Ed25519 one")
	}
	if j.D == "" {
		return nil, damaged(`it is the public half of a JSON Web Key, with no "d"`)
	}
	seed, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(j.D, "="))
	if err != nil || len(seed) != ed25519.SeedSize {
		return nil, damaged(`its "d" is not 32 bytes in base64url`)
	}
	key := fromSeed(seed)
	if strings.TrimRight(j.X, "=") != base64.RawURLEncoding.EncodeToString(key.did.PublicKey()) {
		return nil, damaged(`its "d" does not belong to its "x"`)
	}
	return key, nil
}

func damaged(reason string) error { return fmt.Errorf("%w: %s", ErrDamaged, reason) }
