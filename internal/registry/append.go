package registry

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/google/renameio/v2/maybe"
	"golang.org/x/mod/sumdb/tlog"

	"saydo/identity"
	"saydo/receipt"
)

// write calls do in a transaction. Once it returns nil, what do appended is on disk.
func (r *Registry) write(ctx context.Context, do func(*View) error) error {
	return r.failed(r.locked(ctx, func() error {
		var view *View
		err := r.transact(ctx, nil, func(v *View) error {
			view = v
			// Signing a tree that grew from changed hashes would make the change official.
			root, err := tlog.TreeHash(v.N, v.hashes(ctx))
			if err != nil {
				return err
			}
			if root != v.Hash {
				return fmt.Errorf("%w: its tree is not the one that its checkpoint signs", ErrDamaged)
			}
			return do(v)
		})
		if err != nil {
			return err
		}
		return maybe.WriteFile(r.copyPath(), []byte(view.Note), 0o644)
	}))
}

// append adds an event, with its receipt if it has one, and signs the longer log.
func (v *View) append(ctx context.Context, key *identity.Key, event Event, files receipt.Files) (Entry, error) {
	record, err := json.Marshal(event)
	if err != nil {
		return Entry{}, err
	}
	e := Entry{Index: v.N, Record: string(record), Event: event}
	hashes, err := tlog.StoredHashes(e.Index, record, v.hashes(ctx))
	insert := func(statement string, args ...any) {
		if err == nil {
			_, err = v.tx.ExecContext(ctx, statement, args...)
		}
	}
	for i, hash := range hashes {
		insert(`INSERT INTO hashes VALUES (?, ?)`, tlog.StoredHashIndex(0, e.Index)+int64(i), hash[:])
	}
	insert(`INSERT INTO events VALUES (?, ?)`, e.Index, e.Record)
	derived := event.row()
	values := append(derived.fields(), e.Index)
	insert(`INSERT INTO entries (`+rowColumns+`, id) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, values...)
	if event.Type == Published {
		insert(`INSERT INTO receipts VALUES (?, ?, ?)`, e.Index, files.Receipt, files.Anchor)
	}
	if err != nil {
		return Entry{}, err
	}
	return e, v.sign(ctx, key, e.Index+1)
}

func (v *View) sign(ctx context.Context, key *identity.Key, size int64) error {
	root, err := tlog.TreeHash(size, v.hashes(ctx))
	if err != nil {
		return err
	}
	v.Checkpoint, err = signCheckpoint(key, tlog.Tree{N: size, Hash: root})
	if err != nil {
		return err
	}
	_, err = v.tx.ExecContext(ctx, `REPLACE INTO checkpoint VALUES (0, ?)`, v.Note)
	return err
}
