package signer

import (
	"os"
	"slices"
	"testing"
	"time"

	"saydo/internal/technocore"
)

func (r *rig) journal() (entries []entry) {
	r.t.Helper()
	check(r.t, readJournal(r.journalPath(), func(e entry) { entries = append(entries, e) }))
	return entries
}

func TestNonceIsOnDiskBeforeTheRequestLeaves(t *testing.T) {
	r := newRig(t)
	onDisk := make(chan technocore.Nonce, 1)
	r.service.Break(script(after(func() {
		saved, _ := openSidecar(r.sidecarPath(), os.DevNull)
		onDisk <- saved.Last[sequenceOf(r.did, kindMessage, "lobby")]
	}, served)))
	sent := r.say("lobby", "hello").Nonce
	equal(t, "nonce", (<-onDisk).String(), sent)
}

func TestNoncesRiseWhenTheClockStepsBackAndTheSidecarIsHarmed(t *testing.T) {
	for name, harm := range map[string]func(path string) error{
		"intact":    func(string) error { return nil },
		"lost":      os.Remove,
		"emptied":   func(path string) error { return os.Truncate(path, 0) },
		"cut short": func(path string) error { return os.Truncate(path, 40) },
		"null":      func(path string) error { return os.WriteFile(path, []byte("null"), 0o600) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.freeze(time.UnixMilli(5000))
			r.say("lobby", "one")
			check(t, harm(r.sidecarPath()))
			r.start(r.config)
			r.freeze(time.UnixMilli(10))
			equal(t, "same room", r.say("lobby", "two").Nonce, "5001")
			equal(t, "other room", r.say("other", "two").Nonce, "10")
			equal(t, "writes", len(r.service.Writes()), 3)
		})
	}
}

func TestWithEveryFileLostTheServiceSuppliesTheFloor(t *testing.T) {
	for _, clock := range []int64{10, 9e12} { // behind the used nonce, and exactly on it
		r := newRig(t)
		r.freeze(time.UnixMilli(9e12))
		r.say("lobby", "one")
		check(t, os.Remove(r.sidecarPath()))
		check(t, os.Remove(r.journalPath()))
		r.freeze(time.UnixMilli(clock))
		equal(t, "nonce", r.say("lobby", "two").Nonce, "9000000000001")
		r.wantLobby("one", "two")
	}
}

func TestNothingLeavesIfItCannotBeRecorded(t *testing.T) {
	for _, suffix := range []string{".nonces.new", ".journal"} {
		r := newRig(t)
		check(t, os.Mkdir(r.config.KeyFile+suffix, 0o700))
		r.fails("say_signed", hello, "nothing was sent")
		equal(t, "writes", len(r.service.Writes()), 0)
	}
}

func TestJournalHoldsEverythingSignedEvenAfterATornLine(t *testing.T) {
	r := newRig(t)
	check(t, os.WriteFile(r.journalPath(), []byte(`{"time":"20`), 0o600))
	r.claim("d-x")
	r.fails("say_signed", args{"room": "events", "text": "refused"}, "only the service")
	succeed[proveResult](r, "prove_identity", args{"challenge": "c"})

	var kinds []entryKind
	for _, e := range r.journal() {
		kinds = append(kinds, e.Kind)
		if signature, _ := e.Sig.Bytes(); !r.did.Verify([]byte(e.Payload), signature) {
			t.Errorf("does not verify: %+v", e)
		}
	}
	if !slices.Equal(kinds, []entryKind{kindOwnership, kindMessage, kindProof}) {
		t.Errorf("the journal holds %q", kinds)
	}
}
