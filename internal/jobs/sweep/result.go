package sweep

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"saydo/internal/jobs/sweep/roster"
	"saydo/internal/registry/revocation"
	"saydo/internal/report"
	"saydo/internal/target/listing"
	"saydo/receipt"
)

// An Ending says how a server's job ended.
type Ending string

// The endings. Only Measured comes with a receipt, and only HarnessFailed is worth another try.
const (
	Measured      Ending = "measured"
	NotInstalled  Ending = "not-installed"
	TimedOut      Ending = "timed-out"
	TooLarge      Ending = "too-large"
	HarnessFailed Ending = "harness-failed"
)

// An Attempt is what one run of a job came to.
type Attempt struct {
	Ending    Ending  `json:"ending"`
	Reason    string  `json:"reason,omitempty"`
	Installed bool    `json:"installed"`
	Number    int     `json:"attempts,omitempty"`
	Seconds   float64 `json:"seconds,omitempty"`
}

// A Result is all that is known of one server of a sweep.
type Result struct {
	Server string `json:"server"`
	// Launch is how the list said to start it, if it did.
	Launch *listing.Launch `json:"launch,omitempty"`
	Attempt
	// Summary is read from the verified receipt, and is nil without one.
	Summary *report.Summary `json:"result,omitempty"`
	// Receipt is its path in the report's folder.
	Receipt string `json:"receipt,omitempty"`
	// Page is the path there of the page that shows the run, and checks its receipt.
	Page string `json:"page,omitempty"`
	// Revocation is nil unless a registry has revoked the server.
	Revocation *revocation.Revocation `json:"revocation,omitempty"`
	// Unpublished says why the registry did not take the receipt.
	Unpublished string `json:"unpublished,omitempty"`
}

// Status returns the outcome, or the ending if there was none. A revocation overrules both.
func (r Result) Status() string {
	if r.Revocation != nil {
		return statusRevoked
	}
	if r.Summary != nil {
		return string(r.Summary.Outcome)
	}
	return string(r.Ending)
}

// Row returns the id of the server's row. It is also the end of its files' names, as two packages can have one slug.
func (r Result) Row() string {
	identity := []byte(r.Server)
	if r.Launch != nil { // One package may be listed with several.
		identity = fmt.Appendf(identity, " %q", *r.Launch)
	}
	return fmt.Sprintf("%.4x", sha256.Sum256(identity))
}

// Resolved returns the version that ran, if the list did not name it.
func (r Result) Resolved() string {
	name, _, _ := strings.Cut(r.Server, " ")
	if r.Summary == nil || strings.HasSuffix(name, r.Summary.Subject.Version) {
		return ""
	}
	return r.Summary.Subject.Version
}

// Detail says why the server is revoked or not conformant, or why nothing was established.
func (r Result) Detail() string {
	if r.Revocation != nil {
		return r.Revocation.String()
	}
	if r.Summary != nil && len(r.Summary.Failures) > 0 {
		return r.Summary.Failures[0]
	}
	return r.Reason
}

// MoreFailures counts the failures that [Result.Detail] leaves out.
func (r Result) MoreFailures() int {
	if r.Summary == nil {
		return 0
	}
	if r.Revocation != nil {
		return len(r.Summary.Failures)
	}
	return max(len(r.Summary.Failures)-1, 0)
}

// storeResult stores a server's result, unless it has one.
func (d *Database) storeResult(ctx context.Context, j job, a Attempt, files receipt.Files) error {
	text, err := json.Marshal(a)
	if err != nil {
		return err
	}
	const update = `UPDATE saydo_servers SET state = 'done', ending = $1, attempt = $2, receipt = $3, anchor = $4
		WHERE sweep = $5 AND server = $6 AND state = 'queued'`
	return d.exec(ctx, update, string(a.Ending), string(text), files.Receipt, files.Anchor, j.Sweep, j.Server)
}

// result reads a server's result, and its receipt if it has one.
func (d *Database) result(ctx context.Context, id, server string) (Result, *receipt.Receipt, error) {
	r := Result{Server: roster.Shown(server)}
	var attempt []byte
	var files receipt.Files
	const query = `SELECT attempt, receipt, anchor FROM saydo_servers
		WHERE sweep = $1 AND server = $2 AND state <> 'queued'`
	err := d.db.QueryRowContext(ctx, query, id, server).Scan(&attempt, &files.Receipt, &files.Anchor)
	if err == nil {
		err = json.Unmarshal(attempt, &r.Attempt)
	}
	if err != nil || r.Ending != Measured {
		return r, nil, err
	}
	sealed, invalid := receipt.Verify(files)
	if invalid == nil {
		r.Summary, r.Reason = report.Summarize(sealed.Content, sealed.Head), cmp.Or(sealed.Reason, r.Reason)
	} else {
		r.Ending, r.Reason = HarnessFailed, "the stored receipt does not verify: "+invalid.Error()
	}
	return r, sealed, nil
}
