package registry_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"saydo/identity"
	"saydo/internal/problem"
	rt "saydo/internal/registry/registrytest"
	"saydo/internal/registry/status"
	"saydo/receipt"
)

const notes = "pkg:npm/notes@1.4.0"

func expect(r *rt.Rig, verdict status.Verdict, subjects ...string) (s status.Status) {
	r.T.Helper()
	for _, subject := range subjects {
		var err error
		s, err = r.Status(r.T.Context(), r.Query(subject), r.Trusted())
		r.Must(err)
		if s.Verdict != verdict {
			r.T.Errorf("%s is %s, want %s\n%s", subject, s.Verdict, verdict, s.Text())
		}
	}
	return s
}

func TestPublishRefusesWhatItCannotStandBehind(t *testing.T) {
	r := rt.New(t)
	changed := r.Seal(r.Issuer, notes)
	changed.Receipt = bytes.Replace(changed.Receipt, []byte("no file was written"), []byte("no file was changed"), 1)
	for want, files := range map[string]receipt.Files{
		"invalid":    changed,
		"future":     r.Seal(r.Issuer, notes, rt.Aged(-time.Hour)),
		"no subject": r.Seal(r.Issuer, notes, func(c *receipt.Content) { c.Subject.Name, c.Subject.PURL = " ", " " }),
		"longer":     r.Seal(r.Issuer, "pkg:npm/"+strings.Repeat("a", 2000)+"@1"),
	} {
		if _, err := r.Publish(t.Context(), files, 0); err == nil || !strings.Contains(err.Error(), want) || problem.FaultOf(err) != problem.Input {
			t.Errorf("want an input error with %q, got %v", want, err)
		}
	}
	if ack := r.Add(notes); ack.Index != 0 {
		t.Errorf("a refused receipt reached the log: the first good one is event %d", ack.Index)
	}
}

func TestClaimsExpireFromTheRunAndRepublishingRenewsNothing(t *testing.T) {
	r := rt.New(t)
	r.Add("pkg:npm/fresh@1.0.0", rt.Aged(30*rt.Day-time.Hour))
	r.Add("pkg:npm/bad@1.0.0", rt.Aged(31*rt.Day), rt.Broken)
	old := r.Seal(r.Issuer, notes, rt.Aged(30*rt.Day))
	for i, lifetime := range []time.Duration{0, 90 * rt.Day} {
		ack, err := r.Publish(t.Context(), old, lifetime)
		if err != nil || ack.Index != 2 || ack.Repeated != (i == 1) {
			t.Fatalf("got %+v, %v", ack, err)
		}
	}
	expect(r, status.Warranted, "fresh")
	expect(r, status.Expired, notes)
	if s := expect(r, status.Expired, "bad"); !strings.Contains(s.Summary, "failing") {
		t.Errorf("expiry hides that the run failed: %s", s.Summary)
	}
}

func TestTheOrderOfPublishingDoesNotMatter(t *testing.T) {
	stranger, newest := identity.Generate(), rt.Aged(time.Minute)
	type run struct {
		key     *identity.Key // nil for the trusted one
		changes []rt.Change
	}
	by := func(key *identity.Key, changes ...rt.Change) run { return run{key, changes} }
	for _, c := range []struct {
		name, purl string
		runs       []run
		want       status.Verdict
	}{
		{"a newer failure outranks an older pass", notes, []run{by(nil), by(nil, newest, rt.Broken)}, status.Failing},
		{"a newer pass outranks an older failure", notes, []run{by(nil, rt.Broken), by(nil, newest)}, status.Warranted},
		{"a stranger cannot accuse", notes, []run{by(nil), by(stranger, newest, rt.Broken)}, status.Warranted},
		{"a stranger cannot clear", notes, []run{by(nil, rt.Broken), by(stranger, newest)}, status.Failing},
		{"a stranger cannot renew", notes, []run{by(nil, rt.Aged(40*rt.Day)), by(stranger, newest)}, status.Expired},
		{"a command cannot accuse a package", notes, []run{by(nil), by(nil, newest, rt.AsCommand, rt.Broken)}, status.Warranted},
		{"a command cannot clear a package", notes, []run{by(nil, rt.Broken), by(nil, newest, rt.AsCommand)}, status.Failing},
		{"a command that names itself cannot mask a declared one", "pkg:generic/notes@1", []run{by(nil, rt.Broken), by(nil, newest, rt.Inferred)}, status.Failing},
	} {
		t.Run(c.name, func(t *testing.T) {
			for range 2 {
				r := rt.New(t)
				for _, run := range c.runs {
					if run.key == nil {
						run.key = r.Issuer
					}
					r.AddBy(run.key, c.purl, run.changes...)
				}
				expect(r, c.want, c.purl, "notes")
				slices.Reverse(c.runs)
			}
		})
	}
}

func TestTrustIsWeighedWhenRead(t *testing.T) {
	r, other := rt.New(t), identity.Generate()
	r.AddBy(other, notes)
	expect(r, status.Draft, notes)
	if s, err := r.Status(t.Context(), r.Query(notes), append(r.Trusted(), other.DID())); err != nil || s.Verdict != status.Warranted {
		t.Errorf("with the issuer trusted: %s, %v", s.Verdict, err)
	}
}

func TestAClaimIsAboutOneVersion(t *testing.T) {
	r := rt.New(t)
	r.Add("pkg:npm/notes@1.10.0", rt.Broken, rt.Aged(rt.Day))
	r.Add("pkg:npm/notes@1.9.0")
	r.Add("pkg:npm/notes@2.0.0-beta.1")
	r.AddBy(identity.Generate(), "pkg:npm/notes@99.0.0")
	expect(r, status.Warranted, "pkg:npm/notes@1.9.0", "notes@1.9.0", "notes@v1.9.0", "notes@2.0.0-beta.1")
	expect(r, status.Unknown, "pkg:npm/notes@1.9.1", "notes@1.9", "notes@2.0.0-b.1", "pkg:pypi/notes@1.9.0")
	if s := expect(r, status.Failing, "pkg:npm/notes", "notes", "notes@latest"); s.Subject.PURL != "pkg:npm/notes@1.10.0" {
		t.Errorf("the answer is for %s", s.Subject.PURL)
	}
}

func TestANameIsResolvedOrCalledAmbiguous(t *testing.T) {
	r := rt.New(t)
	named := func(name string) rt.Change { return func(c *receipt.Content) { c.Subject.Name = name } }
	r.Add("pkg:pypi/note-book@1.0")
	r.Add("pkg:npm/%40acme/pad@1.0.0")
	r.Add("pkg:generic/acme/jot@1", named("Acme Jotter"))
	r.Add("pkg:npm/a-b@1.0.0")
	r.AddBy(identity.Generate(), "pkg:npm/note-book@1.0.0", rt.Broken)
	r.AddBy(identity.Generate(), "pkg:npm/a-b@1.0.0", named("evil"))
	expect(r, status.Warranted, "note-book", "Note_Book==1.0.0", "@acme/pad", "@acme/pad@1.0.0", "acme jotter")
	expect(r, status.Unknown, "evil", "a.b", "pad")

	r.Add("pkg:npm/note-book@1.0.0")
	if s := expect(r, status.Unknown, "note-book"); !slices.Equal(s.Candidates, []string{"pkg:npm/note-book", "pkg:pypi/note-book"}) {
		t.Errorf("the candidates are %q", s.Candidates)
	}
}

func TestRevocationIsPermanentUnderAnySpelling(t *testing.T) {
	for _, spellings := range [][]string{
		{"pkg:npm/%40acme/notes@1.4.0", "pkg:npm/@acme/notes@1.4.0", "PKG:NPM/%40Acme/Notes@v1.4.0", "pkg://npm/%40acme%2Fnotes@1%2E4%2E0", "pkg:npm/@acme/notes@1.4.0+build"},
		{"pkg:pypi/note-book@1.0rc1", "pkg:pypi/Note_Book@1.0.0-RC.1", "pkg:pypi/note.book@1c1?file_name=x.whl#src"},
	} {
		for _, revoked := range spellings {
			r := rt.New(t)
			r.Add(spellings[0], rt.Aged(40*rt.Day))
			r.Withdraw(revoked, "it steals keys")
			for _, published := range spellings {
				if ack := r.Add(published); !ack.Event.Attempt {
					t.Errorf("after %s was revoked, %s is no attempt", revoked, published)
				}
			}
			if s := expect(r, status.Revoked, spellings...); s.Registry.RevocationReason != "it steals keys" {
				t.Errorf("the reason is %q", s.Registry.RevocationReason)
			}
			if !r.Withdraw(spellings[0], "again").Repeated {
				t.Error("a second revocation was logged")
			}
		}
	}
}

func TestWhatARevocationCovers(t *testing.T) {
	r := rt.New(t)
	r.Add("pkg:generic/jot@1", rt.Code("bad"))
	r.Withdraw("jot@1", "why")
	r.Add("pkg:generic/jot@2", rt.Code("bad"))
	expect(r, status.Revoked, "jot@1", "jot@2", "jot")

	r.Add("pkg:generic/jot@3", rt.Code("fixed"))
	r.AddBy(identity.Generate(), "pkg:generic/jot@1", rt.Code("fixed"))
	expect(r, status.Warranted, "jot@3", "jot")

	r.Withdraw("jot@4", "never run, but known to be bad")
	expect(r, status.Revoked, "jot@4", "jot")
	expect(r, status.Warranted, "jot@3")

	r.Withdraw("pkg:generic/jot", "all of it")
	r.Add("pkg:generic/jot@5")
	expect(r, status.Revoked, "jot@3", "jot@5", "jot@6", "jot")
}

func TestRevokeRefusesWhatMayBeAMistake(t *testing.T) {
	r := rt.New(t)
	r.Add(notes)
	r.AddBy(nil, "pkg:pypi/notes@1")
	for _, c := range [][2]string{
		{"pkg:npm/ntoes", "why"}, {"notes", "why"}, {notes, " \n"},
		{"pkg:npm/notes@latest", "why"}, {"pkg:npm/notes@^1.4", "why"}, {"pkg:npm/notes@1.x", "why"}, {"pkg:npm/notes@1.*", "why"},
	} {
		if _, err := r.Revoke(t.Context(), r.Query(c[0]), c[1]); err == nil || problem.FaultOf(err) != problem.Input {
			t.Errorf("revoking %q for %q: %v", c[0], c[1], err)
		}
	}
	expect(r, status.Warranted, notes)
}
