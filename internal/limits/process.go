package limits

import "time"

const (
	// SoftMemory is where saydo's collector starts to work harder, so that garbage
	// does not double what it holds. Exceeding it is no error.
	SoftMemory = 56 << 20
	// RuntimeMemory is what Go's runtime counts beside the heap, such as stacks and its own tables.
	RuntimeMemory = 12 << 20
	// GarbagePercent lets a small heap grow that much before it is collected, which saves most
	// collections below SoftMemory.
	GarbagePercent = 300
	// RunGarbagePercent takes its place under `saydo run`, which lives for days.
	RunGarbagePercent = 50
	// CrashGrace is how long work may take to stop its sandboxes after a panic. It may
	// never do so, if it waits for something that the panicking goroutine was to do.
	CrashGrace = 10 * time.Second
)
