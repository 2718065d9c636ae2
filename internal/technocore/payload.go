package technocore

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"saydo/identity"
)

// A Nonce orders one key's messages in a room, or all the changes to a room's ownership.
type Nonce uint64

// MaxNonce is the largest number of 19 digits. It fits neither an int64 nor a float64.
const MaxNonce Nonce = 9_999_999_999_999_999_999

// ParseNonce reads 1 to 19 digits.
func ParseNonce(digits string) (Nonce, error) {
	n, err := strconv.ParseUint(digits, 10, 64)
	if err != nil || len(digits) > 19 {
		return 0, errors.New("a nonce is 1 to 19 digits")
	}
	return Nonce(n), nil
}

func (n Nonce) String() string { return strconv.FormatUint(uint64(n), 10) }

// MarshalText makes a nonce a JSON string, the only form that every version of the service takes.
func (n Nonce) MarshalText() ([]byte, error) { return []byte(n.String()), nil }

// UnmarshalJSON reads a string, or the bare number that the service sends.
func (n *Nonce) UnmarshalJSON(data []byte) (err error) {
	*n, err = ParseNonce(strings.Trim(string(data), `"`))
	return err
}

// A Signature is 64 bytes in unpadded base64url.
type Signature string

// Sign returns key's signature of payload.
func Sign(key *identity.Key, payload string) Signature {
	return Signature(base64.RawURLEncoding.EncodeToString(key.Sign([]byte(payload))))
}

// Bytes decodes s.
func (s Signature) Bytes() ([]byte, error) {
	raw, err := base64.RawURLEncoding.DecodeString(string(s))
	if err != nil || len(raw) != ed25519.SignatureSize {
		return nil, errors.New("a signature is 86 characters of base64url, with no padding")
	}
	return raw, nil
}

// A Seal is the three members that a signed write adds to an unsigned one.
type Seal struct {
	DID   identity.DID `json:"did"`
	Nonce Nonce        `json:"nonce"`
	Sig   Signature    `json:"sig"`
}

// MessagePayload returns what a message's signature covers. The nonce is text because others may sign "007".
func MessagePayload(room Room, nonce, swept string) string {
	return fmt.Sprintf("%s|%s|%s", room, nonce, swept)
}

// NotePayload returns what a note's signature covers.
func NotePayload(note NoteName, nonce Nonce, swept string) string {
	return fmt.Sprintf("%s|%s|%s|%s", note.Namespace, note.Key, nonce, swept)
}

// ProofPrefix starts every proof of identity. Its spaces come before any "|", so it is no room, namespace or
// "delegate"; nor can it start JSON, the base64url input of a JWS, or the hex head of a receipt.
const ProofPrefix = "technocore-signer proof of identity v1: "

// ProofPayload returns what a proof of identity covers. A swept challenge has no line break, so the proof cannot pass
// for a signed note of a transparency log either.
func ProofPayload(swept string) string { return ProofPrefix + swept }
