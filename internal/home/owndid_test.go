package home

import (
	"errors"
	"os"
	"testing"

	"saydo/identity"
)

func TestTrustNeedsNoPassphraseOnceTheKeyHasBeenOpened(t *testing.T) {
	folders, key := Folders{Data: t.TempDir()}, identity.Generate()
	t.Setenv(PassphraseVariable, "open")
	if err := identity.Create(folders.IssuerPath(), key, "open"); err != nil {
		t.Fatal(err)
	}
	if _, err := folders.Issuer(); err != nil {
		t.Fatal(err)
	}
	t.Setenv(PassphraseVariable, "")
	if trusted, err := folders.Trusted(); err != nil || trusted[0] != key.DID() {
		t.Errorf("got %v, %v", trusted, err)
	}
	if _, err := folders.Issuer(); !errors.Is(err, identity.ErrEncrypted) {
		t.Errorf("signing without the passphrase: %v", err)
	}

	next := identity.Generate()
	if err := errors.Join(os.Remove(folders.IssuerPath()), identity.Create(folders.IssuerPath(), next, "")); err != nil {
		t.Fatal(err)
	}
	if trusted, err := folders.Trusted(); err != nil || len(trusted) != 1 || trusted[0] != next.DID() {
		t.Errorf("after the key was replaced: %v, %v", trusted, err)
	}
}
