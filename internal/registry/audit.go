package registry

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/mod/sumdb/tlog"

	"saydo/identity"
	"saydo/internal/limits"
)

// An Audit is the result of checking a whole registry.
type Audit struct {
	Intact bool         `json:"intact"`
	Key    identity.DID `json:"key"`
	Events int64        `json:"events"`
	// Checkpoint is the one that was checked.
	Checkpoint string `json:"checkpoint"`
	// Faults describes the first few of FaultCount.
	Faults     []string `json:"faults"`
	FaultCount int      `json:"faultCount"`
}

// Audit rebuilds the tree from the events, and compares everything else with
// it: the checkpoint, its copy outside the database, any that were saved
// elsewhere, every receipt, and the derived tables.
func (r *Registry) Audit(ctx context.Context, saved ...Checkpoint) (Audit, error) {
	a := &auditor{Audit: Audit{Key: r.Key(), Faults: []string{}}}
	outside, err := r.checkpointCopy()
	if err := a.recordDamage(err); err != nil {
		return Audit{}, r.failed(err)
	}
	tx, err := r.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return Audit{}, r.failed(err)
	}
	defer func() { _ = tx.Rollback() }()
	a.view = &View{tx: tx}
	current, err := r.storedCheckpoint(ctx, tx)
	if err := errors.Join(a.recordDamage(err), a.replay(ctx), a.checkTables(ctx)); err != nil {
		return Audit{}, r.failed(err)
	}
	a.Checkpoint = current.Note
	if current.Note != "" && a.Events > current.N {
		a.fault("the log goes on past the %d events that its checkpoint signs", current.N)
	}
	a.checkCheckpoint("the checkpoint", current)
	if outside.Tree != current.Tree {
		a.checkCheckpoint("the checkpoint beside the database", outside)
	}
	for _, c := range saved {
		a.checkCheckpoint("the saved checkpoint", c)
	}
	a.Intact = a.FaultCount == 0
	return a.Audit, nil
}

type auditor struct {
	Audit
	view *View
	// tree holds the hashes that the events give.
	tree     []tlog.Hash
	receipts int64
	// gap is set once an event is missing, after which no stored hash can be expected to match.
	gap bool
}

func (a *auditor) fault(format string, args ...any) {
	a.FaultCount++
	if a.FaultCount <= limits.AuditFaults {
		a.Faults = append(a.Faults, fmt.Sprintf(format, args...))
	}
}

// recordDamage records damage as a fault, and passes any other error on.
func (a *auditor) recordDamage(err error) error {
	if !errors.Is(err, ErrDamaged) {
		return err
	}
	a.fault("%s", strings.TrimPrefix(err.Error(), ErrDamaged.Error()+": "))
	return nil
}

// ReadHashes implements [tlog.HashReader].
func (a *auditor) ReadHashes(ids []int64) (hashes []tlog.Hash, err error) {
	for _, id := range ids {
		hashes = append(hashes, a.tree[id])
	}
	return hashes, nil
}

// replay checks every event, in order.
func (a *auditor) replay(ctx context.Context) error {
	rows, err := a.view.tx.QueryContext(ctx, `SELECT id, record FROM events ORDER BY id`)
	if err != nil {
		return err
	}
	defer rows.Close()
	var next int64
	for rows.Next() {
		var index int64
		var record string
		if err := rows.Scan(&index, &record); err != nil {
			return err
		}
		if index != next {
			a.gap = true
			a.fault("event %d was dropped: the next in the log is %d", next, index)
		}
		next = index + 1
		hashErr := a.checkHashes(ctx, index, record)
		eventErr := a.recordDamage(a.checkEvent(ctx, index, record))
		if err := errors.Join(hashErr, eventErr); err != nil {
			return err
		}
	}
	return rows.Err()
}

// checkHashes adds a record to the rebuilt tree, and compares the new hashes with the stored ones.
func (a *auditor) checkHashes(ctx context.Context, index int64, record string) error {
	hashes, err := tlog.StoredHashes(a.Events, []byte(record), a)
	if err != nil {
		return err
	}
	start := len(a.tree)
	a.tree = append(a.tree, hashes...)
	a.Events++
	for i := 0; i < len(hashes) && !a.gap; i++ {
		var stored []byte
		found := a.view.tx.QueryRowContext(ctx, `SELECT (SELECT hash FROM hashes WHERE id = ?)`, start+i)
		if err := found.Scan(&stored); err != nil {
			return err
		}
		switch {
		case bytes.Equal(stored, hashes[i][:]):
		case i == 0:
			a.fault("event %d was rewritten: it does not have the hash that the tree holds for it", index)
		case a.FaultCount == 0:
			// After a first fault, the hashes above it differ as a matter of course.
			a.fault("hash %d of the tree is not the one that the events give", start+i)
		}
	}
	return nil
}

// checkEvent compares an event with its row in the entries table and with its receipt.
func (a *auditor) checkEvent(ctx context.Context, index int64, record string) error {
	e, err := ParseEntry(index, record)
	if err != nil {
		return err
	}
	var stored row
	found := a.view.tx.QueryRowContext(ctx, `SELECT `+rowColumns+` FROM entries WHERE id = ?`, index)
	err = found.Scan(stored.fields()...)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	if stored != e.row() {
		a.fault("the entries table disagrees with event %d", index)
	}
	if e.Type != Published {
		return nil
	}
	a.receipts++
	_, err = e.Receipt(ctx, a.view)
	return err
}

// checkTables finds rows that no event accounts for, and indexes that disagree with their tables.
func (a *auditor) checkTables(ctx context.Context) error {
	for _, table := range []struct {
		name string
		rows int64
	}{{"entries", a.Events}, {"receipts", a.receipts}, {"hashes", int64(len(a.tree))}} {
		var rows int64
		if err := a.view.tx.QueryRowContext(ctx, `SELECT count(*) FROM `+table.name).Scan(&rows); err != nil {
			return err
		}
		if rows > table.rows {
			a.fault("the %s table has %d rows, and the log accounts for %d", table.name, rows, table.rows)
		}
	}
	var verdict string
	if err := a.view.tx.QueryRowContext(ctx, `PRAGMA integrity_check(1)`).Scan(&verdict); err != nil {
		return err
	}
	if verdict != "ok" {
		a.fault("SQLite finds the database damaged: %s", verdict)
	}
	return nil
}

// checkCheckpoint checks that the events start with those that a checkpoint signs.
func (a *auditor) checkCheckpoint(what string, c Checkpoint) {
	if c.N > a.Events {
		a.fault("the log was cut: %s signs %d events, and %d are left", what, c.N, a.Events)
	} else if root, err := tlog.TreeHash(c.N, a); c.N > 0 && (err != nil || root != c.Hash) {
		a.fault("the first %d events are not those that %s signs", c.N, what)
	}
}
