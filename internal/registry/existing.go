package registry

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"saydo/identity"
	"saydo/internal/home"
)

// ReadExisting is [Open] and [Registry.Read] for a caller that only asks in passing. Where there is no
// registry it makes none, and does not call do. It takes no writer's lock, and waits for SQLite's only so long.
func ReadExisting(ctx context.Context, folders home.Folders, wait time.Duration, do func(*View) error) (err error) {
	r := &Registry{dir: Dir(folders), now: time.Now}
	// Every write ends by copying the checkpoint, so with that file there has been an event.
	_, copyErr := os.Stat(r.copyPath())
	neverWritten := errors.Is(copyErr, fs.ErrNotExist)
	lost := r.failed(fmt.Errorf("%w: its database is missing or empty", ErrDamaged))
	if neverWritten {
		lost = nil
	}
	path := filepath.Join(r.dir, "registry.db")
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return lost
	}
	r.key, err = identity.Load(filepath.Join(r.dir, "log.key.json"), nil)
	if err != nil {
		return r.failed(fmt.Errorf("%w: %s", ErrDamaged, err.Error()))
	}
	r.db, err = sql.Open("sqlite", databaseURL(path, wait))
	if err != nil {
		return r.failed(err)
	}
	defer r.Close()
	var version int
	if err := r.db.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&version); err != nil {
		return r.failed(err)
	}
	if version == 0 {
		return lost
	}
	if version != len(migrations) {
		if err := r.locked(ctx, func() error { return r.migrate(ctx) }); err != nil {
			return r.failed(err)
		}
	}
	return r.Read(ctx, do)
}
