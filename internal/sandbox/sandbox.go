// Package sandbox runs a program so that it cannot touch the machine, and
// reports what it did.
//
// Three processes take part. The supervisor is the caller. It starts its own
// binary again as init, the first process of new user, mount, pid, net, ipc and
// uts namespaces, which builds the file system and traces everything below it.
// Init starts the program, with no capabilities and under a seccomp filter.
// When the supervisor goes away, for whatever reason, so does the whole tree.
package sandbox

import (
	"io/fs"
	"time"

	"saydo/internal/evidence"
)

// A Mode says what a program may do to a mount.
type Mode int

// The modes.
const (
	// ReadOnly refuses changes.
	ReadOnly Mode = iota
	// Throwaway accepts changes, and loses them when the run ends.
	Throwaway
	// Persistent really changes the source. It is for install scripts, on a staging folder.
	Persistent
)

// A Mount shows a file or folder of the host at a path in the sandbox.
type Mount struct {
	Source, Target string
	Mode           Mode
	// Hide holds paths relative to Source that must be absent or empty.
	Hide []string
}

// A Program is what to run, and what it needs from the host.
type Program struct {
	// Argv[0] is looked up inside the sandbox, on the PATH of Env.
	Argv []string
	// Env is the whole environment.
	Env []string
	// Dir is the working folder. It defaults to the workspace.
	Dir    string
	Mounts []Mount
	// Folders are made empty and writable, wherever they lie.
	Folders []string
	// Code holds the sandbox paths of the program's own code and runtime. Reads
	// there are not events.
	Code []string
	// Searched holds the folders that its runtime lists in search of modules.
	// Listing one is an event only where no runtime would need to.
	Searched []string
}

// A File is put into the sandbox before the program starts.
type File struct {
	Path string
	Data []byte
	// Mode is 0644 if zero. With [fs.ModeDir] it makes a folder.
	Mode fs.FileMode
	// Keep leaves a file alone that a mount already provides.
	Keep bool
}

// A Spec describes one run.
type Spec struct {
	Program
	Files []File
	// Observe runs the program on the host, uncontained. Paths are then the
	// host's: Mounts are ignored, and Files are really written.
	Observe bool
}

// Rest is the state of a process tree after a wait for it to come to rest.
type Rest struct {
	// Quiet is false if the wait hit its cap.
	Quiet bool
	// Timers are the deadlines still pending, soonest first.
	Timers []time.Time
	// Processes is 0 where they cannot be seen.
	Processes int
}

// An Ending is what is left of a run.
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
