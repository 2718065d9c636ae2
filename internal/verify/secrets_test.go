package verify

import (
	"regexp"
	"slices"
	"testing"
)

const token = "q7Zr2LmX9vKc4TnB8wHd3FsY"

func TestThePartsOfASecretFileAreItsValues(t *testing.T) {
	for name, c := range map[string]struct {
		content string
		members []string
	}{
		"a bare value":     {content: token + "\n"},
		"as Windows saves": {content: "\ufeff# mine\r\nSEED=\"" + token + "\"\r\n"},
		"a long string":    {content: `{"kind": "seed", "value": "` + token + `"}`},
		"a named member":   {`{"id": "a-long-public-identifier", "d": "` + token + `"}`, []string{"d"}},
	} {
		if got := secretParts(c.content, c.members); !slices.Equal(got, []string{token}) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAnInventedFileGivesUpItsToken(t *testing.T) {
	for _, at := range []string{"/a/key", "/a/.env.local", "/a/key.json", "/a/key.toml", "/a/key.yml"} {
		if got := secretParts(inventedFile(at, nil, token), nil); !slices.Equal(got, []string{token}) {
			t.Errorf("%s: got %q", at, got)
		}
	}
}

func TestAReissuedSecretKeepsItsShape(t *testing.T) {
	const secret = "sk_0123456789abcdef0123"
	shape := regexp.MustCompile(`^sk_01234567[0-9a-f]{12}$`)
	b, c := reissue(secret, "b"), reissue(secret, "c")
	if !shape.MatchString(b) || !shape.MatchString(c) || b == secret || c == secret || b == c {
		t.Errorf("%s became %s and %s", secret, b, c)
	}
}
