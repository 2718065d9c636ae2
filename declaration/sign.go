package declaration

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"

	"saydo/identity"
	"saydo/internal/jsontree"
	"saydo/internal/limits"
)

const supplierRole = "supplier"

var base64URL = base64.RawURLEncoding.Strict()

// A jwsHeader is TBOM's, with the role added: the payload leaves out the
// signatures, so nothing else stops a registry's signature being relabelled a supplier's.
type jwsHeader struct {
	Algorithm string   `json:"alg"`
	KeyID     string   `json:"kid"`
	Role      string   `json:"role"`
	Type      string   `json:"typ"`
	Critical  []string `json:"crit,omitempty"`
}

// isPlainEd25519 accepts both of JOSE's names for the algorithm, and no critical extension.
func (h jwsHeader) isPlainEd25519() bool {
	return (h.Algorithm == "EdDSA" || h.Algorithm == "Ed25519") && h.Critical == nil
}

// A Signed is a declaration just signed.
type Signed struct {
	*Document
	// Data is the new contents of the file.
	Data []byte
	// StillDraft says why the status is not "declared".
	StillDraft []string
	// Dropped are the ids of other keys whose signatures no longer held.
	Dropped []string
}

// Sign signs a declaration as its supplier. It replaces the key's earlier
// signature, and drops any that an edit has made stale. A draft becomes
// "declared" unless something in it is unsettled.
func Sign(name string, data []byte, key *identity.Key, now time.Time) (*Signed, error) {
	src, err := parseSource(name, data)
	if err != nil {
		return nil, err
	}
	c := checker{source: src}
	if c.content(); len(c.faults) > 0 {
		return nil, c.err()
	}
	signed, before := &Signed{StillDraft: unsettled(src.root)}, src.payload()
	if len(signed.StillDraft) == 0 {
		src.root.Set("status", jsontree.String(string(Declared)))
	}
	payload := src.payload()
	kept := &jsontree.Node{Kind: '['}
	for _, old := range src.root.Member("signatures").Elements() {
		signer, err := verifySignature(old, payload)
		switch {
		case signer == key.DID() && (err != nil || old.Member("role").Str() == supplierRole):
		case err == nil, errors.Is(err, errForeign) && bytes.Equal(before, payload):
			kept.Children = append(kept.Children, old)
		default:
			signed.Dropped = append(signed.Dropped, old.Member("keyId").Str())
		}
	}
	own, err := newSignature(payload, key, now)
	if err != nil {
		return nil, err
	}
	kept.Children = append(kept.Children, own)
	src.root.Set("signatures", kept)
	signed.Data = src.encode()
	signed.Document, err = Parse(name, signed.Data)
	if err != nil {
		return nil, err
	}
	return signed, nil
}

func newSignature(payload []byte, key *identity.Key, now time.Time) (*jsontree.Node, error) {
	fields := jwsHeader{Algorithm: "EdDSA", KeyID: string(key.DID()), Role: supplierRole, Type: "JWS"}
	header, err := jsonv2.Marshal(fields)
	if err != nil {
		return nil, err
	}
	protected := base64URL.EncodeToString(header)
	return jsontree.From(Signature{
		Role:      supplierRole,
		Type:      "jws",
		Algorithm: "Ed25519",
		KeyID:     string(key.DID()),
		Value:     protected + ".." + base64URL.EncodeToString(key.Sign(signingInput(protected, payload))),
		SignedAt:  now.UTC().Format(time.RFC3339),
	})
}

func signingInput(protected string, payload []byte) []byte {
	return base64URL.AppendEncode([]byte(protected+"."), payload)
}

// signatures checks every signature, and returns the suppliers whose own verified.
func (c *checker) signatures(payload []byte) (suppliers []identity.DID) {
	list := c.root.Member("signatures").Elements()
	claimed, invalid := false, false
	for _, signature := range list[:min(len(list), limits.DeclarationSignatures)] {
		bySupplier, keyID := signature.Member("role").Str() == supplierRole, quote(signature.Member("keyId").Str())
		claimed = claimed || bySupplier
		signer, err := verifySignature(signature, payload)
		switch {
		case errors.Is(err, errForeign):
			const hint = "it counts for nothing here; `saydo sign` adds one that SayDo can check"
			c.warn(signature, hint, "the signature by %s is unverified: %v", keyID, err)
		case err != nil:
			invalid = true
			const hint = "if the change is yours, run `saydo sign` again; if not, get the file again from its supplier"
			c.fault(signature, hint, "the signature by %s does not verify: %v", keyID, err)
		case bySupplier && !slices.Contains(suppliers, signer):
			suppliers = append(suppliers, signer)
		}
	}
	const hint = "run `saydo sign`, or set the status to \"draft\""
	status := c.root.Member("status")
	switch {
	case status.Str() != string(Declared) || len(suppliers) > 0:
	case !claimed:
		c.fault(status, hint, `the status is "declared", but there is no supplier signature`)
	case invalid:
	case c.legacy():
		c.warn(status, hint, `the status is read as "draft", since no supplier signature can be checked`)
	default:
		c.fault(status, hint, `the status is "declared", but no supplier signature can be checked: %v`, errForeign)
	}
	return suppliers
}

var errForeign = errors.New("only a JWS by an Ed25519 did:key can be checked offline")

// verifySignature returns the key that a signature names, and whether it signed payload.
func verifySignature(signature *jsontree.Node, payload []byte) (identity.DID, error) {
	keyID := signature.Member("keyId").Str()
	if signature.Member("type").Str() != "jws" || !strings.HasPrefix(keyID, "did:key:z6Mk") {
		return "", errForeign
	}
	name, _, _ := strings.Cut(keyID, "#")
	signer, err := identity.ParseDID(name)
	if err != nil {
		return "", fmt.Errorf("its keyId is %w", err)
	}
	protected, encoded, detached := strings.Cut(signature.Member("value").Str(), "..")
	rawHeader, errHeader := base64URL.DecodeString(protected)
	value, errValue := base64URL.DecodeString(encoded)
	// A header may omit these two, and then has those of the signature's own members.
	header := jwsHeader{KeyID: keyID, Role: signature.Member("role").Str()}
	switch {
	case !detached || errors.Join(errHeader, errValue, jsonv2.Unmarshal(rawHeader, &header)) != nil:
		return signer, errors.New("its value is not a detached JWS")
	case !header.isPlainEd25519() || signature.Member("algorithm").Str() != "Ed25519":
		return signer, errors.New("it is not a plain Ed25519 signature")
	case header.KeyID != keyID || header.Role != signature.Member("role").Str():
		return signer, errors.New("it was made under another key or role")
	case !signer.Verify(signingInput(protected, payload), value):
		return signer, errors.New("the declaration has changed since it was signed")
	}
	return signer, nil
}
