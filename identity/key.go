package identity

import (
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"fmt"
)

var errNotMarshalled = errors.New("identity: a private key cannot be marshalled")

// Key is a private Ed25519 key. It comes from [Generate], [Load] or [Parse]; the zero value cannot sign.
type Key struct {
	did DID
	// Printers skip a type's methods when it sits in an unexported field, and walk it by reflection instead.
	// Reflection follows pointers, but cannot see what a function has captured.
	private func() ed25519.PrivateKey
}

// Generate returns a new random key.
func Generate() *Key {
	seed := make([]byte, ed25519.SeedSize)
	_, _ = rand.Read(seed) // documented never to fail
	return fromSeed(seed)
}

func fromSeed(seed []byte) *Key {
	private := ed25519.NewKeyFromSeed(seed)
	return &Key{
		did:     FromPublicKey(private.Public().(ed25519.PublicKey)),
		private: func() ed25519.PrivateKey { return private },
	}
}

// DID returns the key's public name.
func (k Key) DID() DID { return k.did }

// Sign returns the 64-byte Ed25519 signature of message.
func (k Key) Sign(message []byte) []byte { return ed25519.Sign(k.private(), message) }

// Format prints the key's public name, whatever the verb.
func (k Key) Format(f fmt.State, _ rune) { _, _ = fmt.Fprintf(f, "[private key of %s]", k.did) }

// MarshalText always fails, which stops the JSON, XML, YAML and TOML encoders.
func (Key) MarshalText() ([]byte, error) { return nil, errNotMarshalled }

// MarshalBinary always fails, which stops encoding/gob.
func (Key) MarshalBinary() ([]byte, error) { return nil, errNotMarshalled }
