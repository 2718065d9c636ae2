package sweep

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	_ "modernc.org/sqlite" // the driver

	"saydo/internal/home"
	"saydo/internal/jobs/sweep/roster"
	"saydo/internal/limits"
	"saydo/internal/problem"
)

// A Database holds the jobs and the results of sweeps.
type Database struct {
	db     *sql.DB
	driver riverdriver.Driver[*sql.Tx]
	// lock is set for an embedded database, which one process has to itself.
	lock *flock.Flock
}

// Both databases take the same statements. SQLite keeps bytes as they are under any type's name.
var schema = []string{
	`CREATE TABLE IF NOT EXISTS saydo_sweeps (
		id TEXT PRIMARY KEY, finished BOOLEAN NOT NULL, job_time BIGINT, job_disk BIGINT)`,
	`CREATE TABLE IF NOT EXISTS saydo_servers (
		sweep TEXT NOT NULL, server TEXT NOT NULL, state TEXT NOT NULL DEFAULT 'queued',
		ending TEXT, attempt TEXT, receipt BYTEA, anchor BYTEA, PRIMARY KEY (sweep, server))`,
	`CREATE INDEX IF NOT EXISTS saydo_servers_by_state ON saydo_servers (sweep, state)`,
}

// River's own log would repeat a lost connection several times a second.
var silent = slog.New(slog.DiscardHandler)

// ID names the sweep of a set of servers, in whatever order they are listed.
func ID(servers []roster.Server) string {
	lines := make([]string, len(servers))
	for i, s := range servers {
		lines[i] = s.String()
	}
	slices.Sort(lines)
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(lines, "\n"))))
}

// Embedded opens the SQLite database of one sweep, under the user's home.
func Embedded(ctx context.Context, folders home.Folders, id string) (_ *Database, err error) {
	path := filepath.Join(folders.Data, "sweeps", id+".db")
	failed := func(err error) error {
		return problem.Harnessf("cannot use %s: %w", path, err).
			WithHint("free some space; if the file is damaged, delete it to start the sweep again")
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, failed(err)
	}
	d := &Database{lock: flock.New(path + ".lock")}
	if held, err := d.lock.TryLock(); err != nil {
		return nil, failed(err)
	} else if !held {
		return nil, problem.Inputf("this list is being swept already").
			WithHint("wait for that sweep, or stop it and run this command to resume")
	}
	address := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: url.Values{"_pragma": {"journal_mode(WAL)", "synchronous(NORMAL)", "busy_timeout(5000)"}}.Encode(),
	}
	d.db, err = sql.Open("sqlite", address.String())
	if err != nil {
		return nil, failed(errors.Join(err, d.lock.Close()))
	}
	d.db.SetMaxOpenConns(1) // River's driver asks for it: SQLite has one writer.
	d.driver = riversqlite.New(d.db)
	if err = d.migrate(ctx); err == nil {
		// With the lock held, whatever is running belongs to a process that died.
		_, err = d.db.ExecContext(ctx, `UPDATE river_job SET state = 'available' WHERE state = 'running'`)
	}
	if err != nil {
		d.Close()
		return nil, failed(err)
	}
	return d, nil
}

// Connect opens a PostgreSQL database, and makes the tables that it lacks. No
// error quotes the address, which may hold a password.
func Connect(ctx context.Context, address string) (*Database, error) {
	scheme, rest, _ := strings.Cut(address, "://")
	// An @ past the host is the end of a password that was not escaped, and the
	// parser would take that password's pieces for a host and a database.
	end := strings.IndexAny(rest, "/?#")
	unescaped := end >= 0 && strings.Contains(rest[end:], "@") || strings.Count(rest, "@") > 1
	config, err := pgx.ParseConfig(address)
	if scheme != "postgres" && scheme != "postgresql" || unescaped || err != nil {
		return nil, problem.Inputf("--database is not a valid PostgreSQL URL").
			WithHint("write postgres://USER@HOST:PORT/NAME; " +
				"put the password in PGPASSWORD or ~/.pgpass, or percent-encode it")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = limits.DatabaseWait
	}
	d := &Database{db: stdlib.OpenDB(*config)}
	d.db.SetMaxOpenConns(4)
	d.db.SetMaxIdleConns(4)
	d.driver = riverdatabasesql.New(d.db)
	if err := d.migrateAlone(ctx); err != nil {
		d.Close()
		return nil, problem.Harnessf("cannot use the database: %w", err).
			WithHint("check that it is running, that the password is right, and that this user may create tables")
	}
	return d, nil
}

// migrateAlone keeps workers that start together from making the same tables.
func (d *Database) migrateAlone(ctx context.Context) error {
	tx, err := d.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock(hashtext('saydo schema'))`); err != nil {
		return err
	}
	return d.migrate(ctx)
}

func (d *Database) migrate(ctx context.Context) error {
	migrator, err := rivermigrate.New(d.driver, &rivermigrate.Config{Logger: silent})
	if err != nil {
		return err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	for _, statement := range schema {
		if _, err := d.db.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// Close releases the database.
func (d *Database) Close() {
	_ = d.db.Close()
	if d.lock != nil {
		_ = d.lock.Close()
	}
}

func (d *Database) exec(ctx context.Context, statement string, args ...any) error {
	ctx, cancel := context.WithTimeout(ctx, limits.DatabaseWait)
	defer cancel()
	_, err := d.db.ExecContext(ctx, statement, args...)
	return err
}

// scanColumn returns the one column of a query's rows.
func scanColumn(rows *sql.Rows, err error) ([]string, error) {
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var column []string
	for rows.Next() {
		var text string
		if err := rows.Scan(&text); err != nil {
			return nil, err
		}
		column = append(column, text)
	}
	return column, rows.Err()
}
