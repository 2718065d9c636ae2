package signer

import (
	"encoding/json"
	"strings"
	"testing"

	"saydo/identity"
	"saydo/internal/technocore"
)

// record returns the arguments that check a stranger's message, which was signed with one nonce and shows another.
func record(signed string, shown any) args {
	key := identity.Generate()
	sig := technocore.Sign(key, technocore.MessagePayload("lobby", signed, "hello"))
	return args{"did": key.DID(), "sig": sig, "room": "lobby", "nonce": shown, "text": "hello"}
}

func TestAPaddedNonceIsFoundAndNamed(t *testing.T) {
	r := newRig(t)
	for signed, shown := range map[string]any{"007": 7, "00": "0", "0000000000000000042": "42"} {
		got := succeed[verifyResult](r, "verify_message", record(signed, shown))
		if !got.Valid || !strings.Contains(got.Detail, `"`+signed+`"`) {
			t.Errorf("%s: got %+v", signed, got)
		}
	}
	equal(t, "another number", succeed[verifyResult](r, "verify_message", record("007", 70)).Valid, false)
}

func TestANonceThatMayHaveBeenRoundedIsNotCalledForged(t *testing.T) {
	r := newRig(t)
	for _, nonce := range []string{"9007199254740993", "1767225600123456789", "9999999999999999999"} {
		equal(t, "as a string", succeed[verifyResult](r, "verify_message", record(nonce, nonce)).Valid, true)
		for _, want := range []string{"unverifiable, not forged", "not shown to be genuine", "rounded", "as a string"} {
			r.fails("verify_message", record(nonce, json.Number(nonce)), want)
		}
	}
	copied := succeed[verifyResult](r, "verify_message", record("1767225600123456789", "1767225600123456800"))
	if copied.Valid || !strings.Contains(copied.Detail, "rounded") {
		t.Errorf("rounded before it was quoted: got %+v", copied)
	}
}

func TestARecordWithNoSignatureIsUnverifiable(t *testing.T) {
	r := newRig(t)
	absent, null, empty := record("1", 1), record("1", 1), record("1", 1)
	delete(absent, "sig")
	null["sig"], empty["sig"] = nil, ""
	for _, arguments := range []args{absent, null, empty} {
		for _, want := range []string{"unverifiable, not forged", "not shown to be genuine", "remove its sig", "0.11", "ask its author"} {
			r.fails("verify_message", arguments, want)
		}
	}
	r.fails("verify_message", args{"did": r.did, "challenge": "who are you?"}, "proves nothing")
}

func TestRoomStatusPromisesNoClaim(t *testing.T) {
	r := newRig(t)
	r.service.Chatter("d-used", injection)
	r.service.SetNote(technocore.Room("d-frozen").CounterNote(), technocore.MaxNonce.String())
	for room, want := range map[string]string{
		"d-empty": "expired", "d-used": "has had messages", "d-frozen": "counter", "lobby": "starts with d-",
	} {
		text, failed := r.call("room_status", args{"room": room})
		possible := strings.Contains(text, `"may_be_claimable":true`)
		if failed || !strings.Contains(text, want) || strings.Contains(text, `"claimable"`) || possible != (room == "d-empty") {
			t.Errorf("%s: got %s", room, text)
		}
	}
}

func TestARefusedClaimSaysThatAnEmptyRoomMayHaveExpired(t *testing.T) {
	r := newRig(t)
	r.service.Chatter("d-used", injection)
	for _, want := range []string{"nothing was written", "even if they have expired", "claim it before"} {
		r.fails("claim_room", args{"room": "d-used"}, want)
	}
}
