package signer

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"saydo/internal/limits"
	"saydo/internal/technocore"
	"saydo/internal/technocore/standin"
)

var hello = args{"room": "lobby", "text": "hello"}

func TestMessageIsSignedAsSweptAndSaysSo(t *testing.T) {
	r := newRig(t)
	r.service.Chatter("lobby", injection)
	clean, swept := r.say("lobby", "a|b <&>"), r.say("lobby", " two\r\nlines\u200d")
	if clean.Swept || clean.Seq != 2 || !swept.Swept || swept.Text != "two  lines" || swept.Status != statusWritten {
		t.Errorf("got %+v and %+v", clean, swept)
	}
	r.wantLobby(injection, "a|b <&>", "two  lines")
}

func TestSameTextTwiceOnPurposeIsPostedTwice(t *testing.T) {
	r := newRig(t)
	r.say("lobby", "ok")
	r.say("lobby", "ok")
	r.wantLobby("ok", "ok")
}

func TestBadMessageIsRefusedBeforeAnythingIsSent(t *testing.T) {
	r := newRig(t)
	r.fails("say_signed", args{"room": "room-owners|d-x", "text": "x"}, "a room name is")
	r.fails("say_signed", args{"room": "../kv/x", "text": "x"}, "a room name is")
	r.fails("say_signed", args{"room": "lobby", "text": "\u200b\n"}, "no visible characters")
	r.fails("say_signed", args{"room": "lobby", "text": strings.Repeat("中", 4097)}, "4097 characters")
	equal(t, "writes", len(r.service.Writes()), 0)
}

func TestMessageWhoseReplyIsLostIsFoundAndNotSentAgain(t *testing.T) {
	for name, fault := range lostReplies {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.service.Break(script(landing(fault)))
			got := r.say("lobby", "hello")
			equal(t, "status", got.Status, statusWritten)
			equal(t, "seq", got.Seq, 1)
			equal(t, "writes", len(r.service.Writes()), 1)
		})
	}
}

func TestMessageThatWasLostIsSentAgainByteForByte(t *testing.T) {
	for name, fault := range lostReplies {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.service.Break(script(fault))
			equal(t, "status", r.say("lobby", "hello").Status, statusWritten)
			r.wantLobby("hello")
			if writes := r.service.Writes(); len(writes) != 2 || writes[0] != writes[1] {
				t.Errorf("sent %+v", writes)
			}
		})
	}
}

func TestTimedOutMessageIsPostedOnce(t *testing.T) {
	r := newRig(t)
	r.client, _ = technocore.NewClient(r.service.URL, time.Second)
	r.service.Break(script(landing(func(_ http.ResponseWriter, r *http.Request, _ func(http.ResponseWriter)) { <-r.Context().Done() })))
	equal(t, "status", r.say("lobby", "hello").Status, statusWritten)
	r.wantLobby("hello")
}

func TestMessageHiddenByAStaleReadIsPostedOnce(t *testing.T) {
	r := newRig(t)
	writes, empty := script(landing(answer(502))), standin.New(t)
	r.service.Break(func(w http.ResponseWriter, request *http.Request, serve func(http.ResponseWriter)) {
		if request.Method == http.MethodGet {
			empty.ServeHTTP(w, request)
			return
		}
		writes(w, request, serve)
	})
	equal(t, "status", r.say("lobby", "hello").Status, statusWritten)
	r.wantLobby("hello")
}

func TestMessageThatAProxySendsTwiceIsPostedOnce(t *testing.T) {
	r := newRig(t)
	r.service.Break(script(landing(served)))
	equal(t, "status", r.say("lobby", "hello").Status, statusWritten)
	r.wantLobby("hello")
}

func TestSecondCopyRefusedAsADuplicateIsNoFailure(t *testing.T) {
	r := newRig(t)
	r.service.Break(script(landing(answer(http.StatusUnprocessableEntity))))
	equal(t, "status", r.say("lobby", "hello").Status, statusWritten)
	r.wantLobby("hello")
}

func TestSomethingThatIsNotTechnocoreIsReadOnce(t *testing.T) {
	r := newRig(t)
	var requests atomic.Int64
	r.service.Break(after(func() { requests.Add(1) }, answer(http.StatusOK)))
	r.fails("claim_room", args{"room": "d-x"}, "nothing was written: the reply is not in technocore's format")
	equal(t, "requests", requests.Load(), 1)
	equal(t, "status", r.say("lobby", "hello").Status, statusUnknown)
	equal(t, "requests", requests.Load(), 3)
}

func TestMessageBuriedByOthersIsUnknownAndNotSentAgain(t *testing.T) {
	r := newRig(t)
	flood := func() { r.service.Chatter("lobby", slices.Repeat([]string{injection}, technocore.MaxView)...) }
	r.service.Break(script(landing(after(flood, answer(502)))))
	equal(t, "status", r.say("lobby", "hello").Status, statusUnknown)
	equal(t, "writes", len(r.service.Writes()), 1)
}

func TestRefusalAfterALostReplyIsUnknownNotFailed(t *testing.T) {
	r := newRig(t)
	r.service.Break(script(answer(502), answer(403), answer(403), answer(403)))
	equal(t, "status", r.say("lobby", "hello").Status, statusUnknown)
}

func TestCallingAgainAfterUnknownNeverPostsTwice(t *testing.T) {
	for name, c := range map[string]struct {
		fault   standin.Fault
		between bool
		want    []string
	}{
		"it had landed":                 {landing(answer(502)), false, []string{"hello"}},
		"it had not":                    {answer(502), false, []string{"hello"}},
		"it had landed, another passed": {landing(answer(502)), true, []string{"hello", "other"}},
		"it had not, another passed":    {answer(502), true, []string{"other", "hello"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.service.Break(outage(c.fault))
			equal(t, "first call", r.say("lobby", "hello").Status, statusUnknown)
			equal(t, "during the outage", r.say("lobby", "hello").Status, statusUnknown)
			equal(t, "writes with no read-back", len(r.service.Writes()), 1)
			r.service.Break(nil)
			r.start(r.config)
			if c.between {
				r.say("lobby", "other")
			}
			equal(t, "after the outage", r.say("lobby", "hello").Status, statusWritten)
			r.wantLobby(c.want...)
		})
	}
}

func TestMuchLaterTheSameTextIsANewMessage(t *testing.T) {
	r := newRig(t)
	r.service.Break(outage(landing(answer(502))))
	r.say("lobby", "hello")
	r.service.Break(nil)
	r.freeze(time.Now().Add(limits.SignerDoubt + time.Minute))
	r.say("lobby", "hello")
	r.wantLobby("hello", "hello")
}

func TestShortRetryAfterIsWaitedOut(t *testing.T) {
	for _, status := range []int{429, 503} {
		r := newRig(t)
		r.service.Break(script(answer(status, "Retry-After", "1")))
		start := time.Now()
		equal(t, "status", r.say("lobby", "hello").Status, statusWritten)
		if waited := time.Since(start); waited < time.Second {
			t.Errorf("%d: came back after %v", status, waited)
		}
		r.wantLobby("hello")
	}
}

func TestLongRetryAfterHoldsBackLaterWritesButNotReads(t *testing.T) {
	for _, wait := range []string{"3600", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)} {
		r := newRig(t)
		r.service.Break(script(answer(429, "Retry-After", wait)))
		r.fails("say_signed", hello, "try again in 3")
		r.fails("claim_room", args{"room": "d-x"}, "try again in 3")
		succeed[statusResult](r, "room_status", args{"room": "lobby"})
		equal(t, "writes", len(r.service.Writes()), 1)
	}
}

func TestSpentRoomBudgetLeavesOtherRoomsOpen(t *testing.T) {
	r := newRig(t)
	r.service.Break(script(func(w http.ResponseWriter, _ *http.Request, _ func(http.ResponseWriter)) {
		w.Header().Set("Retry-After", "86400")
		http.Error(w, "429 room-creation budget spent", http.StatusTooManyRequests)
	}))
	r.fails("say_signed", args{"room": "new", "text": "x"}, "try again in 86400 seconds")
	r.say("lobby", "hello")
	r.wantLobby("hello")
}

func TestRefusalsAreGivenInOurOwnWords(t *testing.T) {
	r := newRig(t)
	for status, want := range map[int]string{400: "HTTP 400", 403: "HTTP 403", 404: "TECHNOCORE_URL", 422: "too often"} {
		r.service.Break(answer(status))
		r.fails("say_signed", hello, want)
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	r := newRig(t)
	var followed atomic.Bool
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { followed.Store(true) }))
	defer elsewhere.Close()
	r.service.Break(answer(307, "Location", elsewhere.URL))
	r.fails("say_signed", hello, "redirects are not followed")
	equal(t, "followed", followed.Load(), false)
}

func TestMessageThatNeverLeftIsAPlainFailure(t *testing.T) {
	r := newRig(t)
	r.start(Config{KeyFile: r.config.KeyFile, URL: strings.Replace(r.service.URL, "http:", "https:", 1)}) // no handshake
	r.fails("say_signed", hello, "nothing was posted: cannot reach")
}
