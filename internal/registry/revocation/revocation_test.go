package revocation_test

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"saydo/identity"
	"saydo/internal/home"
	"saydo/internal/registry"
	rt "saydo/internal/registry/registrytest"
	"saydo/internal/registry/revocation"
	"saydo/receipt"
)

const notes = "pkg:npm/notes@1.4.0"

// newRig returns a registry whose home trusts its issuer.
func newRig(t *testing.T) *rt.Rig {
	r := rt.New(t)
	var err error
	r.Issuer, err = r.Home.Issuer()
	r.Must(err)
	return r
}

func check(r *rt.Rig, o revocation.Options, purl string, changes ...rt.Change) revocation.Answer {
	server := rt.Sound(purl, "", append(changes, rt.Inferred)...)
	return revocation.New(r.Home, o).Check(r.T.Context(), server, revocation.Registries{})
}

func from(source receipt.Source) rt.Change {
	return func(c *receipt.Content) { c.Artifact.Source = source }
}

func TestOnlyWhatWasRevokedIsFlagged(t *testing.T) {
	r := newRig(t)
	tarball, image, bundle := from(receipt.Unpublished), from(receipt.Image), from(receipt.Bundle)
	partial := func(c *receipt.Content) { c.Artifact.Partial = true }
	r.Add(notes)
	r.Add(notes, tarball, rt.Code("a mended fork"))
	r.AddBy(identity.Generate(), notes, rt.Code("framed"))
	r.Add("pkg:pypi/old-notes@1.0")
	r.Add("pkg:generic/server@1.0.0", rt.Inferred)
	r.Add("pkg:generic/mailer@1", rt.Inferred)
	r.AddBy(identity.Generate(), "pkg:generic/acme@1", rt.Code("declared"))
	r.Add("pkg:npm/packed@1.0.0", tarball)
	r.Add("pkg:docker/box@sha256:0a", image)
	r.Add("pkg:generic/kit@1.0.0", bundle)
	for _, subject := range []string{
		notes, "pkg:npm/notes@0.9.0", "old-notes", "server@1.0.0", "mailer", "packed@1.0.0", "pkg:docker/box", "kit@1.0.0",
		"acme",
	} {
		r.Withdraw(subject, "it leaks")
	}
	type changes = []rt.Change
	for name, c := range map[string]struct {
		purl    string
		changes changes
		want    string
	}{
		"the version":          {notes, nil, notes + " was revoked in your registry on"},
		"other code under it":  {notes, changes{rt.Code("rebuilt")}, notes + " was"},
		"one that nobody ran":  {"pkg:npm/notes@0.9.0", nil, "pkg:npm/notes@0.9.0 was"},
		"a new number":         {"pkg:npm/notes@2.0.0", changes{rt.Code(notes)}, "it is the same code as " + notes},
		"a new name":           {"pkg:npm/jots@1.0.0", changes{rt.Code(notes)}, "it is the same code as " + notes},
		"its tarball":          {notes, changes{tarball}, notes + " was"},
		"a later release":      {"pkg:pypi/Old_Notes@3", nil, "every version of pkg:pypi/old-notes"},
		"a command":            {"pkg:generic/server@1.0.0", nil, "pkg:generic/server@1.0.0 was"},
		"a command's next":     {"pkg:generic/mailer@2", nil, "every version of pkg:generic/mailer"},
		"its own name":         {"pkg:generic/own@1", changes{rt.Code("declared")}, "it is the same code as pkg:generic/acme"},
		"an unpublished one":   {"pkg:npm/packed@1.0.0", changes{tarball}, "pkg:npm/packed@1.0.0 was"},
		"a bundle":             {"pkg:generic/kit@1.0.0", changes{bundle}, "pkg:generic/kit@1.0.0 was"},
		"an image's next":      {"pkg:docker/box@sha256:0b", changes{image}, "every version of pkg:docker/box"},
		"a retagged image":     {"pkg:docker/tin@sha256:0a", changes{image, rt.Code("pkg:docker/box@sha256:0a")}, "it is"},
		"another version":      {"pkg:npm/notes@1.4.1", nil, ""},
		"another ecosystem":    {"pkg:pypi/notes@1.4.0", nil, ""},
		"a fork":               {notes, changes{tarball, rt.Code("a mended fork")}, ""},
		"another registry's":   {"pkg:pypi/old-notes@1.0", changes{from(receipt.OtherRegistry), rt.Code("ours")}, ""},
		"a command's namesake": {"pkg:generic/server@1.0.0", changes{rt.Code("unrelated")}, ""},
		"a stranger's target":  {"pkg:npm/notes@1.5.0", changes{rt.Code("framed")}, ""},
		"a shared interpreter": {"pkg:generic/inline@1", changes{rt.Code("pkg:generic/server@1.0.0"), partial}, ""},
	} {
		a, got := check(r, revocation.Options{}, c.purl, c.changes...), ""
		if a.Revoked != nil {
			got = a.Revoked.String()
		}
		if a.Doubt() != nil || !strings.HasPrefix(got, c.want) || strings.HasSuffix(got, ": it leaks") != (c.want != "") {
			t.Errorf("%s: got %q and %v, want %q", name, got, a.Doubt(), c.want)
		}
	}
}

func TestNoRegistryIsMadeOrMissed(t *testing.T) {
	folders := home.Folders{Data: t.TempDir()}
	a := revocation.New(folders, revocation.Options{}).Check(t.Context(), rt.Sound(notes, ""), revocation.Registries{})
	if made, _ := os.ReadDir(folders.Data); a != (revocation.Answer{}) || len(made) > 0 {
		t.Errorf("got %+v, and it made %v", a, made)
	}
}

func TestARegistryThatCannotBeReadIsNoPass(t *testing.T) {
	execute := func(t *testing.T, dir, statements string) error {
		db, err := sql.Open("sqlite", filepath.Join(dir, "registry.db"))
		if err == nil {
			t.Cleanup(func() { db.Close() })
			_, err = db.Exec(statements)
		}
		return err
	}
	for name, spoil := range map[string]func(t *testing.T, dir string) error{
		"lost":    func(_ *testing.T, dir string) error { return os.Remove(filepath.Join(dir, "registry.db")) },
		"emptied": func(_ *testing.T, dir string) error { return os.Truncate(filepath.Join(dir, "registry.db"), 0) },
		"keyless": func(_ *testing.T, dir string) error { return os.Remove(filepath.Join(dir, "log.key.json")) },
		"edited": func(t *testing.T, dir string) error {
			return execute(t, dir, `UPDATE events SET record = replace(record, '1.4.0', '1.3.0') WHERE id = 1`)
		},
		"locked": func(t *testing.T, dir string) error {
			return execute(t, dir, `PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Add(notes)
			r.Withdraw(notes, "it leaks")
			r.Must(errors.Join(r.Close(), spoil(t, registry.Dir(r.Home))))
			if a := check(r, revocation.Options{Wait: time.Millisecond}, notes); a.Unreadable == nil || a.Doubt() == nil {
				t.Errorf("got %+v", a)
			}
		})
	}
}

func TestAWriterDoesNotHoldUpTheAnswer(t *testing.T) {
	r := newRig(t)
	r.Add(notes)
	r.Withdraw(notes, "it leaks")
	r.Must(registry.WithLock(t.Context(), filepath.Join(registry.Dir(r.Home), "lock"), func() error {
		if a := check(r, revocation.Options{}, notes); a.Revoked == nil {
			t.Errorf("got %+v", a)
		}
		return nil
	}))
}
