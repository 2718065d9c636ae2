package sweep

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/riverqueue/river"

	"saydo/internal/jobs/sweep/roster"
	"saydo/internal/limits"
	"saydo/internal/problem/crash"
	"saydo/internal/problem/reword"
	"saydo/internal/safetext"
	"saydo/receipt"
)

// A Measure runs one server within bounds. If ctx ends, its answer is not used.
type Measure func(ctx context.Context, server string, bounds Bounds) (Attempt, receipt.Files)

// DefaultJobs is how many servers this machine should run at once.
func DefaultJobs() int { return min(limits.JobsPerCore*runtime.GOMAXPROCS(0), limits.SweepJobs) }

type worker struct {
	river.WorkerDefaults[job]
	db       *Database
	measure  Measure
	progress func(string)
}

// Work starts taking jobs, so many at a time. Calling stop hands the unfinished
// ones back to the queue.
func (d *Database) Work(
	ctx context.Context, jobs int, measure Measure, progress func(string),
) (stop func(), err error) {
	w := &worker{db: d, measure: measure, progress: progress}
	workers := river.NewWorkers()
	river.AddWorker(workers, w)
	client, err := river.NewClient(d.driver, &river.Config{
		Queues: map[string]river.QueueConfig{queue: {MaxWorkers: jobs}}, Workers: workers, Logger: silent,
		JobTimeout:    -1, // A job has bounds of its own, and storing its result must outlast them.
		FetchCooldown: river.FetchCooldownMin, FetchPollInterval: limits.QueuePoll,
	})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	if err := client.Start(ctx); err != nil {
		cancel()
		return nil, fmt.Errorf("starting the queue: %w", err)
	}
	if d.lock == nil {
		crash.Go(func() { w.rescue(ctx) })
	}
	return func() {
		cancel()
		select {
		case <-client.Stopped():
		case <-time.After(limits.JobGrace + limits.JobHeartbeat):
			// The database is unreachable, and the leases will lapse.
		}
	}, nil
}

func (*worker) NextRetry(*river.Job[job]) time.Time { return time.Now().Add(limits.JobRetry) }

func (w *worker) Work(ctx context.Context, j *river.Job[job]) error {
	if w.db.lock == nil {
		leased, stop := context.WithCancel(ctx)
		defer stop()
		crash.Go(func() { w.renewLease(leased, j) })
	}
	var bounds Bounds
	var wanted bool
	err := w.retry(ctx, func() (err error) {
		bounds, wanted, err = w.db.boundsOf(ctx, j.Args)
		return err
	})
	if err == nil && wanted {
		err = w.attempt(ctx, j, bounds)
	}
	if err != nil && ctx.Err() != nil {
		return river.JobSnooze(0) // An interruption costs the job no attempt.
	}
	return err
}

// boundsOf returns a job's bounds, and whether its server still lacks a result.
func (d *Database) boundsOf(ctx context.Context, j job) (bounds Bounds, wanted bool, err error) {
	const query = `SELECT job_time, job_disk FROM saydo_sweeps JOIN saydo_servers ON sweep = id
		WHERE id = $1 AND server = $2 AND state = 'queued'`
	err = d.db.QueryRowContext(ctx, query, j.Sweep, j.Server).Scan(&bounds.Time, &bounds.Disk)
	if errors.Is(err, sql.ErrNoRows) {
		return bounds, false, nil
	}
	return bounds, err == nil, err
}

// attempt stores a result for a job, or returns the reason to try again.
func (w *worker) attempt(ctx context.Context, j *river.Job[job], bounds Bounds) error {
	a := Attempt{
		Ending: HarnessFailed,
		Reason: "its job was started " + safetext.Count(limits.JobStarts, "time") + ", and no worker finished it",
	}
	var files receipt.Files
	if j.Attempt <= limits.JobStarts {
		began := time.Now()
		a, files = w.measure(ctx, cmp.Or(j.Args.Entry, j.Args.Server), bounds)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		a.Seconds = time.Since(began).Round(time.Millisecond).Seconds()
		if a.Ending == HarnessFailed && len(j.Errors)+1 < limits.JobFaults {
			reason := safetext.Excerpt(reword.Sweep.Text(a.Reason), 200)
			w.progress(fmt.Sprintf("%s will be tried again: %s", roster.Shown(j.Args.Server), reason))
			return errors.New(reason)
		}
	}
	a.Number = j.Attempt
	return w.retry(ctx, func() error { return w.db.storeResult(ctx, j.Args, a, files) })
}

// retry repeats a statement until the database takes it, so that a restart loses no work.
func (w *worker) retry(ctx context.Context, statement func() error) error {
	connection := outage{progress: w.progress}
	for err := statement(); err != nil; err = statement() {
		connection.note(ctx, err)
		if err := pause(ctx, limits.QueuePoll); err != nil {
			return err
		}
	}
	return nil
}

// renewLease shows that a job's worker is alive. River itself rescues a job only after the
// longest time that any job could take, so a dead worker's job would wait that long.
func (w *worker) renewLease(ctx context.Context, j *river.Job[job]) {
	const renew = `UPDATE river_job SET attempted_at = now() WHERE id = $1 AND attempt = $2 AND state = 'running'`
	for pause(ctx, limits.JobHeartbeat) == nil {
		// A missed renewal at worst has the job run twice.
		_ = w.db.exec(ctx, renew, j.ID, j.Attempt)
	}
}

// rescue queues the jobs whose leases have lapsed, by the database's clock alone.
// After the database restarts, workers get one lease's time to renew.
func (w *worker) rescue(ctx context.Context) {
	connection := outage{progress: w.progress}
	const requeue = `UPDATE river_job SET state = 'available' WHERE state = 'running' AND queue = $1
		AND greatest(attempted_at, pg_postmaster_start_time()) < now() - make_interval(secs => $2)`
	for pause(ctx, limits.JobHeartbeat) == nil {
		connection.note(ctx, w.db.exec(ctx, requeue, queue, limits.JobLease.Seconds()))
	}
}
