package signer

import (
	"slices"
	"strings"
	"testing"

	"saydo/identity"
	"saydo/internal/technocore"
	"saydo/internal/technocore/standin"
)

const club technocore.Room = "d-club"

func (r *rig) allow(m mode, dids ...identity.DID) allowResult {
	r.t.Helper()
	return succeed[allowResult](r, "allow_writers", args{"room": club, "mode": m, "dids": append([]identity.DID{}, dids...)})
}

func (r *rig) status() statusResult {
	r.t.Helper()
	return succeed[statusResult](r, "room_status", args{"room": club})
}

func (r *rig) wantWriters(want ...identity.DID) {
	r.t.Helper()
	equal(r.t, "allow-list", r.service.Note(club.WritersNote()), joinDIDs(want))
}

func TestOwnerDecidesWhoPosts(t *testing.T) {
	owner := newRig(t)
	guest, third := rigOn(t, owner.service), identity.Generate().DID()
	equal(t, "claimable", owner.status().MayBeClaimable, true)
	equal(t, "new claim", owner.claim(club).AlreadyOwned, false)
	equal(t, "if_absent", owner.service.Writes()[0].IfAbsent, true)
	equal(t, "repeated claim", owner.claim(club).AlreadyOwned, true)

	guest.fails("claim_room", args{"room": club}, "another key owns")
	guest.fails("allow_writers", args{"room": club, "dids": []identity.DID{guest.did}}, "only the room's owner")
	equal(t, "signed by the guest", len(guest.journal()), 0)
	guest.fails("say_signed", args{"room": club, "text": "x"}, "not among its writers")
	equal(t, "guest can post", guest.status().YouCanPost, false)

	owner.allow(modeAdd, guest.did, guest.did)
	succeed[allowResult](owner, "allow_writers", args{"room": club, "dids": []identity.DID{third, guest.did}})
	owner.wantWriters(guest.did, third)
	guest.say(club, "in")
	if got := guest.status(); !got.YouCanPost || got.YouOwn || got.MayBeClaimable || !got.SignedOnly || got.LastSeq != 1 ||
		got.Untrusted.Owner != owner.did || !slices.Equal(got.Untrusted.Writers, []identity.DID{guest.did, third}) {
		t.Errorf("got %+v", got)
	}

	owner.allow(modeRemove, guest.did)
	owner.wantWriters(third)
	owner.allow(modeReplace, guest.did)
	owner.wantWriters(guest.did)
	equal(t, "writers left", len(owner.allow(modeReplace).Writers), 0)
	owner.wantWriters(owner.did)
	guest.fails("say_signed", args{"room": club, "text": "x"}, "not among its writers")
}

func TestImpossibleOwnershipWritesSayWhy(t *testing.T) {
	r := newRig(t)
	r.service.Chatter("d-used", injection)
	r.fails("claim_room", args{"room": "x-d-y"}, "starts with d-")
	r.fails("claim_room", args{"room": "d-used"}, "has had messages")
	r.fails("allow_writers", args{"room": club, "dids": []identity.DID{r.did}}, "claim it first")
	r.claim(club)
	r.fails("allow_writers", args{"room": club, "dids": []string{string(r.did), "bob"}}, "entry 2 of dids")
	r.fails("allow_writers", args{"room": club, "dids": []string{}}, "dids is empty")
	r.fails("allow_writers", args{"room": club, "dids": []identity.DID{r.did}, "mode": "transfer"}, "mode")

	var crowd []identity.DID
	for range 143 {
		crowd = append(crowd, identity.Generate().DID())
	}
	r.allow(modeAdd, crowd...)
	r.fails("allow_writers", args{"room": club, "dids": []identity.DID{identity.Generate().DID()}}, "144 writers")
	r.wantWriters(crowd...)
}

func TestOwnershipNonceStartsAboveTheSharedCounter(t *testing.T) {
	r := newRig(t)
	r.service.SetNote(club.CounterNote(), "9300000000000000001") // above int64
	r.claim(club)
	if writes := r.service.Writes(); len(writes) != 1 || writes[0].Nonce != "9300000000000000002" {
		t.Errorf("sent %+v", writes)
	}
	for counter, want := range map[string]string{"9999999999999999998": "freeze", "9999999999999999999": "last possible", injection: "format"} {
		r.service.SetNote(club.CounterNote(), counter)
		r.fails("allow_writers", args{"room": club, "mode": modeReplace, "dids": []string{}}, want)
	}
	equal(t, "writes", len(r.service.Writes()), 1)
}

func TestClaimWarnsOfAnInheritedAllowList(t *testing.T) {
	r := newRig(t)
	r.service.SetNote(club.WritersNote(), injection+" "+string(identity.Generate().DID()))
	if got := r.claim(club); got.InheritedWriters != 1 || !strings.Contains(got.Detail, "allow_writers") {
		t.Errorf("got %+v", got)
	}
	equal(t, "writers shown", len(r.status().Untrusted.Writers), 1)
}

func TestLosingARaceToClaimIsAFailure(t *testing.T) {
	for _, fault := range []standin.Fault{served, answer(409), answer(502)} {
		r := newRig(t)
		r.service.Break(script(after(func() { r.service.SetNote(club.OwnerNote(), injection) }, fault)))
		r.fails("claim_room", args{"room": club}, "another key owns")
	}
}

func TestConcurrentChangeToTheWritersIsKept(t *testing.T) {
	r := newRig(t)
	r.claim(club)
	theirs, ours := identity.Generate().DID(), identity.Generate().DID()
	r.service.Break(script(
		after(func() { r.service.SetNote(club.WritersNote(), string(theirs)) }, served),
		after(func() { r.service.SetNote(club.CounterNote(), "9000000000000000000") }, served),
	))
	r.allow(modeAdd, ours)
	r.wantWriters(theirs, ours)
}

func TestNoteWritesSurviveALostReply(t *testing.T) {
	guest := identity.Generate().DID()
	for name, fault := range lostReplies {
		t.Run(name, func(t *testing.T) {
			for _, landed := range []bool{true, false} {
				r, fault, writes := newRig(t), fault, 6
				if landed {
					fault, writes = landing(fault), 3
				}
				r.service.Break(script(fault))
				equal(t, "claim", r.claim(club), claimResult{outcome: outcome{Status: statusWritten}, Room: club, DID: r.did})
				r.service.Break(script(fault))
				equal(t, "allow", r.allow(modeAdd, guest).Status, statusWritten)
				r.service.Break(script(fault))
				equal(t, "publish", succeed[publishResult](r, "publish_did_note", nil).Status, statusWritten)
				r.wantWriters(guest)
				equal(t, "writes", len(r.service.Writes()), writes)
			}
		})
	}
}

func TestNoteWriteThatCannotBeReadBackIsUnknown(t *testing.T) {
	r := newRig(t)
	r.service.Break(outage(landing(answer(502))))
	equal(t, "status", r.claim(club).Status, statusUnknown)
	equal(t, "writes", len(r.service.Writes()), 1)
	r.fails("publish_did_note", nil, "nothing was written") // its first read fails, so it sends nothing
}

func TestIdentityNoteKeepsOtherTokens(t *testing.T) {
	const x25519 = "x25519:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAE"
	mailbox := args{"mailbox": "mb-p-new"}
	for name, c := range map[string]struct {
		legacy, before string
		arguments      args
		want           string
	}{
		"first note":         {"", "", mailbox, "ME mailbox:mb-p-new"},
		"refresh":            {"", "ME mailbox:mb-old " + injection, nil, "ME mailbox:mb-old " + injection},
		"new mailbox":        {"", "ME " + x25519 + " mailbox:mb-old delegate: a b", mailbox, "ME mailbox:mb-p-new " + x25519 + " delegate: a b"},
		"spaced mailbox":     {"", "ME mailbox: mb-old other", mailbox, "ME mailbox:mb-p-new other"},
		"new encryption key": {"", "ME x25519:old mailbox:mb-old", args{"x25519": x25519[7:] + "="}, "ME " + x25519 + " mailbox:mb-old"},
		"from legacy":        {"ME " + x25519, "", mailbox, "ME mailbox:mb-p-new " + x25519},
		"vandalised":         {"", injection + " mailbox:mb-theirs", nil, "ME"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			mine, note := strings.NewReplacer("ME", string(r.did)).Replace, technocore.IdentityNote(r.did)
			r.service.SetNote(technocore.LegacyIdentityNote(r.did), mine(c.legacy))
			r.service.SetNote(note, mine(c.before))
			got := succeed[publishResult](r, "publish_did_note", c.arguments)
			equal(t, "note", r.service.Note(note), mine(c.want))
			equal(t, "replaced", got.Replaced, name == "vandalised")
			equal(t, "signature", r.service.Writes()[0].Sig, "")
		})
	}
}

func TestIdentityNoteMergesAConcurrentChange(t *testing.T) {
	r := newRig(t)
	note := technocore.IdentityNote(r.did)
	r.service.Break(script(after(func() { r.service.SetNote(note, string(r.did)+" "+injection) }, served)))
	equal(t, "kept", succeed[publishResult](r, "publish_did_note", args{"mailbox": "mb-x"}).KeptTokens, 1)
	equal(t, "note", r.service.Note(note), string(r.did)+" mailbox:mb-x "+injection)
}
