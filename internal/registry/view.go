package registry

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/mod/sumdb/tlog"

	"saydo/receipt"
)

// A View is the log as it stood at one checkpoint.
type View struct {
	Checkpoint
	tx *sql.Tx
}

// ErrNotFound means that the log has no such event, receipt or size.
var ErrNotFound = errors.New("the log holds no such thing")

// Read calls do with a view of the log, once its checkpoint has been checked.
func (r *Registry) Read(ctx context.Context, do func(*View) error) error {
	return r.failed(r.transact(ctx, &sql.TxOptions{ReadOnly: true}, do))
}

func (r *Registry) transact(ctx context.Context, options *sql.TxOptions, do func(*View) error) error {
	// The copy is written after a commit, so a copy that is read first is never ahead of an honest log.
	outside, err := r.checkpointCopy()
	if err != nil {
		return err
	}
	tx, err := r.db.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	v := &View{tx: tx}
	v.Checkpoint, err = r.storedCheckpoint(ctx, tx)
	if err != nil {
		return err
	}
	if err := v.extends(ctx, outside); err != nil {
		return err
	}
	var events, entries int64
	err = tx.QueryRowContext(ctx, `SELECT
		coalesce((SELECT max(id) FROM events), -1) + 1,
		coalesce((SELECT max(id) FROM entries), -1) + 1`).Scan(&events, &entries)
	if err != nil {
		return err
	}
	if events != v.N || entries != v.N {
		return fmt.Errorf("%w: it does not end where its checkpoint says, after %d events", ErrDamaged, v.N)
	}
	if err := do(v); err != nil {
		return err
	}
	return tx.Commit()
}

// copyPath names a copy of the checkpoint outside the database. A database
// that was put back to an earlier state agrees with itself, but not with the copy.
func (r *Registry) copyPath() string { return filepath.Join(r.dir, "checkpoint") }

func (r *Registry) checkpointCopy() (Checkpoint, error) {
	signed, err := os.ReadFile(r.copyPath())
	if errors.Is(err, fs.ErrNotExist) {
		return Checkpoint{}, nil
	} else if err != nil {
		return Checkpoint{}, err
	}
	c, err := OpenCheckpoint(string(signed), r.Key())
	if err != nil {
		return c, fmt.Errorf("%w: the copy beside the database: %w", ErrDamaged, err)
	}
	return c, nil
}

func (r *Registry) storedCheckpoint(ctx context.Context, tx *sql.Tx) (Checkpoint, error) {
	var signed string
	err := tx.QueryRowContext(ctx, `SELECT coalesce((SELECT note FROM checkpoint), '')`).Scan(&signed)
	if err != nil {
		return Checkpoint{}, err
	}
	c, err := OpenCheckpoint(signed, r.Key())
	if err != nil {
		return c, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return c, nil
}

func (v *View) extends(ctx context.Context, old Checkpoint) error {
	return v.Extends(old, func() (tlog.TreeProof, error) { return v.Consistency(ctx, old.N, v.N) })
}

func (v *View) hashes(ctx context.Context) tlog.HashReaderFunc {
	return func(ids []int64) ([]tlog.Hash, error) {
		const query = `SELECT hash FROM json_each(?) AS wanted
			CROSS JOIN hashes ON hashes.id = wanted.value ORDER BY wanted.key`
		found, err := collect(ctx, v.tx, scanHash, query, jsonList(ids))
		if err == nil && len(found) != len(ids) {
			err = fmt.Errorf("%w: a hash of its tree is missing", ErrDamaged)
		}
		return found, err
	}
}

// Inclusion proves that an event is among the log's first size.
func (v *View) Inclusion(ctx context.Context, index, size int64) (tlog.RecordProof, error) {
	if index < 0 || index >= size || size > v.N {
		return nil, ErrNotFound
	}
	return tlog.ProveRecord(size, index, v.hashes(ctx))
}

// Consistency proves that the log at one size is the start of the log at a later one.
func (v *View) Consistency(ctx context.Context, from, to int64) (tlog.TreeProof, error) {
	if from < 1 || from > to || to > v.N {
		return nil, ErrNotFound
	}
	return tlog.ProveTree(to, from, v.hashes(ctx))
}

// Prove implements [Source].
func (v *View) Prove(ctx context.Context, e Entry) error {
	proof, err := v.Inclusion(ctx, e.Index, v.N)
	if err != nil {
		return err
	}
	return v.Includes(e, proof)
}

const latestOfEachKind = `WHERE id IN (SELECT id FROM (
	SELECT id, row_number() OVER (
		PARTITION BY subject, type, version, issuer, naming, artifact, showing ORDER BY ran DESC, id
	) AS place
	FROM entries WHERE subject IN (
		SELECT value FROM json_each(?1) UNION SELECT subject FROM entries WHERE name = ?2 AND ?2 != ''
	)
) WHERE place = 1) ORDER BY id`

// Find implements [Source].
func (v *View) Find(ctx context.Context, q Query) ([]Entry, error) {
	return v.entries(ctx, latestOfEachKind, jsonList(q.subjects()), foldName(q.Name))
}

// Files implements [Source].
func (v *View) Files(ctx context.Context, index int64) (files receipt.Files, err error) {
	found := v.tx.QueryRowContext(ctx, `SELECT receipt, anchor FROM receipts WHERE id = ?`, index)
	err = found.Scan(&files.Receipt, &files.Anchor)
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrNotFound
	}
	return files, err
}

// Events returns up to most entries, from an index on.
func (v *View) Events(ctx context.Context, from int64, most int) ([]Entry, error) {
	return v.entries(ctx, `WHERE id >= ? ORDER BY id LIMIT ?`, from, most)
}

const selectEvents = `SELECT id, record FROM events `

func (v *View) entries(ctx context.Context, clauses string, args ...any) ([]Entry, error) {
	return collect(ctx, v.tx, scanEntry, selectEvents+clauses, args...)
}

func scanEntry(rows *sql.Rows) (e Entry, err error) {
	if err := rows.Scan(&e.Index, &e.Record); err != nil {
		return e, err
	}
	return ParseEntry(e.Index, e.Record)
}

func scanHash(rows *sql.Rows) (hash tlog.Hash, err error) {
	var stored []byte
	err = rows.Scan(&stored)
	copy(hash[:], stored)
	return hash, err
}

func scanText(rows *sql.Rows) (text string, err error) {
	err = rows.Scan(&text)
	return text, err
}

// collect returns the rows of a query, each as scan reads it.
func collect[T any](
	ctx context.Context, tx *sql.Tx, scan func(*sql.Rows) (T, error), query string, args ...any,
) ([]T, error) {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, rows.Err()
}
