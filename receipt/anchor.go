package receipt

import (
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"

	"saydo/identity"
)

// An anchor repeats what identifies a chain, and carries the signature of its head.
type anchor struct {
	ReceiptVersion    Format        `json:"receiptVersion"`
	Genesis           string        `json:"genesis"`
	Subject           anchorSubject `json:"subject"`
	DeclarationSerial string        `json:"declarationSerial"`
	Conformant        *bool         `json:"conformant"`
	Rows              int           `json:"rows"`
	Head              string        `json:"head"`
	Prior             *string       `json:"priorReceipt"`
	Signature         *signature    `json:"signature"`
}

type anchorSubject struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	PURL    string `json:"purl"`
}

type signature struct {
	Role      string `json:"role"`
	Type      string `json:"type"`
	Algorithm string `json:"algorithm"`
	KeyID     string `json:"keyId"`
	PublicKey string `json:"publicKey"`
	Covers    string `json:"covers"`
	SignedAt  string `json:"signedAt"`
	Signer    any    `json:"signer"` // 0.1.0 copied it from a key file, and fixed no type for it
	Value     string `json:"value"`
}

var base64URL = base64.RawURLEncoding

func anchorOf(open openRow, closing closeRow, genesis, head string) anchor {
	a := anchor{
		ReceiptVersion:    open.ReceiptVersion,
		Genesis:           genesis,
		Subject:           anchorSubject{open.Subject.Name, open.Subject.Version, open.Subject.PURL},
		DeclarationSerial: open.DeclarationSerial,
		Conformant:        closing.Conformant,
		Rows:              closing.RowCount,
		Head:              head,
	}
	if open.Prior != "" {
		a.Prior = &open.Prior
	}
	return a
}

// signatureOf fills every member from the chain or a constant, so that none can be changed unnoticed.
func signatureOf(open openRow, signer identity.DID, value []byte) *signature {
	return &signature{
		Role:      "supplier",
		Type:      "jws-ed25519",
		Algorithm: "Ed25519",
		KeyID:     string(signer),
		PublicKey: base64URL.EncodeToString(signer.PublicKey()),
		Covers:    "head",
		SignedAt:  open.GeneratedAt,
		Signer:    string(signer),
		Value:     base64URL.EncodeToString(value),
	}
}

// A comparison is one member of an anchor or a row, and whether it is what it must be.
type comparison struct {
	member string
	same   bool
}

func firstDifference(members ...comparison) string {
	for _, c := range members {
		if !c.same {
			return c.member
		}
	}
	return ""
}

func samePointee[T comparable](a, b *T) bool {
	return a == b || a != nil && b != nil && *a == *b
}

// checkAnchor compares an anchor with the chain, and returns who signed it.
func (r *reader) checkAnchor(data []byte) (identity.DID, error) {
	if strings.TrimSpace(string(data)) == "" {
		return "", &Invalid{InAnchor, 0, "it is missing, so nothing says where the chain ends or who signed it"}
	}
	var got anchor
	if err := jsonv2.Unmarshal(data, &got); err != nil {
		return "", &Invalid{Part: InAnchor, Reason: describe(err)}
	}
	want := anchorOf(r.open, r.closing, r.genesis, r.head)
	if member := firstDifference(
		comparison{"head", got.Head == want.Head},
		comparison{"rows", got.Rows == want.Rows},
		comparison{"receiptVersion", got.ReceiptVersion == want.ReceiptVersion},
		comparison{"genesis", got.Genesis == want.Genesis},
		comparison{"subject", got.Subject == want.Subject},
		comparison{"declarationSerial", got.DeclarationSerial == want.DeclarationSerial},
		comparison{"conformant", samePointee(got.Conformant, want.Conformant)},
		comparison{"priorReceipt", samePointee(got.Prior, want.Prior)},
	); member != "" {
		reason := fmt.Sprintf("its %q is not the chain's: one was changed, or they come from different runs", member)
		if !hasMember(data, member) {
			reason = fmt.Sprintf("it has no %q", member)
		}
		return "", &Invalid{Part: InAnchor, Reason: reason}
	}
	signer, err := r.checkSignature(got.Signature)
	if err != nil {
		return "", &Invalid{Part: InSignature, Reason: err.Error()}
	}
	return signer, nil
}

func (r *reader) checkSignature(got *signature) (identity.DID, error) {
	issuer := r.open.Issuer
	if got == nil {
		if issuer != "" {
			return "", fmt.Errorf("it is missing, though the chain names %s as its issuer", clip(string(issuer)))
		}
		return "", nil
	}
	// What does not decode, or has a second spelling, differs from its re-encoding below.
	public, _ := base64URL.DecodeString(got.PublicKey)
	value, _ := base64URL.DecodeString(got.Value)
	signer := identity.FromPublicKey(public[:min(len(public), ed25519.PublicKeySize)])
	want := signatureOf(r.open, signer, value)
	if got.Algorithm != want.Algorithm || got.Type != want.Type {
		return "", fmt.Errorf("its algorithm %s of type %s is unknown", clip(got.Algorithm), clip(got.Type))
	}
	if got.PublicKey != want.PublicKey || got.Value != want.Value || !signer.Verify([]byte(r.head), value) {
		return "", fmt.Errorf("it is not that key's signature of the head %.12s", r.head)
	}
	// A 0.1.0 chain names no issuer, so its anchor's labels repeat nothing, and are never shown.
	unnamed := r.content.Legacy && issuer == ""
	if !unnamed && signer != issuer {
		return "", fmt.Errorf("it was made by %s, who is not the issuer that the chain names", signer)
	}
	if member := firstDifference(
		comparison{"covers", got.Covers == want.Covers},
		comparison{"role", got.Role == want.Role},
		comparison{"keyId", unnamed || got.KeyID == want.KeyID},
		comparison{"signer", unnamed || got.Signer == want.Signer},
		comparison{"signedAt", unnamed || got.SignedAt == want.SignedAt},
	); member != "" {
		return "", fmt.Errorf("its %q was changed", member)
	}
	return signer, nil
}
