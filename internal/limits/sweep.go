package limits

import "time"

// How many servers run at once.
const (
	// JobsPerCore is above one because a server under test mostly waits for its timers.
	JobsPerCore = 2
	// SweepJobs caps that default, since each server may take TreeMemory.
	SweepJobs = 16
	// AuditJobs caps it on a machine that someone is working at.
	AuditJobs = 4
)

// What one job of a sweep may use.
const (
	// JobTime covers installing a server and every run of it.
	JobTime = 10 * time.Minute
	// JobDisk holds its packages, and the package manager's own cache.
	JobDisk = 2 << 30
	// JobPatrol is how often its folder is measured, which takes a walk of every file.
	JobPatrol = 2 * time.Second
	// JobGrace is how long it has to take its sandboxes down before it is killed.
	JobGrace = 15 * time.Second
	// JobFaults is how often the harness may fail on one server.
	JobFaults = 3
	// JobRetry is the pause after such a fault. The job then joins the back of the queue.
	JobRetry = 2 * time.Second
	// JobStarts is how often a job may be started at all. It ends one that keeps killing its worker.
	JobStarts = 10
)

// A sweep's queue.
const (
	// ListBytes bounds a list of servers: some 400,000 of them.
	ListBytes = 16 << 20
	// LaunchBytes bounds the launch on one line of a list. `saydo discover` skips an entry with more.
	LaunchBytes = 16 << 10
	// QueueBatch is how many jobs are held in memory while they are queued.
	QueueBatch = 200
	// QueuePoll is how often the database is asked for jobs, and for results.
	QueuePoll = 300 * time.Millisecond
	// JobLease is how long a job may go without a heartbeat before another worker takes it.
	JobLease = 12 * time.Second
	// JobHeartbeat lets three beats go missing within a lease.
	JobHeartbeat = 3 * time.Second
	// DatabaseWait bounds connecting to the database, and each statement of a running sweep.
	DatabaseWait = 20 * time.Second
)

// What `saydo discover` asks of a registry.
const (
	// DiscoverBurst is how many requests a registry gets with no pause.
	DiscoverBurst = 8
	// DiscoverPace is the pause between later requests. It doubles with each page that meets a 429, up to
	// DiscoverSlowestPace.
	DiscoverPace        = 500 * time.Millisecond
	DiscoverSlowestPace = 4 * time.Second
	// DiscoverTries is how often one page is asked for, and DiscoverLimitedTries how often if the answer is 429.
	DiscoverTries        = 6
	DiscoverLimitedTries = 10
	// DiscoverBackoff is the least wait after a 429. It doubles with each try, up to DiscoverLongestBackoff.
	DiscoverBackoff        = 2 * time.Second
	DiscoverLongestBackoff = time.Minute
	// DiscoverWait is the longest Retry-After that is waited out.
	DiscoverWait = 10 * time.Minute
	// DiscoverTime bounds one request, and DiscoverBytes its answer. The largest is
	// PyPI's index, which names every project.
	DiscoverTime  = 5 * time.Minute
	DiscoverBytes = 256 << 20
	// DiscoverPages ends a listing whose cursors never do.
	DiscoverPages = 10_000
)
