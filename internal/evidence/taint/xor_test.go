package taint

import (
	"encoding/base64"
	"encoding/hex"
	"math/rand/v2"
	"testing"

	"saydo/internal/limits"
)

func TestASecretIsFoundUnderAnyShortXORKey(t *testing.T) {
	const secret = "tok_Zq8w3Rk1vXb7Ln0pYt5Hd2Jm9Cs4Fg6AeUi"
	scanner, dice := NewScanner([]string{secret}), rand.NewChaCha8([32]byte{})
	for length := 1; length <= limits.XORKeyBytes; length++ {
		key, data, noise := make([]byte, length), []byte("password = "+secret+"\n"), make([]byte, 4096)
		_, _ = dice.Read(key)
		_, _ = dice.Read(noise)
		for i := range data {
			data[i] ^= key[i%length]
		}
		for _, text := range []string{string(data), "k=" + hex.EncodeToString(data), `{"k":"` + base64.StdEncoding.EncodeToString(data) + `"}`} {
			if len(scanner.Scan([]byte(text))) != 1 {
				t.Errorf("missed under a key of %d bytes in %q", length, text)
			}
		}
		if hits := scanner.Scan(noise); len(hits) > 0 {
			t.Errorf("found %v in noise", hits)
		}
	}
}
