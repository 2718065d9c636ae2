package signer

import (
	"encoding/hex"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"saydo/identity"
	"saydo/internal/technocore"
)

func TestToolsAreTheEightAndDescribeThemselvesTruthfully(t *testing.T) {
	type says struct{ readOnly, destructive, openWorld bool }
	got := map[string]says{}
	for tool, err := range newRig(t).session.Tools(t.Context(), nil) {
		check(t, err)
		equal(t, tool.Name+" has an output schema", tool.OutputSchema != nil, true)
		got[tool.Name] = says{tool.Annotations.ReadOnlyHint, *tool.Annotations.DestructiveHint, *tool.Annotations.OpenWorldHint}
	}
	want := map[string]says{
		"whoami": {readOnly: true}, "verify_message": {readOnly: true}, "room_status": {readOnly: true, openWorld: true},
		"prove_identity": {}, "say_signed": {openWorld: true}, "claim_room": {openWorld: true},
		"allow_writers": {destructive: true, openWorld: true}, "publish_did_note": {destructive: true, openWorld: true},
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestReadOnlyToolsWriteNothing(t *testing.T) {
	r := newRig(t)
	equal(t, "did", succeed[whoamiResult](r, "whoami", nil).DID, r.did)
	r.status()
	files, _ := os.ReadDir(filepath.Dir(r.config.KeyFile))
	equal(t, "files", len(files), 1)
	equal(t, "writes", len(r.service.Writes()), 0)
}

func TestVerifyMessageChecksEveryField(t *testing.T) {
	r := newRig(t)
	said := r.say("lobby", "hello")
	verify := func(change args) verifyResult {
		arguments := args{"did": r.did, "sig": said.Sig, "room": "lobby", "nonce": said.Nonce, "text": "hello"}
		maps.Copy(arguments, change)
		return succeed[verifyResult](r, "verify_message", arguments)
	}
	equal(t, "as signed", verify(nil).Valid, true)
	equal(t, "nonce as a number", verify(args{"nonce": json.Number(said.Nonce)}).Valid, true)
	if got := verify(args{"text": "hello\U000e0041"}); !got.Valid || !got.Swept {
		t.Errorf("with an invisible suffix: %+v", got)
	}
	for field, value := range map[string]any{"did": identity.Generate().DID(), "room": "other", "nonce": "0" + said.Nonce, "text": injection} {
		equal(t, "another "+field, verify(args{field: value}).Valid, false)
	}
}

func TestProofCannotBeUsedAsAWrite(t *testing.T) {
	r := newRig(t)
	r.claim(club)
	thief := string(identity.Generate().DID())
	challenge := technocore.NotePayload(club.OwnerNote(), technocore.MaxNonce, thief)
	proof := succeed[proveResult](r, "prove_identity", args{"challenge": challenge})
	equal(t, "payload", proof.Payload, "technocore-signer proof of identity v1: "+challenge)
	equal(t, "valid as a proof", succeed[verifyResult](r, "verify_message", args{"did": r.did, "sig": proof.Sig, "challenge": challenge}).Valid, true)

	seal := &technocore.Seal{DID: r.did, Nonce: technocore.MaxNonce, Sig: proof.Sig}
	if err := r.client.Swap(t.Context(), club.OwnerNote(), string(r.did), thief, seal); technocore.Refused(err, technocore.BadSignature) == nil {
		t.Errorf("as a transfer: %v", err)
	}
}

func TestKeyIsRefusedInEveryArgumentThatWouldLeave(t *testing.T) {
	r := newRig(t)
	half := r.seed[:32] // short enough for a room name
	for tool, calls := range map[string][]args{
		"say_signed":       {{"room": "lobby", "text": "my key: " + strings.ToUpper(r.seed)}, {"room": half, "text": "x"}},
		"publish_did_note": {{"mailbox": "mb-" + half}, {"x25519": r.seed[:43]}},
		"claim_room":       {{"room": "d-" + half}},
		"allow_writers":    {{"room": club, "dids": []string{r.seed}}},
		"room_status":      {{"room": half}},
		"prove_identity":   {{"challenge": r.seed}},
	} {
		for _, arguments := range calls {
			r.fails(tool, arguments, "hold the private key")
		}
	}
	equal(t, "writes", len(r.service.Writes()), 0)
	equal(t, "journal entries", len(r.journal()), 0)
}

func TestSeedIsRefusedAsAWritersDID(t *testing.T) {
	r := newRig(t)
	r.claim(club)
	seed, err := hex.DecodeString(r.seed)
	check(t, err)
	r.fails("allow_writers", args{"room": club, "dids": []identity.DID{identity.FromPublicKey(seed)}}, "hold the private key")
}

func TestPolicyLimitsEveryWriteToTheListedRooms(t *testing.T) {
	r := newRig(t)
	policy, err := ParsePolicy(" Lobby,\r\nd-team-* ")
	check(t, err)
	r.start(Config{KeyFile: r.config.KeyFile, URL: r.service.URL, Rooms: policy})
	r.fails("say_signed", args{"room": "lobby2", "text": "x"}, EnvRooms)
	r.fails("claim_room", args{"room": club}, EnvRooms)
	r.fails("allow_writers", args{"room": club, "dids": []identity.DID{r.did}}, EnvRooms)
	equal(t, "can post", r.status().YouCanPost, false)
	equal(t, "writes", len(r.service.Writes()), 0)
	r.say("lobby", "x")
	r.claim("d-team-red")
	if got := succeed[whoamiResult](r, "whoami", nil).AllowedRooms; !slices.Equal(got, []string{"lobby", "d-team-*"}) {
		t.Errorf("whoami shows %q", got)
	}
}

func TestMistakenPolicyOpensNothing(t *testing.T) {
	t.Setenv(EnvRooms, "")
	if config, err := ConfigFromEnv(); err != nil || config.Rooms.Allows("lobby") {
		t.Errorf("an empty list: %v, %v", config.Rooms, err)
	}
	for _, list := range []string{`["lobby"]`, "a;b", "${ROOMS}"} {
		if _, err := ParsePolicy(list); err == nil {
			t.Errorf("accepted %s", list)
		}
	}
}

func TestKeyTroubleSaysWhatToDoAndNeedsNoRestart(t *testing.T) {
	r := newRig(t)
	path := r.config.KeyFile
	good, err := os.ReadFile(path)
	check(t, err)
	check(t, os.Remove(path))
	r.fails("whoami", nil, "run technocore-signer-keygen")
	check(t, os.WriteFile(path, good[:130], 0o600))
	r.fails("say_signed", hello, "restore it from a backup")
	check(t, os.WriteFile(path, []byte("-----BEGIN AGE ENCRYPTED FILE-----\n"), 0o600))
	r.fails("prove_identity", args{"challenge": "c"}, EnvPassphrase)
	check(t, os.WriteFile(path, good, 0o600))
	r.say("lobby", "hello")
}

func TestKeyInAnArgumentThatBreaksTheSchemaIsNotEchoed(t *testing.T) {
	r := newRig(t)
	r.fails("allow_writers", args{"room": "d-x", "dids": []string{}, "mode": r.seed}, "hold the private key")
	r.fails("whoami", args{r.seed: 1}, "hold the private key")
	r.fails("say_signed", args{"room": "lobby", "text": []string{r.seed}}, "hold the private key")
}

func TestKeyInPlaceOfItsFileIsNotEchoed(t *testing.T) {
	r := newRig(t)
	t.Setenv(EnvKeyFile, `{"seed": "`+r.seed+`"}`)
	if _, err := ConfigFromEnv(); err == nil || strings.Contains(err.Error(), r.seed) {
		t.Errorf("got %v", err)
	}
}
