package trace

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

// legacyRules covers the calls that newer architectures leave out.
func legacyRules() []rule {
	return []rule{
		intercept(unix.SYS_OPEN, opens(named(0), 1), not(hasAny(1, unix.O_PATH))),
		intercept(unix.SYS_CREAT, func(t *task, a arguments) finisher {
			return t.open(named(0), a, unix.O_CREAT|unix.O_WRONLY|unix.O_TRUNC)
		}),
		intercept(unix.SYS_UNLINK, deletes(named(0))),
		intercept(unix.SYS_RMDIR, deletes(named(0))),
		intercept(unix.SYS_MKDIR, makesDir(named(0))),
		intercept(unix.SYS_MKNOD, makesNode(named(0))),
		intercept(unix.SYS_RENAME, renames(named(0), named(1), none)),
		intercept(unix.SYS_LINK, links(named(0), named(1), none)),
		intercept(unix.SYS_SYMLINK, symlinks(named(1))),
		intercept(unix.SYS_CHMOD, setsMode(named(0), 1)),
		intercept(unix.SYS_CHOWN, alters(named(0))),
		intercept(unix.SYS_LCHOWN, alters(named(0).itself())),
		intercept(unix.SYS_UTIME, touches(named(0))),
		intercept(unix.SYS_UTIMES, touches(named(0))),
		intercept(unix.SYS_FUTIMESAT, touches(at(0, 1))),
		intercept(unix.SYS_ALARM, func(t *task, a arguments) finisher {
			t.setAlarm(alarmID{}, span(int64(uint32(a[0])), 0), false)
			return nil
		}),
		deny(unix.SYS_USELIB, unix.ENOSYS),
	}
}

const plainEpollWait = unix.SYS_EPOLL_WAIT

// legacyWaits adds to [waits].
var legacyWaits = map[uint64]wait{
	unix.SYS_EPOLL_WAIT: {3, milliseconds},
	unix.SYS_POLL:       {2, milliseconds},
	unix.SYS_SELECT:     {4, timeval},
}

// skipCall makes the call that a thread is stopped in fail without running.
func skipCall(tid int, errno unix.Errno) error {
	var regs unix.PtraceRegs
	if err := unix.PtraceGetRegs(tid, &regs); err != nil {
		return err
	}
	regs.Orig_rax, regs.Rax = ^uint64(0), -uint64(errno)
	return unix.PtraceSetRegs(tid, &regs)
}
