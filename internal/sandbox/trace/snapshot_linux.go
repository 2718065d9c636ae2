package trace

import (
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// A Snapshot is the state of a tree at one moment.
type Snapshot struct {
	// Asleep says that no thread can run.
	Asleep bool
	// Timers are the deadlines that threads wait for, soonest first, on the clock
	// of [Now]. A timer has the same value in every snapshot.
	Timers    []time.Duration
	Processes int
}

// sleepers remembers threads from one look to the next.
type sleepers struct {
	mu      sync.Mutex
	threads map[int]sleeper
	// known holds the deadlines that have been reported for each process and have not passed.
	known map[int][]deadline
	// looked is when the last look began.
	looked time.Duration
}

type sleeper struct {
	pid    int
	asleep bool
	// switches changes whenever the thread has run.
	switches  string
	deadlines []deadline
	loop      loop
}

// Snapshot looks at every thread twice. If none ran between the looks, there
// was a moment at which all of them slept.
func (tr *Tracer) Snapshot() Snapshot {
	s := &tr.sleepers
	s.mu.Lock()
	defer s.mu.Unlock()
	asleep := tr.look()
	if before := s.threads; asleep {
		didNotRun := func(a, b sleeper) bool { return a.switches == b.switches }
		asleep = tr.look() && maps.EqualFunc(before, s.threads, didNotRun)
	}

	now := Now()
	pending := map[int][]deadline{}
	for _, thread := range s.threads {
		pending[thread.pid] = append(pending[thread.pid], thread.deadlines...)
	}
	tr.mu.Lock()
	for pid, p := range tr.processes {
		maps.DeleteFunc(p.alarms, func(_ alarmID, moment time.Duration) bool { return moment < now })
		for _, moment := range p.alarms {
			pending[pid] = append(pending[pid], exactly(moment))
		}
	}
	snapshot := Snapshot{Asleep: asleep, Processes: len(tr.processes)}
	tr.mu.Unlock()

	known := map[int][]deadline{}
	for pid, deadlines := range pending {
		known[pid] = slices.DeleteFunc(s.known[pid], func(d deadline) bool { return d.latest < now })
		for _, d := range deadlines {
			d, known[pid] = asFirstReported(d, now, known[pid])
			snapshot.Timers = append(snapshot.Timers, d.latest)
		}
	}
	s.known = known
	slices.Sort(snapshot.Timers)
	snapshot.Timers = slices.Compact(snapshot.Timers)
	return snapshot
}

// asFirstReported returns a deadline as it was first reported. An event loop works its
// timeout out anew each time it wakes, and may be held up before it sleeps, so
// the same timer is never measured the same twice.
func asFirstReported(d deadline, now time.Duration, known []deadline) (deadline, []deadline) {
	const mostKnown, mostDelay = 256, 50 * time.Millisecond
	delay := min(mostDelay, (d.latest-now)/8)
	for _, k := range known {
		if d.earliest-delay <= k.latest && k.earliest-delay <= d.latest {
			return k, known
		}
	}
	return d, append(known[max(0, len(known)-mostKnown):], d)
}

// look updates the sleepers, and reports whether all threads sleep.
func (tr *Tracer) look() bool {
	threads, since := map[int]sleeper{}, tr.sleepers.looked
	tr.sleepers.looked = Now()
	tr.mu.Lock()
	for tid, t := range tr.tasks {
		threads[tid] = sleeper{pid: t.process.pid, asleep: t.paused}
	}
	tr.mu.Unlock()
	all := true
	for tid, thread := range threads {
		if !thread.asleep {
			thread.observe(tid, tr.sleepers.threads[tid], since)
			threads[tid] = thread
		}
		all = all && thread.asleep
	}
	tr.sleepers.threads = threads
	return all
}

func (s *sleeper) observe(tid int, before sleeper, since time.Duration) {
	status := readProc(tid, "status")
	voluntary := statusField(status, "voluntary_ctxt_switches")
	s.switches = voluntary + " " + statusField(status, "nonvoluntary_ctxt_switches")
	s.loop, s.deadlines = before.loop, before.deadlines
	state := statusField(status, "State")
	if state != "S" {
		// A leader that has exited stays a zombie until its other threads follow.
		s.asleep = state == "Z" && tid == s.pid && statusField(status, "Threads") != "1"
		if s.asleep {
			s.deadlines = nil
		}
		return
	}
	s.asleep = before.asleep && before.switches == s.switches
	if s.asleep {
		return
	}
	line := readProc(tid, "syscall")
	call, ok := parseSleep(string(line))
	s.asleep = ok || line == nil
	// A sleep that a signal interrupted goes on to its old deadline.
	if !ok || call.number == unix.SYS_RESTART_SYSCALL {
		return
	}
	s.deadlines = nil
	due, timed := call.deadline(memory(tid), since)
	if !timed {
		return
	}
	s.deadlines = []deadline{due}
	if call.inEpoll() {
		if s.loop == 0 {
			s.loop = findLoop(memory(tid), call)
		}
		if deadlines, ok := s.loop.timers(memory(tid), call); ok {
			s.deadlines = deadlines
		} else {
			s.loop = 0
		}
	}
}
