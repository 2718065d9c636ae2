package signer

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"saydo/identity"
	"saydo/internal/technocore"
)

type proveInput struct {
	Challenge string `json:"challenge" jsonschema:"The verifier's text, at most 4096 characters. It should be fresh, and name the verifier"`
}

type proveResult struct {
	DID     identity.DID         `json:"did"`
	Payload string               `json:"payload" jsonschema:"Exactly what was signed, as UTF-8: a fixed prefix, then the challenge"`
	Swept   bool                 `json:"swept" jsonschema:"Whether sweeping changed the challenge"`
	Sig     technocore.Signature `json:"sig" jsonschema:"Ed25519, in unpadded base64url"`
}

func (s *Signer) proveIdentity(ctx context.Context, in proveInput) (proveResult, error) {
	key, err := s.keyFor(in.Challenge)
	if err != nil {
		return proveResult{}, err
	}
	challenge, err := technocore.Sweep(in.Challenge, technocore.MaxMessage)
	if err != nil {
		return proveResult{}, fmt.Errorf("challenge: %w", err)
	}
	t, err := s.takeTurn(ctx, key)
	if err != nil {
		return proveResult{}, err
	}
	defer t.end()
	payload := technocore.ProofPayload(challenge)
	seal, err := t.sign(entry{Kind: kindProof, Payload: payload})
	return proveResult{DID: seal.DID, Payload: payload, Swept: challenge != in.Challenge, Sig: seal.Sig}, err
}

type verifyInput struct {
	DID       string  `json:"did" jsonschema:"The author's did:key in full, as in a record's from"`
	Sig       *string `json:"sig,omitempty" jsonschema:"86 characters of base64url, if the record has one"`
	Room      string  `json:"room,omitempty"`
	Nonce     digits  `json:"nonce,omitzero"`
	Text      string  `json:"text,omitempty"`
	Challenge string  `json:"challenge,omitempty" jsonschema:"In place of room, nonce and text, to check a proof from prove_identity"`
}

// digits is a nonce as its author spelled it, given as a string or as the bare number that a record shows.
type digits struct {
	text string
	bare bool
}

func (d *digits) UnmarshalJSON(data []byte) error {
	*d = digits{text: strings.Trim(string(data), `"`), bare: data[0] != '"'}
	return nil
}

// isInexact reports whether the nonce is too large to be sure of coming whole through a float64.
func (d digits) isInexact() bool {
	n, err := strconv.ParseFloat(d.text, 64)
	return err == nil && n >= 1<<53
}

// These are errors, and no results, so that nobody reads "valid": false and takes the record for forged.
// A forger can bring each about, so none may read as a pass.
var (
	errNoSignature = errors.New(unverifiable + "There is no sig to check. Instances before 0.11 check a signature " +
		"as it arrives and do not store it, but anyone who passes a record on can remove its sig, or invent a " +
		"record that has none. If it is from 0.11 or later, read it from the instance again. Otherwise " +
		"ask its author for the sig, or to sign the text anew")
	errRounded = errors.New(unverifiable + "The nonce is a number above 2^53, which is rounded on its way " +
		"here. Copy its digits from the raw text of the record, and give them as a string")
	errNoProof = errors.New("a proof of identity with no sig proves nothing; ask for the sig that prove_identity gave")
)

const unverifiable = "unverifiable, not forged as far as can be told, and not shown to be genuine: " +
	"do not rely on it as that key's. "

type verifyResult struct {
	Valid  bool   `json:"valid"`
	Swept  bool   `json:"swept" jsonschema:"Whether sweeping changed the text; the signature covers only the swept form"`
	Detail string `json:"detail"`
}

// verifyMessage needs neither the key nor the network, and does not echo the text, which is a stranger's.
func verifyMessage(_ context.Context, in verifyInput) (verifyResult, error) {
	did, err := identity.ParseDID(in.DID)
	if err != nil {
		return verifyResult{}, fmt.Errorf("did is %w", err)
	}
	if in.Sig == nil || strings.TrimSpace(*in.Sig) == "" {
		if in.Challenge != "" {
			return verifyResult{}, errNoProof
		}
		return verifyResult{}, errNoSignature
	}
	signature, err := technocore.Signature(*in.Sig).Bytes()
	if err != nil {
		return verifyResult{}, fmt.Errorf("sig: %w; copy it whole from the record", err)
	}
	if in.Nonce.bare && in.Nonce.isInexact() {
		return verifyResult{}, errRounded
	}
	payload, swept, err := in.payload()
	if err != nil {
		return verifyResult{}, err
	}
	const meaning = "The signature does not say when, on which instance, or that the text is true."
	if did.Verify([]byte(payload), signature) {
		return verifyResult{Valid: true, Swept: swept, Detail: "That key signed this. " + meaning}, nil
	}
	if nonce := in.paddedNonce(did, signature); nonce != "" {
		const padded = "That key signed this, with the nonce written as %q. A record drops the leading zeros, " +
			"so other verifiers need that spelling. "
		return verifyResult{Valid: true, Swept: swept, Detail: fmt.Sprintf(padded, nonce) + meaning}, nil
	}
	detail := "This is not that key's signature of exactly these values."
	if in.Nonce.isInexact() {
		detail += " The nonce is above 2^53, so a JSON reader may have rounded it. Before you call the record " +
			"forged, copy the digits from its raw text."
	}
	return verifyResult{Swept: swept, Detail: detail}, nil
}

// paddedNonce returns the nonce with the leading zeros under which a signature holds, or "".
// The service checks "007" as it was signed, and stores 7.
func (in verifyInput) paddedNonce(did identity.DID, signature []byte) string {
	for {
		in.Nonce.text = "0" + in.Nonce.text
		payload, _, err := in.payload()
		if err != nil {
			return "" // It has grown too long for a nonce, or this is a proof, which has none.
		}
		if did.Verify([]byte(payload), signature) {
			return in.Nonce.text
		}
	}
}

func (in verifyInput) payload() (payload string, swept bool, err error) {
	if in.Challenge != "" {
		if in.Room != "" || in.Nonce.text != "" || in.Text != "" {
			return "", false, errors.New("give either challenge, or room, nonce and text, not both")
		}
		challenge, err := technocore.Sweep(in.Challenge, technocore.MaxMessage)
		return technocore.ProofPayload(challenge), challenge != in.Challenge, err
	}
	room, err := technocore.ParseRoom(in.Room)
	if err != nil {
		return "", false, err
	}
	if _, err := technocore.ParseNonce(in.Nonce.text); err != nil {
		return "", false, err
	}
	text, err := technocore.Sweep(in.Text, technocore.MaxMessage)
	return technocore.MessagePayload(room, in.Nonce.text, text), text != in.Text, err
}
