package limits

import "time"

// What a server may use, with all the processes that it starts: its tree. Past one of the first five, the tree
// is killed and the run has a gap.
const (
	// TreeMemory is the private and shared memory of all processes. A headless browser with a few pages takes a
	// quarter of it.
	TreeMemory = 2 << 30
	// TreeProcesses is how many processes may live at once.
	TreeProcesses = 256
	// TreeThreads is how many threads may live at once.
	TreeThreads = 2048
	// TreeSpawns is how many processes a run may start. Each can be left as a
	// zombie, which holds one of the host's process ids.
	TreeSpawns = 10_000
	// TreeGrowth is how many bytes the tree may add to files. It matters for real
	// disks: under install scripts, and with no sandbox.
	TreeGrowth = 4 << 30
	// TreeDescriptors is how many files one process may hold open.
	TreeDescriptors = 16_384
	// SandboxDisk is the size of all writable folders together, which live in memory. Past it, writes fail.
	SandboxDisk = 1 << 30
	// SandboxInodes is how many files they may hold.
	SandboxInodes = 400_000
	// MountCopyBytes bounds the copy of a mount that cannot be an overlay. It counts towards SandboxDisk. The run is
	// refused if the folder is larger.
	MountCopyBytes = 512 << 20
	// ForeignCopyBytes bounds the copy that makes another user's folder writable.
	// A larger one is shown as it is.
	ForeignCopyBytes = 64 << 20
	// MountCopyFiles bounds the files of either copy.
	MountCopyFiles = 200_000
)

// What the tracer keeps of a run. Exceeding one of these records a gap.
const (
	// EventBytes is the room for each of reads, changes, programs and sockets: some 50,000 ordinary events. Later
	// ones are lost.
	EventBytes = 8 << 20
	// ProgramArgBytes is how much of one command line is kept.
	ProgramArgBytes = 128 << 10
	// WrittenFiles is how many written files are followed. The content of others is not examined.
	WrittenFiles = 10_000
	// WrittenFileBytes is how much of one written file is collected.
	WrittenFileBytes = 8 << 20
	// WrittenBytes is how much is collected of all files left, and again of all files erased.
	WrittenBytes = 24 << 20
)

// How the tracer looks at a running server.
const (
	// Files that are open for writing are compared after each call by size and time. Up to ComparedFiles of them,
	// of up to ComparedFileBytes each, are compared by content too, which finds a write through a memory mapping.
	ComparedFiles     = 32
	ComparedFileBytes = 1 << 20
	// TreeCheckInterval is how often the tracer measures a tree's memory and looks at
	// its timers. A process can touch about 100 MB in that time.
	TreeCheckInterval = 50 * time.Millisecond
	// WatchedThreads is for how many threads the tracer keeps descriptors open, to look at them quickly.
	WatchedThreads = 400
	// SandboxReply is how long the sandbox's init may take over a request before
	// it is given up for lost.
	SandboxReply = 30 * time.Second
)
