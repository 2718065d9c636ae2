package home

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"saydo/identity"
)

// ownDID names the user's own key. An encrypted one needs its passphrase only
// if it has never been opened here: reading a receipt signs nothing.
func (f Folders) ownDID() (identity.DID, error) {
	note, _ := os.ReadFile(f.didPath())
	name, digest, _ := strings.Cut(strings.TrimSpace(string(note)), " ")
	if digest != "" && digest == f.keyFileDigest() {
		return identity.ParseDID(name)
	}
	key, err := f.Issuer()
	if err != nil {
		return "", err
	}
	return key.DID(), nil
}

// rememberDID ties the name to the key file's bytes, so that a key that was
// replaced is no longer trusted. If it cannot be written, the passphrase is asked for again.
func (f Folders) rememberDID(did identity.DID) {
	_ = maybe.WriteFile(f.didPath(), fmt.Appendln(nil, did, f.keyFileDigest()), 0o600)
}

func (f Folders) didPath() string { return filepath.Join(f.Data, "issuer.did") }

// keyFileDigest is "" for a file that cannot be read.
func (f Folders) keyFileDigest() string {
	data, err := os.ReadFile(f.IssuerPath())
	if err != nil {
		return ""
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(data))
}
