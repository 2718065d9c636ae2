package trace

import (
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Now reads CLOCK_MONOTONIC, the clock of a [Snapshot]'s deadlines.
func Now() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // Every kernel has this clock.
	return time.Duration(now.Nano())
}

// never is further off than any deadline that matters, and safe to add to.
const never = 100 * 365 * 24 * time.Hour

func span(seconds, nanoseconds int64) time.Duration {
	if seconds < 0 || seconds > int64(never/time.Second) {
		return never
	}
	return time.Duration(seconds)*time.Second + time.Duration(nanoseconds)
}

// onOurClock converts an absolute time. No machine has been up for half the time
// since 1970, so its size tells CLOCK_REALTIME from CLOCK_MONOTONIC.
func onOurClock(moment time.Duration) time.Duration {
	if calendar := time.Duration(time.Now().UnixNano()); moment > calendar/2 {
		return moment - calendar + Now()
	}
	return moment
}

// An encoding is a way to pass a timeout.
type encoding int

const (
	milliseconds encoding = iota
	timespec
	timeval
)

// A wait says where a sleeping call has its timeout.
type wait struct {
	arg      int
	encoding encoding
}

var waits = map[uint64]wait{
	unix.SYS_EPOLL_PWAIT:     {3, milliseconds},
	unix.SYS_EPOLL_PWAIT2:    {3, timespec},
	unix.SYS_PPOLL:           {2, timespec},
	unix.SYS_PSELECT6:        {4, timespec},
	unix.SYS_NANOSLEEP:       {0, timespec},
	unix.SYS_CLOCK_NANOSLEEP: {2, timespec},
	unix.SYS_FUTEX:           {3, timespec},
	unix.SYS_FUTEX_WAITV:     {3, timespec},
	unix.SYS_RT_SIGTIMEDWAIT: {2, timespec},
	unix.SYS_SEMTIMEDOP:      {3, timespec},
}

// duration reads a timeout. It fails where there is none.
func (m memory) duration(arg uint64, how encoding) (time.Duration, bool) {
	if how == milliseconds {
		return time.Duration(int32(arg)) * time.Millisecond, int32(arg) >= 0
	}
	if arg == 0 {
		return 0, false
	}
	words := m.words(arg, 2)
	if words == nil {
		return 0, false
	}
	if how == timeval {
		words[1] *= 1000
	}
	return span(int64(words[0]), int64(words[1])), true
}

// A sleep is the call that a thread is blocked in.
type sleep struct {
	number uint64
	args   arguments
	stack  uint64
}

// parseSleep reads /proc/PID/syscall. It fails for a thread that is in no call.
func parseSleep(line string) (sleep, bool) {
	var values [9]uint64
	fields := strings.Fields(line)
	if len(fields) != len(values) {
		return sleep{}, false
	}
	for i, field := range fields {
		value, err := strconv.ParseUint(field, 0, 64)
		if err != nil {
			return sleep{}, false
		}
		values[i] = value
	}
	return sleep{number: values[0], args: arguments(values[1:7]), stack: values[7]}, true
}

// A deadline is the range within which a timer is known to fire.
type deadline struct{ earliest, latest time.Duration }

func exactly(moment time.Duration) deadline { return deadline{moment, moment} }

// deadline returns when the sleep ends by itself, given that it began after since.
func (s sleep) deadline(m memory, since time.Duration) (deadline, bool) {
	w, ok := waits[s.number]
	if !ok {
		if w, ok = legacyWaits[s.number]; !ok {
			return deadline{}, false
		}
	}
	timeout, ok := m.duration(s.args[w.arg], w.encoding)
	if !ok || timeout >= never {
		return deadline{}, false
	}
	absolute := s.number == unix.SYS_FUTEX_WAITV
	switch s.number {
	case unix.SYS_CLOCK_NANOSLEEP:
		absolute = s.args[1]&unix.TIMER_ABSTIME != 0
	case unix.SYS_FUTEX:
		const command, plainWait = 0x7f, 0
		absolute = s.args[1]&command != plainWait
		// This is how Go's monitor thread sleeps when the program has no timer.
		if !absolute && timeout == time.Minute {
			return deadline{}, false
		}
	}
	if absolute {
		return exactly(onOurClock(timeout)), true
	}
	return deadline{since + timeout, Now() + timeout}, true
}

// An alarmID names a timer that the kernel keeps for a process: its one alarm,
// or a POSIX timer or timerfd.
type alarmID struct {
	numbered bool
	number   int32
}

// setAlarm arms a timer, or with a value of zero disarms it.
func (t *task) setAlarm(id alarmID, value time.Duration, absolute bool) {
	const most = 1024
	p := t.process
	delete(p.alarms, id)
	if value == 0 || len(p.alarms) >= most {
		return
	}
	if p.alarms == nil {
		p.alarms = map[alarmID]time.Duration{}
	}
	if absolute {
		p.alarms[id] = onOurClock(value)
	} else {
		p.alarms[id] = Now() + value
	}
}

// firstExpiry is where that field lies in struct itimerval and struct itimerspec.
const firstExpiry = 16

func setsInterval(t *task, a arguments) finisher {
	value, _ := t.memory().duration(a[1]+firstExpiry, timeval)
	t.setAlarm(alarmID{}, value, false)
	return nil
}

func setsTimer(t *task, a arguments) finisher {
	value, _ := t.memory().duration(a[2]+firstExpiry, timespec)
	t.setAlarm(alarmID{true, int32(a[0])}, value, a[1]&unix.TIMER_ABSTIME != 0)
	return nil
}
