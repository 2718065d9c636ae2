package trace

import (
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"saydo/internal/limits"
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
	known map[int][]time.Duration
}

type sleeper struct {
	pid    int
	asleep bool
	// switches changes whenever the thread has run.
	switches  string
	deadlines []time.Duration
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
		asleep = tr.look() && maps.EqualFunc(before, s.threads, func(a, b sleeper) bool { return a.switches == b.switches })
	}

	now := Now()
	pending := map[int][]time.Duration{}
	for _, thread := range s.threads {
		pending[thread.pid] = append(pending[thread.pid], thread.deadlines...)
	}
	tr.mu.Lock()
	for pid, p := range tr.processes {
		maps.DeleteFunc(p.alarms, func(_ alarmID, deadline time.Duration) bool { return deadline < now })
		pending[pid] = slices.AppendSeq(pending[pid], maps.Values(p.alarms))
	}
	snapshot := Snapshot{Asleep: asleep, Processes: len(tr.processes)}
	tr.mu.Unlock()

	known := map[int][]time.Duration{}
	for pid, deadlines := range pending {
		known[pid] = slices.DeleteFunc(s.known[pid], func(deadline time.Duration) bool { return deadline < now })
		for _, deadline := range deadlines {
			deadline, known[pid] = steady(deadline, now, known[pid])
			snapshot.Timers = append(snapshot.Timers, deadline)
		}
	}
	s.known = known
	slices.Sort(snapshot.Timers)
	snapshot.Timers = slices.Compact(snapshot.Timers)
	return snapshot
}

// steady returns the value that a deadline was first reported with. An event
// loop works its timeout out anew each time it wakes, and we see it a little
// late, so the same timer is never measured the same twice.
func steady(deadline, now time.Duration, known []time.Duration) (time.Duration, []time.Duration) {
	const most = 64
	tolerance := min(2*limits.TreePatrol, (deadline-now)/8)
	for _, earlier := range known {
		if (deadline - earlier).Abs() <= tolerance {
			return earlier, known
		}
	}
	return deadline, append(known[max(0, len(known)-most):], deadline)
}

// look updates the sleepers, and reports whether all threads sleep.
func (tr *Tracer) look() bool {
	threads := map[int]sleeper{}
	tr.mu.Lock()
	for tid, t := range tr.tasks {
		threads[tid] = sleeper{pid: t.process.pid, asleep: t.paused}
	}
	tr.mu.Unlock()
	all := true
	for tid, thread := range threads {
		if !thread.asleep {
			thread.observe(tid, tr.sleepers.threads[tid])
			threads[tid] = thread
		}
		all = all && thread.asleep
	}
	tr.sleepers.threads = threads
	return all
}

func (s *sleeper) observe(tid int, before sleeper) {
	status := readProc(tid, "status")
	s.switches = statusField(status, "voluntary_ctxt_switches") + " " + statusField(status, "nonvoluntary_ctxt_switches")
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
	if s.asleep = before.asleep && before.switches == s.switches; s.asleep {
		return
	}
	line := readProc(tid, "syscall")
	call, ok := parseSleep(string(line))
	s.asleep = ok || line == nil
	// A sleep that a signal broke goes on to its old deadline.
	if !ok || call.number == unix.SYS_RESTART_SYSCALL {
		return
	}
	s.deadlines = nil
	deadline, timed := call.deadline(memory(tid))
	if !timed {
		return
	}
	s.deadlines = []time.Duration{deadline}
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

// patrol enforces the limit on memory, and notes when each sleep began. No
// rlimit would do: one breaks Node, and the other misses shared mappings.
func (tr *Tracer) patrol() {
	for {
		select {
		case <-tr.gone:
			return
		case <-time.After(limits.TreePatrol):
		}
		tr.sleepers.mu.Lock()
		tr.look()
		// Any live thread speaks for its process; a dead leader does not.
		used := map[int]int{}
		for tid, thread := range tr.sleepers.threads {
			if used[thread.pid] == 0 {
				used[thread.pid] = residentBytes(tid)
			}
		}
		tr.sleepers.mu.Unlock()
		total := 0
		for _, size := range used {
			total += size
		}
		if total > limits.TreeMemory {
			tr.mu.Lock()
			tr.abort("it used more than %d MB of memory", limits.TreeMemory>>20)
			tr.mu.Unlock()
		}
	}
}

func residentBytes(tid int) int {
	status, total := readProc(tid, "status"), 0
	for _, field := range []string{"RssAnon", "RssShmem", "VmSwap", "VmPTE"} {
		kilobytes, _ := strconv.Atoi(statusField(status, field)) // A zombie has none.
		total += kilobytes << 10
	}
	return total
}
