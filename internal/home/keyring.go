package home

import (
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2/maybe"

	"saydo/identity"
	"saydo/internal/problem"
)

// IssuerPath is where the user's own key is kept.
func (f Folders) IssuerPath() string { return filepath.Join(f.Data, "issuer.key.json") }

// Issuer returns the user's own key, and makes it on first use. Runs that race all get the same one.
func (f Folders) Issuer() (*identity.Key, error) {
	encrypted := false
	key, err := identity.LoadOrCreate(f.IssuerPath(), func() (string, error) {
		encrypted = true
		return passphrase()
	})
	if err != nil {
		return nil, keyProblem(problem.Harnessf("%w", err).
			WithHint("restore the file from a copy, or move it away and SayDo will make a new key"))
	}
	if encrypted {
		f.rememberDID(key.DID())
	}
	return key, nil
}

// PassphraseVariable holds the passphrase of an encrypted key file.
const PassphraseVariable = "SAYDO_KEY_PASSPHRASE"

// Signer returns the key in a file that the user named, or their own if path is "".
func Signer(path string) (*identity.Key, error) {
	if path == "" {
		f, err := Open()
		if err != nil {
			return nil, err
		}
		return f.Issuer()
	}
	if identity.IsPasted(path) {
		return nil, problem.Inputf("a key was given where the name of its file belongs").
			WithHint("save it in a file, and name that")
	}
	key, err := identity.Load(path, passphrase)
	if err != nil {
		return nil, keyProblem(problem.Inputf("%w", err).WithHint("`saydo keygen -o FILE` makes a key file"))
	}
	return key, nil
}

func passphrase() (string, error) { return os.Getenv(PassphraseVariable), nil }

// keyProblem replaces the hint of an error that a passphrase would cure.
func keyProblem(p *problem.Error) error {
	if errors.Is(p, identity.ErrEncrypted) || errors.Is(p, identity.ErrPassphrase) {
		return p.WithHint("put its passphrase in %s", PassphraseVariable)
	}
	return p
}

// Trusted returns the keys that the user trusts: their own, then the others in order.
func (f Folders) Trusted() ([]identity.DID, error) {
	own, err := f.ownDID()
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(f.trustedDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, problem.Harnessf("cannot list the trusted keys: %w", err)
	}
	var others []identity.DID
	for _, entry := range entries {
		// Anything else in the folder is a file manager's, or a write in progress.
		public, err := hex.DecodeString(entry.Name())
		if did := identity.FromPublicKey(public); err == nil && did.PublicKey() != nil && did != own {
			others = append(others, did)
		}
	}
	slices.Sort(others)
	return append([]identity.DID{own}, others...), nil
}

// Trust adds a key to those that the user trusts.
func (f Folders) Trust(did identity.DID) error {
	if _, err := identity.ParseDID(string(did)); err != nil {
		return problem.Inputf("%w", err)
	}
	if err := os.MkdirAll(f.trustedDir(), 0o700); err != nil {
		return err
	}
	return maybe.WriteFile(f.trustedPath(did), []byte(did+"\n"), 0o600)
}

// Distrust removes a key from those that the user trusts.
func (f Folders) Distrust(did identity.DID) error {
	trusted, err := f.Trusted()
	switch {
	case err != nil:
		return err
	case did == trusted[0]:
		return problem.Inputf("%s is your own key, which is always trusted", did).
			WithHint("to retire it, move %s away and SayDo will make a new one", f.IssuerPath())
	case !slices.Contains(trusted, did):
		return problem.Inputf("%s is not among the keys that you trust", did).WithHint("`saydo trust list` shows them")
	}
	return os.Remove(f.trustedPath(did))
}

// Each key is a file of its own, so commands that run at once need no lock.
func (f Folders) trustedDir() string { return filepath.Join(f.Data, "trusted") }

// The name is in hex because a DID has colons and letter case, which some file systems lose.
func (f Folders) trustedPath(did identity.DID) string {
	return filepath.Join(f.trustedDir(), hex.EncodeToString(did.PublicKey()))
}
