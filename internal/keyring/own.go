package keyring

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"saydo/identity"
	"saydo/internal/state"
)

// ownDID names the user's own key. An encrypted one needs its passphrase only
// if it has never been opened here: reading a receipt signs nothing.
func ownDID(home state.Home) (identity.DID, error) {
	note, _ := os.ReadFile(didPath(home))
	if name, digest, _ := strings.Cut(strings.TrimSpace(string(note)), " "); digest != "" && digest == keyFileDigest(home) {
		return identity.ParseDID(name)
	}
	key, err := Issuer(home)
	if err != nil {
		return "", err
	}
	return key.DID(), nil
}

// rememberDID ties the name to the key file's bytes, so that a key that was
// replaced is no longer trusted. If it cannot be written, the passphrase is asked for again.
func rememberDID(home state.Home, did identity.DID) {
	_ = maybe.WriteFile(didPath(home), fmt.Appendln(nil, did, keyFileDigest(home)), 0o600)
}

func didPath(home state.Home) string { return filepath.Join(home.Data, "issuer.did") }

// keyFileDigest is "" for a file that cannot be read.
func keyFileDigest(home state.Home) string {
	data, err := os.ReadFile(IssuerPath(home))
	if err != nil {
		return ""
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(data))
}
