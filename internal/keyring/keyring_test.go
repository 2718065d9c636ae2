package keyring

import (
	"os"
	"slices"
	"sync"
	"testing"

	"saydo/identity"
	"saydo/internal/problem"
	"saydo/internal/state"
)

func TestRunsAtOnceShareOneKeyAndLoseNoTrust(t *testing.T) {
	home := state.Home{Data: t.TempDir()}
	issuers, added := make([]identity.DID, 16), make([]identity.DID, 16)
	var runs sync.WaitGroup
	for i := range issuers {
		runs.Go(func() {
			key, err := Issuer(home)
			if added[i] = identity.Generate().DID(); err != nil || Trust(home, added[i]) != nil {
				t.Errorf("run %d failed: %v", i, err)
				return
			}
			issuers[i] = key.DID()
		})
	}
	runs.Wait()
	slices.Sort(added)
	trusted, err := Trusted(home)
	if want := append(slices.Compact(issuers), added...); err != nil || !slices.Equal(trusted, want) {
		t.Errorf("got %v, %v; want %v", trusted, err, want)
	}
}

func TestADamagedKeyIsNeverReplaced(t *testing.T) {
	home := state.Home{Data: t.TempDir()}
	if err := os.WriteFile(IssuerPath(home), []byte(`{"seed": "12`), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Issuer(home)
	if kept, _ := os.ReadFile(IssuerPath(home)); problem.HintOf(err) == "" || string(kept) != `{"seed": "12` {
		t.Errorf("got %v, and the file holds %q", err, kept)
	}
}
