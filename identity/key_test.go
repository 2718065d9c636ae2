package identity

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base32"
	"encoding/base64"
	"encoding/gob"
	"encoding/hex"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/mr-tron/base58"
)

// The first test key of RFC 8032, which RFC 8037 uses too.
const (
	testSeed = "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60"
	testPub  = "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a"
	testDID  = "did:key:z6MktwupdmLXVVqTzCw4i46r4uGyosGXRnR3XjN4Zq7oMMsw"
	testFile = "{\n  \"did\": \"" + testDID + "\",\n  \"seed\": \"" + testSeed + "\",\n  \"pub\": \"" + testPub + "\"\n}\n"
	testD    = "nWGxne_9WmC6hEr0kuwsxERJxWl7MmkZcDusAxyuf2A"
	testJWK  = `{"kty":"OKP","crv":"Ed25519","d":"` + testD + `","x":"11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo"}`
)

func testKey() *Key {
	seed, _ := hex.DecodeString(testSeed)
	return fromSeed(seed)
}

func TestSignaturesAreThoseOfRFC8032(t *testing.T) {
	const want = "e5564300c360ac729086e2cc806e828a84877f1eb8e5d974d873e06522490155" +
		"5fb8821590a33bacc61e39701cf9b46bd25bf5f0595bbe24655141438e7a100b"
	signature := testKey().Sign(nil)
	if hex.EncodeToString(signature) != want || !DID(testDID).Verify(nil, signature) {
		t.Fatalf("got %x", signature)
	}
	if DID(testDID).Verify([]byte("x"), signature) || Generate().DID().Verify(nil, signature) || DID("x").Verify(nil, signature) {
		t.Error("a signature verified for another message or key")
	}
}

func TestAKeyThatAnyoneCanSignForVerifiesNothing(t *testing.T) {
	neutral := append([]byte{1}, make([]byte, 31)...)
	forged := append(bytes.Clone(neutral), make([]byte, 32)...)
	if !ed25519.Verify(neutral, []byte("anything"), forged) {
		t.Fatal("the forgery is built wrongly")
	}
	if FromPublicKey(neutral).Verify([]byte("anything"), forged) {
		t.Error("the forgery verified")
	}
}

func TestKeyCannotBePrintedOrLogged(t *testing.T) {
	key := testKey()
	type holder struct {
		Public  Key
		value   Key
		pointer *Key
	}
	nested := holder{*key, *key, key}
	var out bytes.Buffer
	for _, subject := range []any{key, *key, nested, &nested, []Key{*key}, map[string]any{"k": nested}} {
		for _, verb := range strings.Fields("%v %+v %#v %s %q %x %X %d %c %b %o %p %w %!") {
			fmt.Fprintf(&out, verb+"\n", subject)
		}
		slog.New(slog.NewTextHandler(&out, nil)).Info("", "key", subject)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("", "key", subject)
	}
	if key.AppearsIn(out.String()) || !strings.Contains(out.String(), testDID) {
		t.Errorf("printed:\n%s", &out)
	}
}

func TestKeyCannotBeMarshalled(t *testing.T) {
	type Holder struct{ Key Key }
	for _, subject := range []any{testKey(), *testKey(), Holder{*testKey()}} {
		for name, encode := range map[string]func(any) error{
			"json": json.NewEncoder(io.Discard).Encode,
			"xml":  xml.NewEncoder(io.Discard).Encode,
			"gob":  gob.NewEncoder(io.Discard).Encode,
		} {
			if encode(subject) == nil {
				t.Errorf("%s encoded a %T", name, subject)
			}
		}
	}
}

func TestKeyIsRecognisedInItsUsualSpellings(t *testing.T) {
	for range 50 {
		key := Generate()
		seed := key.private().Seed()
		pkcs8, _ := x509.MarshalPKCS8PrivateKey(key.private())
		digits := hex.EncodeToString(seed)
		for name, text := range map[string]string{
			"hex": digits, "upper case": strings.ToUpper(digits), "first half": digits[:32], "second half": digits[32:],
			"wrapped":     digits[:20] + "\n\u200b" + digits[20:50] + " " + digits[50:],
			"Go bytes":    fmt.Sprintf("%#v", seed),
			"decimal":     fmt.Sprintf("%d", seed),
			"base64url":   base64.RawURLEncoding.EncodeToString(seed),
			"base32":      base32.StdEncoding.EncodeToString(seed),
			"base58":      base58.Encode(seed),
			"key pair":    base58.Encode(key.private()),
			"PKCS #8":     base64.StdEncoding.EncodeToString(pkcs8),
			"base64 file": base64.StdEncoding.EncodeToString([]byte(`{"seed": "` + digits + `"}`)),
		} {
			if !key.AppearsIn("here: " + text + ".") {
				t.Errorf("missed the key as %s", name)
			}
		}
		public := key.DID().PublicKey()
		if key.AppearsIn(fmt.Sprintf("%s %x %s %s", key.DID(), public, base58.Encode(public), testFile)) {
			t.Error("took public values, or another key, for this one")
		}
	}
}

func TestKeyThatEncodesToPunctuationIsNotSeenEverywhere(t *testing.T) {
	if fromSeed(bytes.Repeat([]byte{0xff}, ed25519.SeedSize)).AppearsIn("hello") {
		t.Error("found the key in a greeting")
	}
}

func FuzzDIDHasOneSpelling(f *testing.F) {
	f.Add(testDID)
	f.Add("did:key:z" + strings.Repeat("1", 47))
	f.Fuzz(func(t *testing.T, text string) {
		if did, err := ParseDID(text); err == nil && FromPublicKey(did.PublicKey()) != DID(text) {
			t.Errorf("%q is a second spelling of %s", text, FromPublicKey(did.PublicKey()))
		}
	})
}

func TestAKeyGivenAsItsFilesNameIsRecognised(t *testing.T) {
	const seed, encoded = "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60", "nWGxne_9WmC6hEr0kuwsxERJxWl7MmkZcDusAxyuf2A"
	for name, want := range map[string]bool{
		`{"did": "x", "seed": "` + seed + `"}`: true, "{\n  did: x,\n  seed: " + seed: true, `{"kty":"OKP","d":"` + encoded + `"}`: true,
		seed + "\n": true, encoded: true, encoded + "=": true, "-----BEGIN AGE ENCRYPTED FILE-----\nYWdl": true,
		"key.json": false, "/volumes/" + seed + "/key.json": false, `C:\{seed}\key.json`: false, "/home/someone/projects/mything/keys/keyfile": false,
	} {
		if got := IsPasted(name); got != want {
			t.Errorf("%q: got %t", name, got)
		}
	}
}
