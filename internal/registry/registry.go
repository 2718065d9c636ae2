// Package registry keeps published receipts and revocations in a Merkle log on
// SQLite, and says what still holds. spec/registry.md is its specification.
//
// Call [Open] first. [Registry.Publish] and [Registry.Revoke] add to the log,
// [Registry.Status] answers a query, and [Registry.Audit] checks the whole log.
// A [Reader] answers from any [Source], such as a registry that someone else serves.
//
// The log is the only record. A verdict is never stored: it is worked out when
// it is read, from the reader's clock and the keys that the reader trusts.
package registry

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // the driver

	"saydo/identity"
	"saydo/internal/home"
	"saydo/internal/limits"
	"saydo/internal/problem"
)

// A Registry is one user's log. Any number of goroutines and processes may use it at once.
type Registry struct {
	dir string
	db  *sql.DB
	key *identity.Key
	now func() time.Time
}

// migrations[n] takes the schema from version n to n+1. Add to it, and change nothing in it.
var migrations = []string{`
CREATE TABLE events     (id INTEGER PRIMARY KEY, record TEXT NOT NULL) STRICT;
CREATE TABLE receipts   (id INTEGER PRIMARY KEY, receipt BLOB NOT NULL, anchor BLOB NOT NULL) STRICT;
CREATE TABLE hashes     (id INTEGER PRIMARY KEY, hash BLOB NOT NULL) STRICT;
CREATE TABLE checkpoint (id INTEGER PRIMARY KEY CHECK (id = 0), note TEXT NOT NULL) STRICT;
CREATE TABLE entries (
	id INTEGER PRIMARY KEY, type TEXT NOT NULL, subject TEXT NOT NULL, version TEXT NOT NULL, name TEXT NOT NULL,
	head TEXT NOT NULL, issuer TEXT NOT NULL, naming TEXT NOT NULL, artifact TEXT NOT NULL,
	showing TEXT NOT NULL, ran INTEGER NOT NULL
) STRICT;
CREATE INDEX entries_by_subject ON entries (subject);
CREATE INDEX entries_by_name ON entries (name);
CREATE INDEX entries_by_head ON entries (head);
`}

// Dir returns the folder that holds a user's registry.
func Dir(folders home.Folders) string { return filepath.Join(folders.Data, "registry") }

// Open opens the user's registry, and makes it on first use.
func Open(ctx context.Context, folders home.Folders) (*Registry, error) {
	r := &Registry{dir: Dir(folders), now: time.Now}
	var err error
	r.key, err = identity.LoadOrCreate(filepath.Join(r.dir, "log.key.json"), nil)
	if err != nil {
		return nil, r.failed(err)
	}
	r.db, err = sql.Open("sqlite", databaseURL(filepath.Join(r.dir, "registry.db"), limits.RegistryWait))
	if err != nil {
		return nil, r.failed(err)
	}
	if err := r.locked(ctx, func() error { return r.migrate(ctx) }); err != nil {
		r.db.Close()
		return nil, r.failed(err)
	}
	return r, nil
}

func databaseURL(path string, wait time.Duration) string {
	options := url.Values{
		"_txlock": {"immediate"},
		"_pragma": {
			fmt.Sprintf("busy_timeout(%d)", wait.Milliseconds()),
			// FULL makes a commit outlast a power cut, and not only the end of a process.
			"synchronous(FULL)",
		},
	}
	address := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: options.Encode(),
	}
	return address.String()
}

// Close releases the database.
func (r *Registry) Close() error { return r.db.Close() }

// Key returns the key that signs the log's checkpoints.
func (r *Registry) Key() identity.DID { return r.key.DID() }

func (r *Registry) migrate(ctx context.Context) error {
	var version int
	err := r.db.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&version)
	if err != nil || version == len(migrations) {
		return err
	}
	if version < 0 || version > len(migrations) {
		return problem.Harnessf("the registry in %s has schema %d, and this SayDo knows only up to %d",
			r.dir, version, len(migrations)).WithHint("use the newer SayDo that wrote it")
	}
	if _, err := r.db.ExecContext(ctx, `PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	tx, err := r.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	script := strings.Join(migrations[version:], "") + fmt.Sprintf("PRAGMA user_version = %d", len(migrations))
	if _, err := tx.ExecContext(ctx, script); err != nil {
		return err
	}
	if version == 0 {
		if err := (&View{tx: tx}).sign(ctx, r.key, 0); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// locked keeps other writers out. SQLite's own lock would not cover the
// checkpoint's copy, nor the switch to a write-ahead log.
func (r *Registry) locked(ctx context.Context, do func() error) error {
	return WithLock(ctx, filepath.Join(r.dir, "lock"), do)
}

// WithLock calls do while it holds the lock file at path, which a process gives up by dying.
func WithLock(ctx context.Context, path string, do func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	wait, cancel := context.WithTimeout(ctx, limits.RegistryWait)
	defer cancel()
	lock := flock.New(path)
	if _, err := lock.TryLockContext(wait, 5*time.Millisecond); err != nil {
		return fmt.Errorf("waiting for %s: %w", path, err)
	}
	defer lock.Close()
	return do()
}

// ErrDamaged is wrapped by errors about a log that contradicts itself or its checkpoint.
var ErrDamaged = errors.New("the registry's log does not check out")

// failed gives a next step to an error that has none.
func (r *Registry) failed(err error) error {
	switch {
	case err == nil || problem.HintOf(err) != "":
		return err
	case errors.Is(err, ErrDamaged):
		return problem.Harnessf("%w", err).
			WithHint("`saydo registry audit` says more; "+
				"restore all of %s from a copy, or move it away to start a new log", r.dir)
	}
	return problem.Harnessf("cannot use the registry: %w", err).
		WithHint("check that %s can be written and has space left; "+
			"if a file in it is damaged, restore the folder from a copy", r.dir)
}
