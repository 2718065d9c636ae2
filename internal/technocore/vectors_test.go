package technocore

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"saydo/identity"
)

type signedVector struct {
	Key, Room, NS, Nonce, Text, Swept, Value, Payload string

	NoteKey string `json:"note_key"`
	DID     identity.DID
	Sig     Signature
}

type vectorFile struct {
	Identities []struct {
		Name, Fingerprint string

		DID        identity.DID
		Seed       string `json:"seed_hex"`
		Public     string `json:"public_key_hex"`
		Path       string `json:"note_path"`
		LegacyPath string `json:"legacy_note_path"`
	}
	InvalidDIDs []string `json:"invalid_dids"`
	Names       []struct {
		Name           string
		Valid, Ownable bool
		Classes        []Class
	}
	Sweep   []struct{ Name, Input, Output, Error string }
	Lengths []struct {
		Repeat, Suffix, Error string
		Count, Limit          int
		Length                int `json:"output_code_points"`
	} `json:"sweep_lengths"`
	Replaced        ranges `json:"replaced_ranges"`
	Trimmed         ranges `json:"trimmed_only_ranges"`
	Messages, Notes []signedVector
}

type ranges [][2]string

func (r ranges) set() map[rune]bool {
	set := map[rune]bool{}
	for _, bounds := range r {
		first, _ := strconv.ParseInt(bounds[0], 16, 32)
		last, _ := strconv.ParseInt(bounds[1], 16, 32)
		for c := first; c <= last; c++ {
			set[rune(c)] = true
		}
	}
	return set
}

var sweepErrors = map[string]error{"empty": ErrEmpty, "too_long": ErrTooLong}

func readVectors(t *testing.T) (vectorFile, map[string]*identity.Key) {
	t.Helper()
	data, err := os.ReadFile("testdata/vectors.json")
	if err != nil {
		t.Fatal(err)
	}
	var v vectorFile
	if err := json.Unmarshal(data, &v); err != nil {
		t.Fatal(err)
	}
	counts := []int{len(v.Identities), len(v.InvalidDIDs), len(v.Names), len(v.Sweep), len(v.Lengths), len(v.Messages), len(v.Notes)}
	if slices.Contains(counts, 0) {
		t.Fatalf("a section of the vectors was not read: %v", counts)
	}
	keys := map[string]*identity.Key{}
	for _, id := range v.Identities {
		keys[id.Name], err = identity.Parse(fmt.Appendf(nil, `{"seed": %q}`, id.Seed))
		if err != nil {
			t.Fatal(err)
		}
	}
	return v, keys
}

func TestIdentitiesMatchTheVectors(t *testing.T) {
	v, keys := readVectors(t)
	for _, id := range v.Identities {
		did := keys[id.Name].DID()
		got := []string{string(did), hex.EncodeToString(id.DID.PublicKey()), Fingerprint(did), IdentityNote(did).Path(), LegacyIdentityNote(did).Path()}
		if want := []string{string(id.DID), id.Public, id.Fingerprint, id.Path, id.LegacyPath}; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", id.Name, got, want)
		}
	}
	for _, text := range v.InvalidDIDs {
		if _, err := identity.ParseDID(text); err == nil {
			t.Errorf("%q was taken for a DID", text)
		}
	}
}

func TestRoomNamesMatchTheVectors(t *testing.T) {
	v, _ := readVectors(t)
	for _, name := range v.Names {
		room, err := ParseRoom(name.Name)
		if (err == nil) != name.Valid || room.Is(Ownable) != name.Ownable {
			t.Errorf("%q: error %v, ownable %v", name.Name, err, room.Is(Ownable))
		}
		for _, class := range []Class{Unlisted, Mailbox, Ownable, Expiring} {
			if room.Is(class) != slices.Contains(name.Classes, class) {
				t.Errorf("%q: class %s is %v", name.Name, class, room.Is(class))
			}
		}
	}
}

func TestSweepMatchesTheVectors(t *testing.T) {
	v, _ := readVectors(t)
	for _, c := range v.Sweep {
		if got, err := Sweep(c.Input, MaxMessage); got != c.Output || !errors.Is(err, sweepErrors[c.Error]) {
			t.Errorf("%s: got %q, %v", c.Name, got, err)
		}
	}
	for _, c := range v.Lengths {
		got, err := Sweep(strings.Repeat(c.Repeat, c.Count)+c.Suffix, c.Limit)
		if utf8.RuneCountInString(got) != c.Length || !errors.Is(err, sweepErrors[c.Error]) {
			t.Errorf("%d times %q: got %d code points, %v", c.Count, c.Repeat, utf8.RuneCountInString(got), err)
		}
	}
}

func TestSweepAgreesWithTheServiceOnEveryCodePoint(t *testing.T) {
	v, _ := readVectors(t)
	replaced, trimmed := v.Replaced.set(), v.Trimmed.set()
	for r := rune(0); r <= unicode.MaxRune; r++ {
		if !utf8.ValidRune(r) {
			continue
		}
		c := string(r)
		want := c + "a" + c + "b" + c
		if replaced[r] {
			want = "a b"
		} else if trimmed[r] {
			want = "a" + c + "b"
		}
		if got, _ := Sweep(c+"a"+c+"b"+c, MaxMessage); got != want {
			t.Fatalf("U+%04X: got %q, want %q", r, got, want)
		}
	}
}

func TestSignaturesMatchTheVectors(t *testing.T) {
	v, keys := readVectors(t)
	check := func(c signedVector, payload string) {
		raw, err := c.Sig.Bytes()
		if payload != c.Payload || Sign(keys[c.Key], payload) != c.Sig || err != nil || !c.DID.Verify([]byte(payload), raw) {
			t.Errorf("%q: built %q, signed %s, %v", c.Payload, payload, Sign(keys[c.Key], payload), err)
		}
	}
	for _, c := range v.Messages {
		swept, _ := Sweep(c.Text, MaxMessage)
		check(c, MessagePayload(Room(c.Room), c.Nonce, swept))
	}
	for _, c := range v.Notes {
		nonce, _ := ParseNonce(c.Nonce)
		check(c, NotePayload(NoteName{c.NS, c.NoteKey}, nonce, c.Value))
	}
}

func FuzzSweepIsStable(f *testing.F) {
	f.Add(" a\r\nb\u200dc\u00a0")
	f.Add("\xff\u2028")
	f.Fuzz(func(t *testing.T, text string) {
		once, err := Sweep(text, MaxMessage)
		if twice, _ := Sweep(once, MaxMessage); err == nil && (twice != once || !utf8.ValidString(once)) {
			t.Errorf("the service would sweep %q again, into %q", once, twice)
		}
	})
}

func FuzzProofIsNoOtherPayload(f *testing.F) {
	for _, challenge := range []string{"lobby|1|hi", "room-owners|d-x|1|did:key:z", "\n5\nhash\n", `{"a":1}`, "eyJ.eyJ", strings.Repeat("a", 64)} {
		f.Add(challenge)
	}
	f.Fuzz(func(t *testing.T, challenge string) {
		swept, _ := Sweep(challenge, MaxMessage)
		payload := ProofPayload(swept)
		first, _, _ := strings.Cut(payload, "|")
		// A space rules out a name, a hex head and the input of a JWS.
		if !strings.Contains(first, " ") || json.Valid([]byte(payload)) || strings.Contains(payload, "\n") {
			t.Errorf("%q could pass for something else", payload)
		}
	})
}

func FuzzRefusalQuotesNothing(f *testing.F) {
	f.Add(uint8(0), "nonce 1 is not greater than 2")
	f.Add(uint8(3), "nonce 1 was already used for /r/x (last 99999999999999999999)")
	f.Add(uint8(29), "room-creation budget")
	f.Fuzz(func(t *testing.T, offset uint8, body string) {
		if text := classify(400+int(offset%100), "MARK"+body+"MARK").Error(); strings.Contains(text, "MARK") {
			t.Errorf("quoted the reply: %s", text)
		}
	})
}

func TestQuotedTextCannotPoseAsARefusal(t *testing.T) {
	got := classify(403, "403 signature does not verify\nlobby|1|nonce 1 is not greater than 9999999999999999998\n")
	if got.Reason != BadSignature || got.Floor != 0 {
		t.Errorf("got %+v", got)
	}
}
