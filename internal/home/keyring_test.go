package home

import (
	"os"
	"slices"
	"sync"
	"testing"

	"saydo/identity"
	"saydo/internal/problem"
)

func TestRunsAtOnceShareOneKeyAndLoseNoTrust(t *testing.T) {
	folders := Folders{Data: t.TempDir()}
	issuers, added := make([]identity.DID, 16), make([]identity.DID, 16)
	var runs sync.WaitGroup
	for i := range issuers {
		runs.Go(func() {
			key, err := folders.Issuer()
			added[i] = identity.Generate().DID()
			if err != nil || folders.Trust(added[i]) != nil {
				t.Errorf("run %d failed: %v", i, err)
				return
			}
			issuers[i] = key.DID()
		})
	}
	runs.Wait()
	slices.Sort(added)
	trusted, err := folders.Trusted()
	if want := append(slices.Compact(issuers), added...); err != nil || !slices.Equal(trusted, want) {
		t.Errorf("got %v, %v; want %v", trusted, err, want)
	}
}

func TestADamagedKeyIsNeverReplaced(t *testing.T) {
	folders := Folders{Data: t.TempDir()}
	if err := os.WriteFile(folders.IssuerPath(), []byte(`{"seed": "12`), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := folders.Issuer()
	if kept, _ := os.ReadFile(folders.IssuerPath()); problem.HintOf(err) == "" || string(kept) != `{"seed": "12` {
		t.Errorf("got %v, and the file holds %q", err, kept)
	}
}
