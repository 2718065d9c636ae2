package registry_test

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"saydo/internal/registry"
	rt "saydo/internal/registry/registrytest"
	"saydo/internal/registry/status"
)

func inRegistry(r *rt.Rig, name string) string { return filepath.Join(registry.Dir(r.Home), name) }

func edit(r *rt.Rig, statements string) {
	r.T.Helper()
	db, err := sql.Open("sqlite", inRegistry(r, "registry.db"))
	r.Must(err)
	defer db.Close()
	_, err = db.Exec(statements)
	r.Must(err)
}

func faults(r *rt.Rig, saved ...registry.Checkpoint) string {
	r.T.Helper()
	audit, err := r.Audit(r.T.Context(), saved...)
	r.Must(err)
	if audit.Intact != (len(audit.Faults) == 0) {
		r.T.Errorf("the audit contradicts itself: %+v", audit)
	}
	return strings.Join(audit.Faults, "\n")
}

func TestAuditFindsEveryKindOfEdit(t *testing.T) {
	for statements, want := range map[string]string{
		`SELECT 1`:                        "",
		`DELETE FROM events WHERE id = 2`: "event 2 was dropped",
		`DELETE FROM events WHERE id = 4; DELETE FROM entries WHERE id = 4; DELETE FROM receipts WHERE id = 4; DELETE FROM hashes WHERE id > 6`: "the log was cut",
		`UPDATE events SET record = replace(record, 'keys', 'nothing')`:                                                                         "event 2 was rewritten",
		`UPDATE events SET record = 'junk' WHERE id = 0`:                                                                                        "event 0 is not one",
		`INSERT INTO events SELECT 5, record FROM events WHERE id = 2`:                                                                          "goes on past",
		`UPDATE hashes SET hash = zeroblob(32) WHERE id = 2`:                                                                                    "hash 2 of the tree",
		`DELETE FROM entries WHERE type = 'revoke'`:                                                                                             "disagrees with event 2",
		`UPDATE entries SET ran = ran + 1 WHERE id = 1`:                                                                                         "disagrees with event 1",
		`INSERT INTO entries SELECT 9, type, subject, version, name, head, issuer, naming, artifact, showing, ran FROM entries LIMIT 1`:         "entries table has 6 rows",
		`DELETE FROM receipts WHERE id = 1`:                                                                                                     "receipt of event 1 is missing",
		`REPLACE INTO receipts SELECT 1, receipt, anchor FROM receipts WHERE id = 0`:                                                            "event 1 does not describe",
		`UPDATE receipts SET receipt = substr(receipt, 1, 900) WHERE id = 3`:                                                                    "event 3: the receipt is invalid",
		`UPDATE checkpoint SET note = replace(note, char(10) || '5' || char(10), char(10) || '4' || char(10))`:                                  "the checkpoint is not one",
		`DELETE FROM checkpoint`: "the checkpoint is not one",
	} {
		r := rt.New(t)
		r.Add(notes)
		r.Add(notes, rt.Broken)
		r.Withdraw(notes, "it steals keys")
		r.Add(notes)
		r.Add("pkg:npm/other@1")
		edit(r, statements)
		if got := faults(r); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("after %s\nwant %q, got %q", statements, want, got)
		}
	}
}

func TestADatabasePutBackIsCaughtAndNotBuiltOn(t *testing.T) {
	r := rt.New(t)
	r.Add(notes)
	r.Must(r.Close())
	backup, err := os.ReadFile(inRegistry(r, "registry.db"))
	r.Must(err)
	r.Reopen()
	receipt := r.Withdraw(notes, "why").Checkpoint
	r.Must(r.Close())
	r.Must(os.WriteFile(inRegistry(r, "registry.db"), backup, 0o600))
	r.Reopen()

	if got := faults(r); !strings.Contains(got, "was cut") {
		t.Errorf("the audit found %q", got)
	}
	_, statusErr := r.Status(t.Context(), r.Query(notes), r.Trusted())
	_, publishErr := r.Publish(t.Context(), r.Seal(r.Issuer, notes), 0)
	if !errors.Is(statusErr, registry.ErrDamaged) || !errors.Is(publishErr, registry.ErrDamaged) {
		t.Errorf("status: %v; publish: %v", statusErr, publishErr)
	}

	// With the whole folder put back, only a checkpoint that was kept elsewhere can tell.
	r.Must(os.Remove(inRegistry(r, "checkpoint")))
	r.Add(notes)
	saved, err := registry.OpenSavedCheckpoint([]byte("\uFEFF"+strings.ReplaceAll(strings.TrimSpace(receipt), "\n", " \r\n")), r.Key())
	r.Must(err)
	if alone, with := faults(r), faults(r, saved); alone != "" || !strings.Contains(with, "not those that the saved checkpoint signs") {
		t.Errorf("alone: %q; with the saved checkpoint: %q", alone, with)
	}
}

func TestAnEditedLogGivesNoVerdictAndIsNotSignedAgain(t *testing.T) {
	r := rt.New(t)
	r.Add(notes, rt.Aged(40*rt.Day))
	edit(r, `UPDATE events SET record = json_set(record, '$.expiresAt', '2999-01-01T00:00:00Z')`)
	if s, err := r.Status(t.Context(), r.Query(notes), r.Trusted()); !errors.Is(err, registry.ErrDamaged) {
		t.Errorf("got %s, %v", s.Verdict, err)
	}
	edit(r, `UPDATE hashes SET hash = zeroblob(32)`)
	if _, err := r.Publish(t.Context(), r.Seal(r.Issuer, notes), 0); !errors.Is(err, registry.ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

// The folder is as schema 1 wrote it, with a key made for this test. Never write it again.
func TestARegistryOfTheFirstSchemaStillOpens(t *testing.T) {
	r := rt.New(t)
	r.Replace("testdata/schema1")
	if ack := r.Add("pkg:pypi/note-book@1.0"); ack.Index != 4 || !ack.Event.Attempt {
		t.Errorf("got %+v", ack)
	}
	expect(r, status.Expired, "@acme/notes", "jot")
	expect(r, status.Revoked, "note-book")
	if got := faults(r); got != "" {
		t.Error(got)
	}
}

func TestANewerSchemaIsLeftAlone(t *testing.T) {
	r := rt.New(t)
	edit(r, `PRAGMA user_version = 99`)
	if _, err := registry.Open(t.Context(), r.Home); err == nil || !strings.Contains(err.Error(), "schema 99") {
		t.Errorf("got %v", err)
	}
}

func TestAnyFolderNameWillDo(t *testing.T) {
	r := rt.New(t)
	r.Must(r.Close())
	r.Home.Data = filepath.Join(r.Home.Data, "50% #1 é")
	r.Reopen()
	r.Add(notes)
	expect(r, status.Warranted, notes)
	_, err := os.Stat(inRegistry(r, "registry.db"))
	r.Must(err)
}
