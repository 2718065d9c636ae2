package trace

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const auditArch = unix.AUDIT_ARCH_AARCH64

func legacyRules() []rule { return nil }

// plainEpollWait is the call that libc's epoll_wait makes.
const plainEpollWait = unix.SYS_EPOLL_PWAIT

var legacyWaits map[uint64]wait

// skipCall makes the call that a thread is stopped in fail without running.
func skipCall(tid int, errno unix.Errno) error {
	// The call's number is in a register set of its own, NT_ARM_SYSTEM_CALL.
	const systemCallSet = 0x404
	number := int32(-1)
	set := unix.Iovec{Base: (*byte)(unsafe.Pointer(&number)), Len: 4}
	_, _, failed := unix.RawSyscall6(unix.SYS_PTRACE, unix.PTRACE_SETREGSET, uintptr(tid),
		systemCallSet, uintptr(unsafe.Pointer(&set)), 0, 0)
	if failed != 0 {
		return failed
	}
	var regs unix.PtraceRegs
	if err := unix.PtraceGetRegs(tid, &regs); err != nil {
		return err
	}
	regs.Regs[0] = -uint64(errno)
	return unix.PtraceSetRegs(tid, &regs)
}
