package trace

import (
	"math"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An idle Node process sleeps until V8's next garbage collection, 8 seconds
// after it starts. From outside that looks like any other timer, and it hides
// every later one. So we read the event loop's timers instead. The fields used
// here are in uv.h, and libuv 1.x does not move them. Anything unexpected falls
// back on the plain timeout, which can only make a caller wait longer.

// Indexes of 64-bit words in uv_loop_t.
const (
	loopHandles = 2
	loopEpoll   = 8
)

// Indexes of 64-bit words in uv_timer_t, and in what follows it in Node's DelayedTask.
const (
	handleData    = 0
	handleLoop    = 1
	handleType    = 2
	handleQueue   = 4
	handleFlags   = 11
	timerDeadline = 16
	taskDelay     = 19
)

// A loop is the address of a uv_loop_t.
type loop uint64

func (s sleep) inEpoll() bool {
	return slices.Contains([]uint64{unix.SYS_EPOLL_PWAIT, plainEpollWait}, s.number)
}

// findLoop looks for the loop that a thread is running among the pointers on
// its stack, on both sides of the array of events. It returns 0 if there is none.
func findLoop(m memory, s sleep) loop {
	const batch, eventsSize, margin = 1024, uint64(unsafe.Sizeof(unix.EpollEvent{})), 128
	if s.args[2] != batch {
		return 0
	}
	tried := map[uint64]bool{}
	for _, start := range []uint64{s.args[1] + batch*eventsSize, s.stack} {
		for _, pointer := range m.words(start, margin) {
			if pointer%8 == 0 && pointer >= smallestPage && !tried[pointer] {
				tried[pointer] = true
				if _, ok := loop(pointer).timers(m, s); ok {
					return loop(pointer)
				}
			}
		}
	}
	return 0
}

// timers returns the deadlines of the loop's timers, but for V8's housekeeping.
// It fails if the memory is not the loop of the given sleep.
func (l loop) timers(m memory, s sleep) (deadlines []deadline, ok bool) {
	const (
		mostHandles = 1024
		timerType   = 13 // UV_TIMER
		active      = 4  // UV_HANDLE_ACTIVE
	)
	fields := m.words(uint64(l), loopEpoll+1)
	if fields == nil || uint32(fields[loopEpoll]) != uint32(s.args[0]) {
		return nil, false
	}
	next, timers := fields[loopHandles], 0
	for n := 0; next != uint64(l)+8*loopHandles; n++ {
		address := next - 8*handleQueue
		handle := m.words(address, handleFlags+1)
		if handle == nil || handle[handleLoop] != uint64(l) || n == mostHandles {
			return nil, false
		}
		next = handle[handleQueue]
		if uint32(handle[handleType]) != timerType || handle[handleFlags]&active == 0 {
			continue
		}
		timer := m.words(address, taskDelay+1)
		if timer == nil {
			return nil, false
		}
		timers++
		if !collectsGarbage(address, timer) {
			milliseconds := timer[timerDeadline]
			due := span(int64(milliseconds/1000), int64(milliseconds%1000)*1e6)
			deadlines = append(deadlines, exactly(due))
		}
	}
	// A loop that sleeps with a timeout has a timer.
	return deadlines, timers > 0
}

// collectsGarbage reports whether a timer is one of V8's own. Node keeps those
// inside a task that the timer's data points to, one word earlier up to Node 22
// and two from Node 24. Atomics.waitAsync makes such tasks too, so only the
// collector's delays count: its memory reducer's two, and a short one of Node 24's.
func collectsGarbage(address uint64, timer []uint64) bool {
	inTask := slices.Contains([]uint64{8, 16}, address-timer[handleData])
	milliseconds := math.Round(1000 * math.Float64frombits(timer[taskDelay]))
	return inTask && slices.Contains([]float64{8100, 600, 100}, milliseconds)
}
