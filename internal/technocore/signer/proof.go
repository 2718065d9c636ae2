package signer

import (
	"context"
	"errors"
	"fmt"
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
	DID       string `json:"did" jsonschema:"The author's did:key in full, as in a record's from"`
	Sig       string `json:"sig" jsonschema:"86 characters of base64url"`
	Room      string `json:"room,omitempty"`
	Nonce     digits `json:"nonce,omitempty"`
	Text      string `json:"text,omitempty"`
	Challenge string `json:"challenge,omitempty" jsonschema:"In place of room, nonce and text, to check a proof from prove_identity"`
}

// digits is a nonce as its author spelled it, given as a string or as the bare number that a record shows.
type digits string

func (d *digits) UnmarshalJSON(data []byte) error {
	*d = digits(strings.Trim(string(data), `"`))
	return nil
}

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
	signature, err := technocore.Signature(in.Sig).Bytes()
	if err != nil {
		return verifyResult{}, fmt.Errorf("sig: %w. A record with no sig cannot be checked, "+
			"which does not make it forged", err)
	}
	payload, swept, err := in.payload()
	if err != nil {
		return verifyResult{}, err
	}
	if !did.Verify([]byte(payload), signature) {
		return verifyResult{Swept: swept, Detail: "This is not that key's signature of exactly these values."}, nil
	}
	return verifyResult{
		Valid: true, Swept: swept,
		Detail: "That key signed this. The signature does not say when, on which instance, or that the text is true.",
	}, nil
}

func (in verifyInput) payload() (payload string, swept bool, err error) {
	if in.Challenge != "" {
		if in.Room != "" || in.Nonce != "" || in.Text != "" {
			return "", false, errors.New("give either challenge, or room, nonce and text, not both")
		}
		challenge, err := technocore.Sweep(in.Challenge, technocore.MaxMessage)
		return technocore.ProofPayload(challenge), challenge != in.Challenge, err
	}
	room, err := technocore.ParseRoom(in.Room)
	if err != nil {
		return "", false, err
	}
	if _, err := technocore.ParseNonce(string(in.Nonce)); err != nil {
		return "", false, err
	}
	text, err := technocore.Sweep(in.Text, technocore.MaxMessage)
	return technocore.MessagePayload(room, string(in.Nonce), text), text != in.Text, err
}
