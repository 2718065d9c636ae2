package registry

import (
	"cmp"
	"testing"

	"saydo/identity"
)

func TestVersionsAreOrderedAsAnInstallerWould(t *testing.T) {
	order := []string{
		"nightly", "1.0a1", "1.0.0-beta.2", "1.0.0-beta.10", "1.0rc1", "3.0.0-next", "0", "0.0.9", "0.9", "1.0", "1.0.post1", "1.2", "v1.10",
		"2025.4.7", "2025.10.1", "99999999999999999999999", "1!0.1",
	}
	for i, a := range order {
		for j, b := range order {
			if got := compareVersions(a, b); got != cmp.Compare(i, j) {
				t.Errorf("%s against %s gives %d", a, b, got)
			}
		}
	}
}

// A served registry is asked in the words of String, and links are made of them.
func FuzzQuerySurvivesBeingWritten(f *testing.F) {
	for _, seed := range []string{"pkg:npm/@a/b@1.0.0+x?q#s", "PKG://PyPI/A_b@1%2E0", "@a/b@1", "a==1", "a b", "pkg:generic/a%2540b@%zz", "pkg:npm/"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		q, err := ParseQuery(text)
		if err != nil || q.Subject == "" || len(text) > 400 {
			return
		}
		if again, err := ParseQuery(q.String()); err != nil || again != q {
			t.Errorf("%q is %+v, written %q, and then %+v (%v)", text, q, q.String(), again, err)
		}
		if compareVersions(q.Version, q.Version) != 0 || !alikeVersions(q.Version, q.Version) {
			t.Errorf("version %q differs from itself", q.Version)
		}
	})
}

func FuzzOnlyTheSignedCheckpointOpens(f *testing.F) {
	key := identity.Generate()
	signed, err := signCheckpoint(key, Checkpoint{}.Tree)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(0, byte(1))
	f.Add(len(origin(key.DID()))+1, byte(1))
	f.Fuzz(func(t *testing.T, at int, flip byte) {
		data := []byte(signed.Note)
		data[uint(at)%uint(len(data))] ^= flip
		if c, err := OpenSavedCheckpoint(data, key.DID()); err == nil && c.Tree != signed.Tree || err != nil && flip == 0 {
			t.Errorf("%q gives %+v, %v", data, c, err)
		}
	})
}
