package trace

import (
	"golang.org/x/sys/unix"
)

// Offsets in struct seccomp_data. Both architectures are little-endian.
const (
	offsetNumber = 0
	offsetArch   = 4
	offsetArgs   = 16
)

// A test is a condition on one half of an argument.
type test struct {
	offset uint32
	jump   uint16
	value  uint32
	negate bool
}

func is(arg, value uint32) test {
	return test{offset: offsetArgs + 8*arg, jump: unix.BPF_JEQ, value: value}
}

func hasAny(arg, bits uint32) test {
	return test{offset: offsetArgs + 8*arg, jump: unix.BPF_JSET, value: bits}
}

func not(t test) test {
	t.negate = !t.negate
	return t
}

// upper tests the upper 32 bits of the argument instead.
func upper(t test) test {
	t.offset += 4
	return t
}

// A rule decides a system call if all its tests hold. The first match wins, and
// a call that no rule matches is allowed.
type rule struct {
	number uint32
	tests  []test
	action uint32
	handle handler
}

// intercept stops a call for the tracer, which passes it to a handler.
func intercept(number uint32, handle handler, tests ...test) rule {
	return rule{number, tests, unix.SECCOMP_RET_TRACE, handle}
}

// deny makes a call return an errno without running.
func deny(number uint32, errno unix.Errno, tests ...test) rule {
	return rule{number, tests, unix.SECCOMP_RET_ERRNO | uint32(errno), nil}
}

// assemble returns the filter for a list of rules.
func assemble(rules []rule) []unix.SockFilter {
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	ret := func(action uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
	}
	var program []unix.SockFilter
	when := func(action uint32, tests ...test) {
		for i, t := range tests {
			jump := unix.SockFilter{Code: unix.BPF_JMP | t.jump | unix.BPF_K, K: t.value}
			jump.Jf = uint8(2*(len(tests)-i) - 1) // to just past the return
			if t.negate {
				jump.Jt, jump.Jf = jump.Jf, 0
			}
			program = append(program, load(t.offset), jump)
		}
		program = append(program, ret(action))
	}

	// The 32-bit interfaces number their calls differently, so no rule would hold for them.
	const x32 = 0x40000000
	when(unix.SECCOMP_RET_KILL_PROCESS, not(test{offset: offsetArch, jump: unix.BPF_JEQ, value: auditArch}))
	when(unix.SECCOMP_RET_KILL_PROCESS, test{offset: offsetNumber, jump: unix.BPF_JSET, value: x32})
	when(unix.SECCOMP_RET_ERRNO|uint32(unix.ENOSYS), test{offset: offsetNumber, jump: unix.BPF_JGT, value: newestCall})
	for _, r := range rules {
		when(r.action, append([]test{{offset: offsetNumber, jump: unix.BPF_JEQ, value: r.number}}, r.tests...)...)
	}
	when(unix.SECCOMP_RET_ALLOW)
	return program
}
