package trace

import (
	"errors"
	"fmt"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"saydo/internal/evidence"
	"saydo/internal/limits"
)

// arguments are those of a system call.
type arguments [6]uint64

// A handler sees a call before it runs. It returns nil if the result does not matter.
type handler func(*task, arguments) finisher

// A finisher sees a call's result.
type finisher func(value int, errno unix.Errno)

// unreported stands for the result of a call whose thread was killed in it. The
// call may well have worked.
const unreported = unix.Errno(1 << 16)

// A task is a thread.
type task struct {
	*Tracer
	tid     int
	process *process
	// finish waits for the result of the call that the thread is in.
	finish finisher
	// asked is the program that it is trying to execute.
	asked *execRequest
	// inLookUp says that its last call was one with which libc begins to look up a name.
	inLookUp bool
	// paused says that job control has stopped it.
	paused bool

	seen  observation
	files threadFiles
	// wait is what it waited for when it was last seen asleep, or has been seen to begin since.
	wait *wait
	// lookAt, if not 0, is the moment at which that wait must be ended.
	lookAt time.Duration
	// needsFilter says that it has been nudged to add the filter for file times, and
	// saved holds its own registers while it does.
	needsFilter bool
	saved       *registers
}

func (tr *Tracer) newTask(tid int, p *process) *task {
	tr.activity++
	return &task{Tracer: tr, tid: tid, process: p, seen: observation{at: tr.clock.now()}}
}

// callInfo is the kernel's struct ptrace_syscall_info. On exit from a call,
// number holds the result.
type callInfo struct {
	_           uint64
	next, stack uint64
	number      uint64
	args        arguments
	_           uint64
}

func ptrace(request, tid int, data uintptr) unix.Errno {
	_, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, uintptr(request), uintptr(tid), 0, data, 0, 0)
	return errno
}

// follow handles every stop until no process is left.
func (tr *Tracer) follow() {
	defer close(tr.gone)
	for {
		var status unix.WaitStatus
		tid, err := unix.Wait4(-1, &status, unix.WALL, nil)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			return
		}
		tr.mu.Lock()
		tr.dispatch(tid, status)
		tr.mu.Unlock()
	}
}

func (tr *Tracer) dispatch(tid int, status unix.WaitStatus) {
	t := tr.tasks[tid]
	switch {
	case t == nil:
		// An orphan's death is reported twice: to its tracer, and to its new parent.
		tr.early[tid] = status
		if tr.killing && status.Stopped() {
			_ = unix.Kill(tid, unix.SIGKILL)
		}
	case status.Stopped():
		t.stopped(status)
	default:
		t.ended(status)
	}
}

func (t *task) stopped(status unix.WaitStatus) {
	var deliver unix.Signal
	t.paused = false
	switch signal := status.StopSignal(); int(status >> 16) {
	case unix.PTRACE_EVENT_SECCOMP:
		// A program's own filter can stop any call, so the number decides.
		if info, ok := t.call(); ok && t.handlers[info.number] != nil {
			t.finish = t.handlers[info.number](t, info.args)
		}
	case unix.PTRACE_EVENT_CLONE, unix.PTRACE_EVENT_FORK:
		t.followChild(false)
	case unix.PTRACE_EVENT_VFORK:
		t.followChild(true)
	case unix.PTRACE_EVENT_EXEC:
		t.replaced()
	case unix.PTRACE_EVENT_STOP:
		if signal != unix.SIGTRAP {
			t.paused = true
			_ = ptrace(unix.PTRACE_LISTEN, t.tid, 0)
			return
		}
	default:
		if signal == unix.SIGTRAP|0x80 {
			t.returned()
		} else {
			deliver = t.signalled(signal)
		}
	}
	request := unix.PTRACE_CONT
	if t.finish != nil {
		request = unix.PTRACE_SYSCALL
	}
	_ = ptrace(request, t.tid, uintptr(deliver)) // It fails only for a thread that was killed.
}

// call describes the system call that the thread is stopped in.
func (t *task) call() (info callInfo, ok bool) {
	_, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(t.tid),
		unsafe.Sizeof(info), uintptr(unsafe.Pointer(&info)), 0, 0)
	if errno != 0 && errno != unix.ESRCH {
		t.abort("this kernel cannot describe system calls to a tracer: %v", errno)
	}
	return info, errno == 0
}

// killed reports whether the thread has left its stop, which only SIGKILL can make it do.
func (t *task) killed() bool {
	_, ok := t.call()
	return !ok
}

func (t *task) returned() {
	info, ok := t.call()
	if !ok {
		return
	}
	if value := int(info.number); value < 0 {
		t.conclude(0, unix.Errno(-value))
	} else {
		t.conclude(value, 0)
	}
}

func (t *task) conclude(value int, errno unix.Errno) {
	if finish := t.finish; finish != nil {
		t.finish = nil
		finish(value, errno)
	}
}

// followChild starts to follow the thread or process that t has just made.
func (t *task) followChild(borrowsMemory bool) {
	message, err := unix.PtraceGetEventMsg(t.tid)
	if err != nil {
		return
	}
	child := t.newTask(int(message), t.process)
	status, reported := t.early[child.tid]
	delete(t.early, child.tid)
	if reported && !status.Stopped() && !waitable(child.tid) {
		return
	}
	// The kind of event follows the exit signal, and says nothing of CLONE_THREAD.
	if unix.Tgkill(t.process.pid, child.tid, 0) != nil {
		child.process = t.forked(child.tid, borrowsMemory)
		t.processes[child.tid] = child.process
		t.spawns++
		if t.clock.ahead > 0 {
			child.tellTime() // The clock may have moved since its memory was copied.
		}
	}
	t.tasks[child.tid] = child
	switch {
	case t.killing:
		_ = unix.Kill(child.tid, unix.SIGKILL)
	case len(t.processes) > limits.TreeProcesses:
		t.abort("it ran more than %d processes at once", limits.TreeProcesses)
	case len(t.tasks) > limits.TreeThreads:
		t.abort("it ran more than %d threads at once", limits.TreeThreads)
	case t.spawns > limits.TreeSpawns:
		t.abort("it started more than %d processes", limits.TreeSpawns)
	}
	child.askForFilter(t.clock.ahead)
	if reported && status.Stopped() {
		child.stopped(status)
	}
}

// waitable reports whether a task can still be waited for. It tells a task that ended
// before its parent reported it from a new one that reuses an ended task's id.
func waitable(tid int) bool {
	var info unix.Siginfo
	return unix.Waitid(unix.P_PID, tid, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT|unix.WALL, nil) == nil
}

// replaced handles a successful exec. The thread that called it has taken the leader's id.
func (t *task) replaced() {
	if former, err := unix.PtraceGetEventMsg(t.tid); err == nil && int(former) != t.tid {
		if caller := t.tasks[int(former)]; caller != nil {
			t.conclude(0, unreported)
			t.asked = caller.asked
			delete(t.tasks, caller.tid)
			caller.files.close()
		}
	}
	t.finish, t.wait, t.saved, t.seen = nil, nil, nil, observation{at: t.clock.now()}
	t.startClock()
	t.executed()
	if t.loaded != nil {
		t.loaded(nil)
	}
}

func (t *task) ended(status unix.WaitStatus) {
	t.conclude(0, unreported)
	delete(t.tasks, t.tid)
	t.files.close()
	t.activity++
	if t.tid != t.process.pid {
		return
	}
	// A leader is the last of its threads to be reported.
	delete(t.processes, t.tid)
	t.recordEndedChild(t.process)
	if status.Signaled() && status.Signal() == unix.SIGSYS {
		t.log.gap("a process was killed for a system call that cannot be traced, such as a 32-bit one",
			evidence.Files, evidence.Programs, evidence.Network)
	}
	if t.process != t.first {
		return
	}
	t.exit = DescribeExit(status)
	close(t.exited)
	if t.loaded != nil {
		t.loaded(launchFailure(t.report))
	}
}

// unreadable is the finisher of a call whose arguments could not be read. That is no
// loss if the kernel could not use them either.
func (t *task) unreadable(channel evidence.Channel) finisher {
	if t.killed() {
		return nil
	}
	return func(_ int, errno unix.Errno) {
		switch errno {
		case unix.EFAULT, unix.EBADF, unix.EINVAL,
			unix.ENAMETOOLONG, unix.ELOOP, unix.ENOENT, unix.ENOTDIR, unix.ENOTSOCK:
		default:
			t.log.gap("the arguments of a system call could not be read", channel)
		}
	}
}

// DescribeExit says how a process ended, in the words of package os.
func DescribeExit(status unix.WaitStatus) string {
	if status.Signaled() {
		return "signal: " + status.Signal().String()
	}
	return fmt.Sprintf("exit status %d", status.ExitStatus())
}
