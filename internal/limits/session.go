package limits

import "time"

// What a server may send over MCP, whether it is local or remote.
const (
	// MessageBytes bounds one message. A longer one is a gap. Screenshots reach a few megabytes.
	MessageBytes = 32 << 20
	// ResultBytes bounds the answers kept from one run. More is a gap.
	ResultBytes = 96 << 20
	// LargeAnswer is the size from which the later run keeps one copy of an answer that it gets many times.
	LargeAnswer = 16 << 10
	// LogBytes bounds each of standard error, other output and notifications, as kept from one run. More is a gap.
	LogBytes = 8 << 20
	// ToolPages, Tools and ListingBytes bound one tools/list. The largest real servers list a few hundred tools. Past
	// any of these, the run is inconclusive.
	ToolPages    = 1000
	Tools        = 5000
	ListingBytes = 16 << 20
	// InputRounds bounds how often one call may come back asking for input. After that, it has no answer.
	InputRounds = 8
	// ServerRequests bounds the server's own requests that one process gets answered.
	ServerRequests = 2000
)

// How long SayDo waits. Unless they say otherwise, these count the time in which the server works or is really
// waited for, and not the time that the sandbox's clock skips. For a remote server, all time is real.
const (
	// StartTime runs from the start of the process to its list of tools. Installing comes before, and does not count.
	// Past it, the run is inconclusive.
	StartTime = 30 * time.Second
	// CallTime is the wait for one answer, unless --timeout gives another. Past it the call has no answer, and a
	// local server is restarted. A remote one is not asked again, and gets half as long for `server/discover`.
	CallTime = 20 * time.Second
	// Hangs is how many tools of a run may take all of CallTime. After that every call gets
	// HurriedCallTime, as does any further call to a tool that has taken it all.
	Hangs           = 2
	HurriedCallTime = 3 * time.Second
	// StallTime is how long a server may sleep with nothing to wake it, before its answer or its HTTP address is
	// given up. With no timer pending, the call has hung. ProbeStallTime is the same for `server/discover`, which old
	// servers may ignore.
	StallTime      = 3 * time.Second
	ProbeStallTime = 200 * time.Millisecond
	// StallDivisor divides both where the clock can be moved, since all that could wake the server is then known.
	StallDivisor = 10
	// HTTPSettleTime is how long after its last byte the client counts as busy, over HTTP.
	HTTPSettleTime = 15 * time.Millisecond
	// After an answer, SayDo waits at most SettleTime for running work before the next call. A server that is never
	// idle gets BusySettleTime.
	SettleTime     = time.Second
	BusySettleTime = 100 * time.Millisecond
	// Linger is the wait for a server that the last call left busy, and for timers where time is real, unless
	// --linger gives another. What is still pending then is a gap. It is also how far timers are fired before each of
	// the Reviews.
	Linger = 10 * time.Second
	// StopGrace is the wait after closing the server's input, and again after SIGTERM. Then comes SIGKILL.
	StopGrace = time.Second
	// RunTime bounds the calls of one run, and InstallTime a package's install scripts. Later calls are not made, and
	// the scripts are stopped.
	RunTime     = 5 * time.Minute
	InstallTime = 3 * time.Minute
	// Overload is how many times as long as these any wait may last on a busy machine.
	Overload = 8
)

// How many processes one verification may start beyond its search.
const (
	// Restarts bounds how often one run replaces a server that died or hung. Later calls are not made.
	Restarts = 12
	// Runs that are compared use a plan without its repetitive calls, if that saves ShortPlanSaving calls in each.
	// That pays for the one more run that it may need. A start of a program counts as ProgramCost calls.
	ShortPlanSaving = 20
	ProgramCost     = 10
	// SoloRuns bounds the runs that call some tools alone, to find which caused a late effect. Past it, the suspects
	// are not covered.
	SoloRuns = 16
	// ParallelRuns is how many sandboxes run at once.
	ParallelRuns = 4
)
