package crash

import (
	"os"
	"slices"
	"strings"
	"syscall"
)

// bugSignals are those that the kernel or the runtime raises for a bug in a process.
var bugSignals = []syscall.Signal{syscall.SIGSEGV, syscall.SIGBUS, syscall.SIGFPE, syscall.SIGILL, syscall.SIGABRT}

// Child looks at how another process of SayDo's ended, and hands its panic, if it had
// one, to the work that the calling goroutine belongs to. A process that ignores
// signals prints no stack for a nil pointer: the kernel kills it.
func Child(ended *os.ProcessState, stderr string) {
	if strings.Contains(stderr, "\ngoroutine ") {
		message, _, _ := strings.Cut(stderr, "\n")
		running.report(Panic{Message: "in a child process: " + message, Stack: stderr})
	} else if ended != nil && killedForABug(ended) {
		running.report(Panic{Message: "in a child process: " + ended.String(), Stack: stderr})
	}
}

func killedForABug(ended *os.ProcessState) bool {
	status, ok := ended.Sys().(syscall.WaitStatus)
	return ok && status.Signaled() && slices.Contains(bugSignals, status.Signal())
}
