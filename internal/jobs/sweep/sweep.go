// Package sweep measures many servers as jobs on River, and reports on them.
//
// Open a [Database] with [Embedded] or [Connect]. [Database.Begin] queues a list of servers,
// [Database.Work] takes jobs and gives each to a [Machine], [Sweep.Wait] waits for the
// results, and [Sweep.Collect] makes the [Report].
//
// The database is all that the processes of a sweep share. Each server has one
// row in it, which takes the first result offered and no other, and a job ends
// only once its row has a result. So a job may run twice, but counts once.
package sweep

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"saydo/internal/jobs/sweep/roster"
	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/report"
	"saydo/internal/safetext"
)

// Bounds limit one job. They are kept with the sweep, so every worker applies the same.
type Bounds struct {
	Time time.Duration
	Disk int64
}

// A job is one server's place in the queue.
type job struct {
	Sweep string `json:"sweep"`
	// Server is the key of its row. Entry is its line in the list, where that is more.
	Server string `json:"server"`
	Entry  string `json:"entry,omitempty"`
}

func (job) Kind() string { return "saydo_measure" }

const queue = "saydo"

// A Sweep is a list of servers, queued in a database.
type Sweep struct {
	db      *Database
	id      string
	servers []roster.Server
}

// Begin queues every server that has no result yet, or only the harness's failure.
// A sweep that was finished starts anew, unless resume is set.
func (d *Database) Begin(ctx context.Context, servers []roster.Server, bounds Bounds, resume bool) (*Sweep, error) {
	s := &Sweep{db: d, id: ID(servers), servers: servers}
	if err := s.enqueue(ctx, bounds, resume); err != nil {
		return nil, problem.Harnessf("cannot queue the servers: %w", err).
			WithHint("check that the database is running and has space left")
	}
	return s, nil
}

func (s *Sweep) enqueue(ctx context.Context, bounds Bounds, resume bool) error {
	client, err := river.NewClient(s.db.driver, &river.Config{Logger: silent})
	if err != nil {
		return err
	}
	tx, err := s.db.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	// The update changes nothing, but holds off another process that begins the same sweep.
	var finished bool
	err = tx.QueryRowContext(ctx, `INSERT INTO saydo_sweeps (id, finished) VALUES ($1, FALSE)
		ON CONFLICT (id) DO UPDATE SET finished = saydo_sweeps.finished RETURNING finished`, s.id).Scan(&finished)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `DELETE FROM saydo_servers WHERE sweep = $1 AND ($2 OR ending = $3)`,
		s.id, finished && !resume, string(HarnessFailed))
	if err != nil {
		return err
	}
	const reopen = `UPDATE saydo_sweeps SET finished = FALSE, job_time = $1, job_disk = $2 WHERE id = $3`
	_, err = tx.ExecContext(ctx, reopen, int64(bounds.Time), bounds.Disk, s.id)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(s.servers, limits.QueueBatch) {
		if err := s.enqueueBatch(ctx, client, tx, batch); err != nil {
			return err
		}
	}
	return tx.Commit()
}

func (s *Sweep) enqueueBatch(
	ctx context.Context, client *river.Client[*sql.Tx], tx *sql.Tx, batch []roster.Server,
) error {
	rows, args := make([]string, len(batch)), []any{s.id}
	entries := map[string]string{}
	for i, server := range batch {
		rows[i] = fmt.Sprintf("($1, $%d)", i+2)
		key := server.Key()
		args = append(args, key)
		if entry := server.String(); entry != key {
			entries[key] = entry
		}
	}
	insert := `INSERT INTO saydo_servers (sweep, server) VALUES ` + strings.Join(rows, ", ") +
		` ON CONFLICT DO NOTHING RETURNING server`
	added, err := scanColumn(tx.QueryContext(ctx, insert, args...))
	if err != nil || len(added) == 0 {
		return err
	}
	// The worker decides when to give up, and stores a result then. River would drop the job with none.
	options := &river.InsertOpts{Queue: queue, MaxAttempts: math.MaxInt16}
	jobs := make([]river.InsertManyParams, len(added))
	for i, server := range added {
		jobs[i] = river.InsertManyParams{Args: job{s.id, server, entries[server]}, InsertOpts: options}
	}
	_, err = client.InsertManyTx(ctx, tx, jobs)
	return err
}

// Wait returns when every server has a result, and reports each as it arrives.
// It keeps waiting while the database is unreachable.
func (s *Sweep) Wait(ctx context.Context, progress func(string)) error {
	connection := outage{progress: progress}
	for first := true; ; {
		left, err := s.announce(ctx, first, progress)
		if err == nil && left == 0 {
			return nil
		}
		first = first && err != nil
		connection.note(ctx, err)
		if err := pause(ctx, limits.QueuePoll); err != nil {
			return err
		}
	}
}

// announce reports new results, and returns how many servers are still to be reported.
func (s *Sweep) announce(ctx context.Context, first bool, progress func(string)) (left int, err error) {
	ctx, cancel := context.WithTimeout(ctx, limits.DatabaseWait)
	defer cancel()
	total := len(s.servers)
	const countLeft = `SELECT count(*) FROM saydo_servers WHERE sweep = $1 AND state IN ('queued', 'done')`
	err = s.db.db.QueryRowContext(ctx, countLeft, s.id).Scan(&left)
	if err != nil {
		return 0, err
	}
	if first && left < total {
		progress(fmt.Sprintf("resuming: %d of %s done", total-left, safetext.Count(total, "server")))
	} else if first {
		progress("sweeping " + safetext.Count(total, "server"))
	}
	const selectDone = `SELECT server FROM saydo_servers WHERE sweep = $1 AND state = 'done' LIMIT $2`
	done, err := scanColumn(s.db.db.QueryContext(ctx, selectDone, s.id, limits.QueueBatch))
	if err != nil {
		return 0, err
	}
	const markShown = `UPDATE saydo_servers SET state = 'shown' WHERE sweep = $1 AND server = $2 AND state = 'done'`
	for _, server := range done {
		r, _, err := s.db.result(ctx, s.id, server)
		if err == nil {
			err = s.db.exec(ctx, markShown, s.id, server)
		}
		if err != nil {
			return 0, err
		}
		left--
		note := safetext.Excerpt(r.Detail(), 120)
		if r.Summary != nil {
			note = r.Summary.Coverage()
		}
		progress(fmt.Sprintf("[%d/%d] %-14s %s: %s", total-left, total, report.Label(r.Status()), r.Server, note))
	}
	return left, nil
}

// Finish records that the report was delivered. The same list then starts a new sweep.
func (s *Sweep) Finish(ctx context.Context) error {
	return s.db.exec(ctx, `UPDATE saydo_sweeps SET finished = TRUE WHERE id = $1`, s.id)
}

// An outage reports once that the database went away, and once that it is back.
type outage struct {
	progress func(string)
	down     bool
}

func (o *outage) note(ctx context.Context, err error) {
	switch {
	case ctx.Err() != nil:
	case err != nil && !o.down:
		o.progress("waiting for the database: " + safetext.Excerpt(err.Error(), 200))
	case err == nil && o.down:
		o.progress("the database is back")
	}
	o.down = err != nil
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
