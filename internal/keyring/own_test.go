package keyring

import (
	"errors"
	"os"
	"testing"

	"saydo/identity"
	"saydo/internal/state"
)

func TestTrustNeedsNoPassphraseOnceTheKeyHasBeenOpened(t *testing.T) {
	home, key := state.Home{Data: t.TempDir()}, identity.Generate()
	t.Setenv(PassphraseVariable, "open")
	if err := identity.Create(IssuerPath(home), key, "open"); err != nil {
		t.Fatal(err)
	}
	if _, err := Issuer(home); err != nil {
		t.Fatal(err)
	}
	t.Setenv(PassphraseVariable, "")
	if trusted, err := Trusted(home); err != nil || trusted[0] != key.DID() {
		t.Errorf("got %v, %v", trusted, err)
	}
	if _, err := Issuer(home); !errors.Is(err, identity.ErrEncrypted) {
		t.Errorf("signing without the passphrase: %v", err)
	}

	next := identity.Generate()
	if err := errors.Join(os.Remove(IssuerPath(home)), identity.Create(IssuerPath(home), next, "")); err != nil {
		t.Fatal(err)
	}
	if trusted, err := Trusted(home); err != nil || len(trusted) != 1 || trusted[0] != next.DID() {
		t.Errorf("after the key was replaced: %v, %v", trusted, err)
	}
}
