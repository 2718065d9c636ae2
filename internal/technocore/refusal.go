package technocore

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"regexp"
	"strings"
	"time"
)

// ErrUncertain is wrapped by the error of a request that left and got no clear answer. If it was a write, it may have
// landed. After any other error, it has not.
var ErrUncertain = errors.New("no clear answer from the service")

// A Reason is why the service refused a request, in our words.
type Reason string

// The reasons that a [Refusal] gives.
const (
	StaleNonce   Reason = "the nonce is not above the last one used"
	Conflict     Reason = "the note changed while it was being written"
	RateLimited  Reason = "it asks this address to wait"
	RoomBudget   Reason = "this address has created as many rooms as it may for now"
	Duplicate    Reason = "the room has just seen this text too often; reword it, or wait a minute"
	NotListed    Reason = "the room is owned, and this key is not among its writers; ask the owner to add it"
	AlreadyOwned Reason = "another key owns the room; choose another name"
	NotOwnable   Reason = "the room cannot be owned; choose a name that starts with d-"
	NoOwner      Reason = "the room has no owner; claim it first"
	NotOwner     Reason = "only the room's owner may change its writers"
	ServerOnly   Reason = "only the service itself writes there; choose another room"
	BadSignature Reason = "it does not accept the signature; the instance may speak a newer protocol"
	Full         Reason = "it has no space for new rooms or notes; use an existing one, or try later"
	Redirected   Reason = "it redirects, and redirects are not followed; set TECHNOCORE_URL to the final address"
	NotFound     Reason = "it has no such address; check TECHNOCORE_URL"
	Unexplained  Reason = "it gave no reason that is known here; check TECHNOCORE_URL"

	HasMessages Reason = "the room has had messages, so nobody can claim it, even if they have expired; " +
		"choose a new name, and claim it before anyone posts there"
)

// A Refusal is a request that the service did not carry out.
type Refusal struct {
	Status     int // 0 if the request was held back because of an earlier Retry-After
	Reason     Reason
	Floor      Nonce         // with StaleNonce, the last nonce used
	RetryAfter time.Duration // how long the service asks us to stay away
}

func (r *Refusal) Error() string {
	text := "the service refused"
	if r.Status != 0 {
		text += fmt.Sprintf(" (HTTP %d)", r.Status)
	}
	text += ": " + string(r.Reason)
	if r.RetryAfter > 0 {
		text += fmt.Sprintf("; try again in %.0f seconds", math.Ceil(r.RetryAfter.Seconds()))
	}
	return text
}

// Refused returns the refusal in err's chain if it has the given reason, else nil.
func Refused(err error, reason Reason) *Refusal {
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Reason == reason {
		return refusal
	}
	return nil
}

var (
	staleNonce = regexp.MustCompile(`nonce \d+ (?:is not greater than |was already used .*\(last )(\d+)`)

	reasonByStatus = map[int]Reason{
		http.StatusNotFound:            NotFound,
		http.StatusConflict:            Conflict,
		http.StatusUnprocessableEntity: Duplicate,
		http.StatusTooManyRequests:     RateLimited,
	}
	reasonByPhrase = []struct {
		phrase string
		reason Reason
	}{
		{"room-creation budget", RoomBudget},
		{"is not listed", NotListed},
		{"already owned", AlreadyOwned},
		{"already has messages", HasMessages},
		{"cannot be owned", NotOwnable},
		{"has no owner", NoOwner},
		{"only the owner", NotOwner},
		{"by the server only", ServerOnly},
		{"signature does not verify", BadSignature},
		{"limit reached", Full},
	}
)

// classify reads a refusal's first line only: the lines after it quote messages and notes, which could pose as one.
func classify(status int, body string) *Refusal {
	line, _, _ := strings.Cut(body, "\n")
	if match := staleNonce.FindStringSubmatch(line); match != nil && reasonByStatus[status] == "" {
		if floor, err := ParseNonce(match[1]); err == nil {
			return &Refusal{Status: status, Reason: StaleNonce, Floor: floor}
		}
	}
	refusal := &Refusal{Status: status, Reason: Unexplained}
	if status < http.StatusBadRequest {
		refusal.Reason = Redirected
	}
	if reason, ok := reasonByStatus[status]; ok {
		refusal.Reason = reason
		if reason != RateLimited {
			return refusal
		}
	}
	for _, known := range reasonByPhrase {
		if strings.Contains(line, known.phrase) {
			refusal.Reason = known.reason
			break
		}
	}
	return refusal
}
