package limits

import "time"

const day = 24 * time.Hour

// Bounds of the sandbox's clock.
const (
	// Forever is the longest wait that counts as a timer. Programs ask for decades when they mean never to wake.
	Forever = 10 * 365 * day
	// FileTimeError is how far a file's times may lag behind the clock.
	FileTimeError = time.Second
	// GivenFileTimes is how many of the times that a server gives to files are remembered.
	GivenFileTimes = 4096
	// TreeAlarms is how many POSIX timers one process may have. Exceeding it ends the run.
	TreeAlarms = 1024
	// ShortestAlarm is the least time between two signals of a repeating timer.
	ShortestAlarm = 500 * time.Microsecond
)

// How SayDo moves the clock. These times are on that clock, unless they bound the server's work.
const (
	// AnswerSleep is how long a server may sleep before it answers. Common clients give up after a minute.
	AnswerSleep = 2 * time.Minute
	// SettleHorizon is how far timers are fired after every call. It is below the usual
	// life of an idle connection. RealSettleHorizon is the same where they must be waited for.
	SettleHorizon     = 250 * time.Millisecond
	RealSettleHorizon = 50 * time.Millisecond
	// ExactSteps is how often the clock goes to the very next timer. Later steps are at least FirstStride long, and
	// that least length is multiplied by StrideGrowth with each.
	ExactSteps   = 4
	FirstStride  = 250 * time.Millisecond
	StrideGrowth = 3
	// OwnSteps is how often such a step is cut short, so as not to pass a timer that has not fired yet.
	OwnSteps = 16
	// Before a process is stopped, its timers are fired until the clock has made Leaps steps of
	// Leap or more, in each of which a repeating timer fires. A longer step would overflow the
	// 31 bits of milliseconds in which libuv counts what is left of a wait.
	Leap  = 24 * day
	Leaps = 20
	// FarTimers is how many more timers are fired after the Leaps, if those did not reach them.
	FarTimers = 8
	// HousekeepingSteps is how many timers the first run fires that look like a runtime's own, such as a garbage
	// collector's.
	HousekeepingSteps = 3
	// TimerWork is how long a server may work on its timers before it is stopped. Any that are left are a gap.
	TimerWork = 20 * time.Second
	// FurthestAhead is as far as the clock goes. A timer beyond it is a gap.
	FurthestAhead = 60 * 365 * day

	// Later is how far in the future the later run begins, and how much more time passes in it.
	Later = 400 * day
	// RateLimitPause passes in the later run when a tool that has worked refuses, in case it limits the rate of
	// calls.
	RateLimitPause = time.Minute + time.Second
	// SessionCalls is the least number of calls in the later run, for servers that misbehave only after many.
	SessionCalls = 50
	// In the later run, and in one that calls some tools alone, the timers of the next CallTimers are fired after
	// each call. Those steps grow by a factor of HastyStrideGrowth.
	CallTimers        = 30 * day
	HastyStrideGrowth = 16
	// That stops once the calls and their timers have cost LaterCallsWork, have ended the server IdleExits times, or
	// have put the clock CallTimersAhead. The remaining timers then wait for the end. A run of several tools alone
	// may cost SoloCallsWork, since nothing else tells their timers apart. With one tool, all timers are its own.
	LaterCallsWork  = 2 * time.Second
	SoloCallsWork   = 20 * time.Second
	IdleExits       = 2
	CallTimersAhead = 6 * 365 * day
)
