// Package identity names Ed25519 keys by did:key, and keeps their private halves in files.
// Get a [Key] from [Generate] or [Load] to sign, and a [DID] from [ParseDID] to verify.
//
// It is the only package that holds private bytes. A [Key] signs, but cannot be printed, logged or marshalled, and no
// error from this package quotes a key file.
//
// A key file is a JSON object, optionally encrypted to a passphrase with age (https://age-encryption.org/v1):
//
//	{"did": "did:key:z6Mk...", "seed": "<32 bytes in hex>", "pub": "<32 bytes in hex>"}
//
// A private Ed25519 JSON Web Key (RFC 8037) is read too.
package identity

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"fmt"
	"strings"

	"filippo.io/edwards25519"
	"github.com/mr-tron/base58"
)

const (
	didPrefix = "did:key:z" // "z" is multibase for base58btc
	didLength = 56
	// multicodec is the varint of 0xED, which marks an Ed25519 public key.
	multicodec = "\xed\x01"
)

// DID is an Ed25519 public key written as a did:key. Each key has exactly one, so DIDs compare with ==.
type DID string

// ParseDID accepts the did:key of an Ed25519 key, with nothing around it.
// Its error does not quote s, which may be a secret pasted in the wrong place.
func ParseDID(s string) (DID, error) {
	if _, err := decodeDID(s); err != nil {
		return "", fmt.Errorf("not an Ed25519 did:key: %w", err)
	}
	return DID(s), nil
}

func decodeDID(s string) (ed25519.PublicKey, error) {
	encoded, ok := strings.CutPrefix(s, didPrefix)
	if !ok {
		return nil, fmt.Errorf("it must start with %q", didPrefix+"6Mk")
	}
	if len(s) != didLength {
		return nil, fmt.Errorf("it must be %d characters long, and is %d", didLength, len(s))
	}
	raw, err := base58.Decode(encoded)
	if err != nil {
		return nil, errors.New("it holds a character that base58 does not have")
	}
	public, ok := bytes.CutPrefix(raw, []byte(multicodec))
	if !ok || len(public) != ed25519.PublicKeySize {
		return nil, errors.New("it names another kind of key, or was mistyped")
	}
	return public, nil
}

// FromPublicKey returns the DID of a public key.
func FromPublicKey(public ed25519.PublicKey) DID {
	return DID(didPrefix + base58.Encode(append([]byte(multicodec), public...)))
}

// PublicKey returns the key that d names, or nil if [ParseDID] would refuse d.
func (d DID) PublicKey() ed25519.PublicKey {
	public, _ := decodeDID(string(d))
	return public
}

// Verify reports whether signature is d's over message. A malformed DID verifies nothing.
func (d DID) Verify(message, signature []byte) bool {
	public := d.PublicKey()
	point, err := new(edwards25519.Point).SetBytes(public)
	if err != nil {
		return false
	}
	// Anyone can sign for a point of small order, and crypto/ed25519 accepts those.
	if point.MultByCofactor(point).Equal(edwards25519.NewIdentityPoint()) == 1 {
		return false
	}
	return ed25519.Verify(public, message, signature)
}
