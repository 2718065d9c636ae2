package trace

import (
	"cmp"
	"time"

	"golang.org/x/sys/unix"

	"saydo/internal/limits"
)

// A Snapshot is the state of a tree at one moment. Its moments are on the tree's clock: see [Now].
type Snapshot struct {
	// Asleep says that no thread can run. Only [Tracer.Confirm] is sure of that, and only it then gives the timers.
	Asleep bool
	// Timer is a moment by which the next timer is due, or 0 if there is none.
	Timer time.Duration
	// OwnTimer is a moment before which no timer is due, but for a runtime's
	// housekeeping. It is 0 if there is no other.
	OwnTimer time.Duration
	// OldTimer is like Timer, for the timers that were already set when the clock last moved.
	OldTimer time.Duration
	// LastTimer is like OwnTimer, for the timer that is furthest off.
	LastTimer time.Duration
	Processes int
	// Exited says that the first process has ended.
	Exited bool
	// Worked is the processor time that the tree, and the handling of its stops, have been seen to use.
	Worked time.Duration
	// Activity changes whenever a thread is found to have run.
	Activity int
}

// An observation is what the tracer knew of a thread when it last looked.
type observation struct {
	at     time.Duration
	asleep bool
	// exited says that it is a leader which waits for its other threads to end.
	exited bool
	// turns is from [task.turns].
	turns string
	// worked is the processor time of its process, as last read before it was seen asleep.
	worked time.Duration
	call   sleep
	loop   loop
}

// AwaitSleep waits until every thread seems to sleep, for no longer than most.
func (tr *Tracer) AwaitSleep(most time.Duration) Snapshot {
	const shortestPause = 60 * time.Microsecond
	for end := Now() + most; ; {
		snapshot, awake := tr.glance()
		left := end - Now()
		if snapshot.Asleep || left <= 0 {
			return snapshot
		}
		// A timer of Go's own would round each pause up to a millisecond.
		pause := unix.NsecToTimespec(int64(min(max(awake/2, shortestPause), left)))
		_ = unix.Nanosleep(&pause, nil) // A signal only shortens it.
	}
}

// glance looks only at the threads that have run. So it misses one that has been woken, and still waits for a
// processor. It also returns how long the tree has been found awake, in this window.
func (tr *Tracer) glance() (_ Snapshot, awake time.Duration) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.countWork()
	if tr.every((*task).seemsAsleep) {
		return tr.snapshot(true), 0
	}
	tr.awakeSince = cmp.Or(tr.awakeSince, Now())
	return tr.snapshot(false), Now() - tr.awakeSince
}

// Confirm says whether every thread has slept since a snapshot with the given activity. Each has been seen asleep
// before, so if a second look finds that none has run or can run, there was a moment at which all slept.
func (tr *Tracer) Confirm(activity int) Snapshot {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	s := tr.snapshot(tr.hasSleptSince(activity))
	if s.Asleep {
		tr.findTimers(&s)
		tr.awakeSince = 0
	}
	return s
}

func (tr *Tracer) hasSleptSince(activity int) bool {
	return tr.every(func(t *task) bool { return tr.activity == activity && t.observe() }) && tr.activity == activity
}

func (tr *Tracer) snapshot(asleep bool) Snapshot {
	return Snapshot{
		Asleep: asleep, Processes: len(tr.processes), Exited: tr.exit != "", Worked: tr.worked, Activity: tr.activity,
	}
}

func (tr *Tracer) findTimers(s *Snapshot) {
	now := tr.clock.now()
	lower := func(soonest *time.Duration, moment time.Duration) {
		if moment-now <= limits.Forever && (*soonest == 0 || moment < *soonest) {
			*soonest = moment
		}
	}
	own := func(moment time.Duration) {
		lower(&s.OwnTimer, moment)
		if moment-now <= limits.Forever {
			s.LastTimer = max(s.LastTimer, moment)
		}
	}
	add := func(moment time.Duration, old bool) {
		if old {
			lower(&s.OldTimer, moment)
		}
		lower(&s.Timer, moment)
		own(moment)
	}
	for _, t := range tr.tasks {
		if t.wait == nil || t.paused {
			continue
		}
		lower(&s.Timer, t.wait.due.latest)
		for _, due := range t.ownTimers() {
			own(due.earliest)
			if t.wait.foundAt != tr.clock.ahead {
				lower(&s.OldTimer, max(due.latest, t.wait.due.latest))
			}
		}
	}
	for _, p := range tr.processes {
		for _, a := range p.alarms {
			if a.due != 0 && a.signal != 0 {
				add(a.due, a.setAt != tr.clock.ahead)
			}
		}
	}
	for _, timer := range tr.timerDescriptors() {
		if timer.ticks == 0 { // Otherwise nobody is reading it.
			add(now+timer.value, timer.interval == 0)
		}
	}
}

// ownTimers returns what a waiting thread waits for, less its runtime's housekeeping.
func (t *task) ownTimers() []deadline {
	call, m := t.wait.call, t.memory()
	if call.number == unix.SYS_FUTEX && call.args[1]&futexCommand == futexWait {
		// This is how Go's monitor thread sleeps when the program has no timer.
		if timeout, _ := m.duration(call.args[3], timespec); timeout == time.Minute {
			return nil
		}
	}
	if call.inEpoll() {
		if t.seen.loop == 0 {
			t.seen.loop = findLoop(m, call)
		}
		if deadlines, ok := t.seen.loop.timers(m, call); ok {
			return deadlines
		}
		t.seen.loop = 0
	}
	return []deadline{t.wait.due}
}

// every reports whether all threads sleep. It stops at the first that does not, and begins there the next time.
func (tr *Tracer) every(sleeps func(*task) bool) bool {
	if t := tr.tasks[tr.lastAwake]; t != nil && !sleeps(t) {
		return false
	}
	for tid, t := range tr.tasks {
		if tid != tr.lastAwake && !sleeps(t) {
			tr.lastAwake = tid
			return false
		}
	}
	return true
}

// seemsAsleep is [task.observe], but for a thread that slept and has not been seen to run since.
func (t *task) seemsAsleep() bool {
	seen := &t.seen
	woken := t.isLate() && t.wait.due.latest <= t.clock.now()
	if seen.asleep && !woken && (seen.worked == t.process.worked || t.turns() == seen.turns) {
		seen.worked = t.process.worked
		return true
	}
	return t.observe()
}

// observe reports whether the thread sleeps, and notes what it waits for.
func (t *task) observe() bool {
	if t.paused {
		return true
	}
	seen, now := &t.seen, t.clock.now()
	defer func() { seen.at, seen.worked = now, t.process.worked }()
	state := t.state()
	// A leader that has exited stays a zombie until its other threads follow.
	seen.exited = state == zombie && t.tid == t.process.pid && statusField(readProc(t.tid, "status"), "Threads") != "1"
	if seen.exited {
		t.wait = nil
		return true
	}
	if state != sleeping {
		t.activity++
		seen.asleep = false
	} else if turns := t.turns(); !seen.asleep || turns != seen.turns {
		t.activity++
		seen.turns, seen.asleep = turns, t.readSleep()
	}
	if seen.asleep {
		t.endWaitIfDue()
		if t.fileTimes.watching && t.askAsleepForFilter(t.clock.ahead) {
			return false
		}
	}
	return seen.asleep && (!t.isLate() || t.wait.due.latest > t.clock.now())
}

// readSleep notes the call in which the thread has fallen asleep. It reports whether it still sleeps.
func (t *task) readSleep() bool {
	line := readProc(t.tid, "syscall")
	call, ok := parseSleep(string(line))
	switch {
	case !ok:
		return line == nil
	case t.continues(call):
		t.wait.restarted = false
	case t.wait != nil && t.wait.call.sameAs(call) && t.state() != sleeping:
		return false // A signal has just stopped it in the wait that is known, which must keep its deadline.
	default:
		t.wait = t.waitIn(call)
	}
	t.seen.call = call
	return true
}

// countWork adds the processor time that each process has used since it was last counted.
func (tr *Tracer) countWork() {
	const scheduled = 2 // CPUCLOCK_SCHED
	for pid, p := range tr.processes {
		if used := realTime(int32(^pid<<3 | scheduled)); used > p.worked {
			tr.worked += used - p.worked
			p.worked = used
		}
	}
	// A program that stops at every step makes the tracer do most of its work.
	const ofThread = 4 // CPUCLOCK_PERTHREAD_MASK
	if used := realTime(int32(^tr.thread<<3 | ofThread | scheduled)); used > tr.threadWorked {
		tr.worked += used - tr.threadWorked
		tr.threadWorked = used
	}
}
