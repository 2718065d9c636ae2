// Package sandbox runs a program so that it cannot touch the machine, and
// reports what it did.
//
// Call [Start] to get a [Process]. [Process.Mark] fetches its events and begins a
// new window (a stretch of the run, such as one tool call), [Process.Settle] waits
// until it is idle, [Process.Advance] moves its clock, and [Process.Stop] ends it.
// [Diagnose] says what works here. [Confine] starts a program for real use instead: nothing is
// recorded, and it is held to a [contain.Confinement].
//
// Three processes take part. The supervisor is the caller. It starts init, the
// first process of new user, mount, pid, net, ipc and uts namespaces, which builds
// the file system and traces everything below it. Init starts the program, with no
// capabilities and under a seccomp filter. The program and its descendants are
// called the tree. When the supervisor goes away, for whatever reason, so does the tree.
//
// Any executable that imports this package can be init: the package takes over
// before main. The supervisor prefers cmd/saydo-sandbox, which imports nothing
// else, and falls back on its own executable.
package sandbox

import (
	"io/fs"
	"time"

	"saydo/internal/evidence"
	"saydo/internal/sandbox/contain"
)

// A File is put into the sandbox before the program starts.
type File struct {
	Path string
	Data []byte
	// Mode is 0644 if zero. With [fs.ModeDir] it makes a folder, and with [fs.ModeSymlink] a link to Data.
	Mode fs.FileMode
	// Keep leaves a file alone that a mount already provides.
	Keep bool
	// Displace first removes whatever an image has in the file's way.
	Displace bool
}

// A Spec describes one run.
type Spec struct {
	contain.Program
	Files []File
	// Uncontained runs the program on the host, only traced. Paths are then the
	// host's: Mounts are ignored, and Files are really written.
	Uncontained bool
	// Clock is the best clock to try to give the program, and Ahead how far ahead that begins.
	Clock contain.Clock
	Ahead time.Duration
	// LocalBackends are the loopback ports that are captured, unless the program itself listens there.
	LocalBackends []uint16
}

// Rest is the state of a process tree after [Process.Settle] has waited for it to be idle.
type Rest struct {
	// Quiet says that it is idle. It is false if the wait ran out of time.
	Quiet bool
	// Timer is a time by which its next timer is due, on its own clock. It is zero if there is
	// none, or if the tree is not idle. Of the timers in one event loop, only the soonest shows.
	Timer time.Time
	// OwnTimer is a time before which no timer is due, but for the housekeeping of
	// Go's runtime and of V8. It is zero if there is no other.
	OwnTimer time.Time
	// OldTimer is like Timer, for the timers that were already set when the clock last moved.
	OldTimer time.Time
	// LastTimer is like OwnTimer, for the timer that is furthest off.
	LastTimer time.Time
	// Processes is 0 where they cannot be seen.
	Processes int
	// Exited says that the first of them has ended.
	Exited bool
	// Worked is the processor time that the tree has used, less the last moments of each process that has ended.
	Worked time.Duration

	// activity tells this rest from a later one.
	activity int
}

// An Ending is the evidence that is collected when a run stops.
type Ending struct {
	// Events are those since the last Mark.
	Events evidence.Events
	// Exit says how the first process ended, such as "exit status 1".
	Exit string
	// Written holds the files that the tree wrote.
	Written []evidence.File
	// Erased holds what files held before they were deleted or replaced.
	Erased []evidence.File
	Gaps   []evidence.Gap
	Notes  []string
}

// A Check is one thing that this machine can or cannot do.
type Check struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail,omitempty"`
	Fix    string `json:"fix,omitempty"`
}
