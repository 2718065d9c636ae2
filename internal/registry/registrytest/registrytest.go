// Package registrytest makes receipts and registries for tests. Start with [New] or [Sound].
package registrytest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"saydo/identity"
	"saydo/internal/home"
	"saydo/internal/registry"
	"saydo/internal/report/reporttest"
	"saydo/receipt"
)

// Day is the unit of a claim's age.
const Day = 24 * time.Hour

// A Change alters a run before it is sealed.
type Change func(*receipt.Content)

// Sound returns a run of an hour ago that is warranted for whoever trusts the key, with changes applied.
// The purl's version is its last "@".
func Sound(purl string, supplier identity.DID, changes ...Change) receipt.Content {
	c := reporttest.Passing(2)
	at := strings.LastIndex(purl, "@")
	kind, name, _ := strings.Cut(strings.TrimPrefix(purl[:at], "pkg:"), "/")
	c.Subject = receipt.Subject{Name: name, Version: purl[at+1:], PURL: purl}
	c.Artifact.Source = receipt.Source(kind)
	if kind == "generic" {
		c.Artifact.Source = receipt.Command
	}
	c.Contract.Suppliers = []identity.DID{supplier}
	Code(purl)(&c)
	Aged(time.Hour)(&c)
	for _, change := range changes {
		change(&c)
	}
	c.Outcome, c.Established = receipt.Decide(c)
	return c
}

// Aged dates a run.
func Aged(age time.Duration) Change {
	return func(c *receipt.Content) { c.GeneratedAt = time.Now().Add(-age) }
}

// Code makes a run one of the given code, which the declaration names.
func Code(code string) Change {
	return func(c *receipt.Content) {
		c.Artifact.Digest = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(code)))
		c.Contract.Artifacts = []string{c.Artifact.Digest}
	}
}

// Broken adds a failure.
func Broken(c *receipt.Content) {
	failure := reporttest.Failing().Verdicts[2]
	if c.Contract.Inferred {
		failure.Origin = receipt.Baseline
	}
	c.Verdicts = append(c.Verdicts, failure)
}

// Hazardous gives a run the hazards and the flows of [reporttest.Hazardous].
func Hazardous(c *receipt.Content) {
	sample := reporttest.Hazardous()
	c.Hazards, c.Flows = sample.Hazards, sample.Flows
}

// AsCommand makes a run one of a command, whatever its purl.
func AsCommand(c *receipt.Content) { c.Artifact.Source = receipt.Command }

// Inferred takes the declaration away.
func Inferred(c *receipt.Content) { *c = reporttest.Undeclared(*c) }

// A Rig is a new registry, and a key that its reader trusts.
type Rig struct {
	*registry.Registry
	T      testing.TB
	Home   home.Folders
	Issuer *identity.Key
}

// New returns a rig that lasts as long as the test.
func New(t testing.TB) *Rig {
	r := &Rig{T: t, Home: home.Folders{Data: t.TempDir()}, Issuer: identity.Generate()}
	r.Reopen()
	t.Cleanup(func() { r.Close() })
	return r
}

// Reopen opens the registry, which must be closed.
func (r *Rig) Reopen() {
	r.T.Helper()
	var err error
	r.Registry, err = registry.Open(r.T.Context(), r.Home)
	r.Must(err)
}

// Replace puts a copy of a stored registry's folder in the place of the rig's.
func (r *Rig) Replace(folder string) {
	r.T.Helper()
	dir := registry.Dir(r.Home)
	r.Must(errors.Join(r.Close(), os.RemoveAll(dir), os.CopyFS(dir, os.DirFS(folder))))
	r.Must(os.Chmod(filepath.Join(dir, "log.key.json"), 0o600))
	r.Reopen()
}

// Must ends the test on an error.
func (r *Rig) Must(err error) {
	r.T.Helper()
	if err != nil {
		r.T.Fatal(err)
	}
}

// Trusted returns the reader's keys.
func (r *Rig) Trusted() []identity.DID { return []identity.DID{r.Issuer.DID()} }

// Seal returns a [Sound] run that key has issued, of a declaration that the trusted key signed.
func (r *Rig) Seal(key *identity.Key, purl string, changes ...Change) receipt.Files {
	r.T.Helper()
	files, _, err := receipt.Seal(Sound(purl, r.Issuer.DID(), changes...), key)
	r.Must(err)
	return files
}

// Add publishes a run by the trusted key.
func (r *Rig) Add(purl string, changes ...Change) registry.Acknowledgement {
	r.T.Helper()
	return r.AddBy(r.Issuer, purl, changes...)
}

// AddBy publishes a run by any key, or by none.
func (r *Rig) AddBy(key *identity.Key, purl string, changes ...Change) registry.Acknowledgement {
	r.T.Helper()
	ack, err := r.Publish(r.T.Context(), r.Seal(key, purl, changes...), 0)
	r.Must(err)
	return ack
}

// Query parses a subject.
func (r *Rig) Query(subject string) registry.Query {
	r.T.Helper()
	q, err := registry.ParseQuery(subject)
	r.Must(err)
	return q
}

// Withdraw revokes a subject.
func (r *Rig) Withdraw(subject, reason string) registry.Acknowledgement {
	r.T.Helper()
	ack, err := r.Revoke(r.T.Context(), r.Query(subject), reason)
	r.Must(err)
	return ack
}
