// Package trace starts a program and turns what its whole process tree does
// into events. It works on Linux 5.6 or later, on amd64 and arm64.
//
// A seccomp filter picks the system calls that matter, and stops them for
// ptrace. A handler looks at the arguments, and asks for a second stop only if
// the event depends on the result. Calls that would let a program act unseen
// are denied. Where the tracer cannot tell what a call did, it records a gap.
//
// Call [Start], then [Tracer.Mark] to fetch events, [Tracer.Snapshot] to learn whether
// the tree is idle, and [Tracer.Finish]. A tracer waits for every child of its
// process, so it needs a process of its own. To trace another system call, add a
// rule to the table in calls_linux.go.
package trace
