package input

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/x509"
	"encoding/asn1"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"math/big"
	"math/rand/v2"

	"golang.org/x/crypto/ssh"
)

// sshKey returns a key file as OpenSSH's PROTOCOL.key has it, and the parts of its
// lines that spell the private seed. The library's own writer is not repeatable.
func sshKey(key ed25519.PrivateKey, check uint32) (content string, secret []string) {
	public := []byte(key.Public().(ed25519.PublicKey))
	private := ssh.Marshal(struct {
		Check1, Check2  uint32
		Type            string
		Public, Private []byte
		Comment         string
	}{check, check, ssh.KeyAlgoED25519, public, key, "sample@laptop"})
	for pad := byte(1); len(private)%8 != 0; pad++ {
		private = append(private, pad)
	}
	blob := append([]byte("openssh-key-v1\x00"), ssh.Marshal(struct {
		Cipher, KDF, Options string
		Keys                 uint32
		Public, Private      []byte
	}{"none", "none", "", 1, ssh.Marshal(struct {
		Type string
		Key  []byte
	}{ssh.KeyAlgoED25519, public}), private})...)

	content, secret = armored("OPENSSH PRIVATE KEY", blob, key.Seed())
	return content, append(secret, hex.EncodeToString(key.Seed()))
}

// ecdsaKey returns a P-256 key file as RFC 5915 has it, and the text that spells its private number.
func ecdsaKey(random *rand.Rand) (content string, secret []string) {
	private := drawBytes(random, 32)
	private[0] = private[0]&0x7f | 0x40 // Above zero and below the curve's order, so neither step can fail.
	key, _ := ecdsa.ParseRawPrivateKey(elliptic.P256(), private)
	blob, _ := x509.MarshalECPrivateKey(key)
	return armored("EC PRIVATE KEY", blob, private)
}

// rsaKey returns a 2048-bit key file as RFC 8017 has it, and the text that spells its
// private exponent. Finding primes would take longer than starting a server, so all
// decoys have the same two, and differ in their exponents.
func rsaKey(random *rand.Rand) (content string, secret []string) {
	p, q, one := fixedPrime("p", 336), fixedPrime("q", 69), big.NewInt(1)
	belowP, belowQ := new(big.Int).Sub(p, one), new(big.Int).Sub(q, one)
	var e, d *big.Int
	for d == nil {
		e = big.NewInt(1<<16 + random.Int64N(1<<22) | 1)
		d = new(big.Int).ModInverse(e, new(big.Int).Mul(belowP, belowQ))
	}
	blob, _ := asn1.Marshal([]*big.Int{ // Any list of integers can be written.
		new(big.Int), new(big.Int).Mul(p, q), e, d, p, q,
		new(big.Int).Mod(d, belowP), new(big.Int).Mod(d, belowQ), new(big.Int).ModInverse(q, p),
	})
	return armored("RSA PRIVATE KEY", blob, d.Bytes())
}

// fixedPrime returns the 1024-bit prime that lies at a known distance above a fixed random number.
func fixedPrime(name string, distance int64) *big.Int {
	start := drawBytes(Seed("rsa").stream(name), 128)
	start[0] |= 0xc0
	return new(big.Int).Add(new(big.Int).SetBytes(start), big.NewInt(distance))
}

// armored returns a key as PEM, and the parts of its lines that spell its private bytes.
func armored(label string, blob, private []byte) (content string, secret []string) {
	const lineLength, shortest = 64, 16
	text := base64.StdEncoding.EncodeToString(blob)
	at := bytes.Index(blob, private)
	for start, end := (at*4+2)/3, (at+len(private))*4/3; start < end; {
		next := min(end, (start/lineLength+1)*lineLength)
		if next-start >= shortest {
			secret = append(secret, text[start:next])
		}
		start = next
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: blob})), secret
}
