package trace

import (
	"errors"
	"math"
	"time"

	"golang.org/x/sys/unix"

	"saydo/internal/evidence"
	"saydo/internal/sandbox/contain"
	"saydo/internal/sandbox/trace/vdso"
)

// A clock is the tree's time: the machine's, plus all that has been skipped. A moment
// on it is a reading of CLOCK_MONOTONIC. Every clock but those of processor time is
// ahead by the same amount.
type clock struct {
	kind  contain.Clock
	ahead time.Duration
	// library is nil if the kernel maps no vDSO.
	library *vdso.Library
	// waker calls [Tracer.keepTime] at the moment wakes, if that is not 0.
	waker *time.Timer
	wakes time.Duration
}

func realTime(id int32) time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(id, &now) // A clock that cannot be read stands at 0.
	return time.Duration(now.Nano())
}

// Now reads the machine's CLOCK_MONOTONIC. A moment of a [Snapshot] is ahead of it by all that was skipped.
func Now() time.Duration { return realTime(unix.CLOCK_MONOTONIC) }

func (c *clock) now() time.Duration { return Now() + c.ahead }

// momentOf converts a time that the program read from one of its clocks.
func momentOf(id int32, reading time.Duration) time.Duration {
	if id == unix.CLOCK_MONOTONIC {
		return reading
	}
	return max(reading-realTime(id)+Now(), 1)
}

// countsProcessorTime reports whether a clock stands still while its process sleeps.
func countsProcessorTime(id int32) bool {
	return id < 0 || id == unix.CLOCK_PROCESS_CPUTIME_ID || id == unix.CLOCK_THREAD_CPUTIME_ID
}

// never is further off than any time that the clock reaches, and safe to add to.
const never = time.Duration(math.MaxInt64 / 2)

func span(seconds, nanoseconds int64) time.Duration {
	if seconds < 0 || seconds > int64(never/time.Second) {
		return never
	}
	return time.Duration(seconds)*time.Second + time.Duration(nanoseconds)
}

// clockRules stop the calls that read the clock without the patched vDSO.
func clockRules() []rule {
	const negative = 1 << 31
	return []rule{
		intercept(unix.SYS_CLOCK_GETTIME, readsClock, not(is(5, vdso.Mark)), not(hasAny(0, negative)),
			not(is(0, unix.CLOCK_PROCESS_CPUTIME_ID)), not(is(0, unix.CLOCK_THREAD_CPUTIME_ID))),
		intercept(unix.SYS_GETTIMEOFDAY, readsTimeOfDay),
	}
}

func readsClock(t *task, a arguments) finisher {
	if now := realTime(int32(a[0])); now != 0 && t.clock.ahead != 0 {
		t.answerIf(t.memory().putDuration(a[1], now+t.clock.ahead, timespec), 0)
	}
	return nil
}

func readsTimeOfDay(t *task, a arguments) finisher {
	if a[0] == 0 || t.clock.ahead == 0 {
		return nil
	}
	written := t.memory().putDuration(a[0], realTime(unix.CLOCK_REALTIME)+t.clock.ahead, timeval)
	t.answerIf(written && (a[1] == 0 || t.memory().putWords(a[1], 0)), 0)
	return nil
}

// answer gives the call that the thread is stopped in a result, without running it.
func (t *task) answer(result int64) {
	if err := skipCall(t.tid, result); err != nil && !t.killed() {
		t.abort("a system call could not be answered: %v", err)
	}
}

// answerIf answers a call whose results were written to the program's memory, if they were.
func (t *task) answerIf(written bool, result int64) {
	if !written {
		result = failure(unix.EFAULT)
	}
	t.answer(result)
}

// failure is the result of a call that fails.
func failure(errno unix.Errno) int64 { return -int64(errno) }

// A ClockState says which clock a tree has, and how far that is ahead of the machine's.
type ClockState struct {
	Kind  contain.Clock
	Ahead time.Duration
}

// Clock returns the state of the tree's clock.
func (tr *Tracer) Clock() ClockState {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return ClockState{tr.clock.kind, tr.clock.ahead}
}

// Advance moves the clock on to a moment, and so ends the waits that are due by then. It reports
// whether it did. It does so only if all threads have slept since a snapshot with the given activity.
func (tr *Tracer) Advance(activity int, to time.Duration) bool {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	c := &tr.clock
	if c.kind == contain.RealClock || !tr.hasSleptSince(activity) {
		return false
	}
	// This wakes threads, and a signal from a timer must not find them half way.
	if tr.watchFileTimes(c.ahead + max(to-c.now(), 0)) {
		return false
	}
	tr.noteFileTimes(c.ahead + max(to-c.now(), 0))
	step := max(to-c.now(), 0)
	c.ahead += step
	tr.publishClock()
	tr.hastenTimerDescriptors(step)
	for _, t := range tr.tasks {
		t.seen.at += step
		if t.wait != nil && t.wait.writesBack && step > 0 {
			t.nudge()
		}
		t.endWaitIfDue()
	}
	tr.ringAlarms()
	return true
}

// publishClock tells each process how far its clock is ahead.
func (tr *Tracer) publishClock() {
	told := map[*process]bool{}
	for _, t := range tr.tasks {
		told[t.process] = told[t.process] || t.tellTime()
	}
}

// tellTime tells the thread's process how far its clock is ahead. It reports false if the thread has
// ended, perhaps since it was seen asleep. That one reads no clock, but another of its process may.
func (t *task) tellTime() bool {
	if t.process.clock.room == 0 {
		return true
	}
	err := t.memory().write(t.process.clock.room, uint64(t.clock.ahead))
	if errors.Is(err, unix.ESRCH) {
		return false
	}
	if err != nil {
		t.loseClock()
	}
	return true
}

// loseClock notes that a process does not follow the clock, so that its timers cannot be fired.
func (tr *Tracer) loseClock() {
	if tr.clock.ahead > 0 && !tr.killing {
		tr.log.gap("the clock of a process could not be moved", evidence.Channels...)
	}
	tr.clock.kind = contain.RealClock
}

// wakeAt has [Tracer.keepTime] called no later than at a moment.
func (tr *Tracer) wakeAt(moment time.Duration) {
	c := &tr.clock
	if onMachine := moment - c.ahead; c.wakes == 0 || onMachine < c.wakes {
		c.wakes = onMachine
		if c.waker == nil {
			c.waker = time.AfterFunc(onMachine-Now(), tr.keepTime)
		} else {
			c.waker.Reset(onMachine - Now())
		}
	}
}

// keepTime does on time what the kernel, whose clock is behind, would do too late.
func (tr *Tracer) keepTime() {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.clock.wakes = 0
	now := tr.clock.now()
	for _, t := range tr.tasks {
		if t.lookAt > now {
			tr.wakeAt(t.lookAt)
		} else if t.lookAt != 0 {
			t.lookAt = 0
			t.observe()
		}
	}
	tr.ringAlarms()
}
