package netns

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"

	"golang.org/x/sys/unix"
)

// largestQueue asks for the largest queue that the kernel allows.
const largestQueue = math.MaxInt32 / 2

// socket makes a socket and has prepare set it up.
func socket(name string, domain, kind, protocol int, prepare func(fd int) error) (*os.File, error) {
	fd, err := unix.Socket(domain, kind|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, protocol)
	if err != nil {
		return nil, fmt.Errorf("open the socket for %s: %w", name, err)
	}
	if err := prepare(fd); err != nil {
		_ = unix.Close(fd)
		return nil, fmt.Errorf("prepare the socket for %s: %w", name, err)
	}
	return os.NewFile(uintptr(fd), name), nil
}

func (f family) bind(fd int) error {
	if err := unix.SetsockoptInt(fd, f.level, f.transparent, 1); err != nil {
		return err
	}
	if f.capture.Is4() {
		return unix.Bind(fd, &unix.SockaddrInet4{Addr: f.capture.As4(), Port: capturePort})
	}
	return unix.Bind(fd, &unix.SockaddrInet6{Addr: f.capture.As16(), Port: capturePort})
}

func (f family) streams() (*os.File, error) {
	return socket("streams", f.domain, unix.SOCK_STREAM, 0, func(fd int) error {
		return errors.Join(
			// Otherwise reads skip a byte that was sent as urgent. Connections inherit the option.
			unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_OOBINLINE, 1),
			f.bind(fd),
			unix.Listen(fd, largestQueue),
		)
	})
}

func (f family) datagrams() (*os.File, error) {
	return socket("datagrams", f.domain, unix.SOCK_DGRAM, 0, func(fd int) error {
		return errors.Join(
			unix.SetsockoptInt(fd, f.level, f.originalDestination, 1),
			unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUF, largestQueue),
			f.bind(fd),
		)
	})
}

func (f family) replies() (*os.File, error) {
	return socket("replies", f.domain, unix.SOCK_RAW, unix.IPPROTO_RAW, func(int) error { return nil })
}

// strayFilter keeps multicast, broadcast, and what is not TCP, UDP or ICMP.
// ICMP is the kernel's own: the server may open no socket for it.
var strayFilter = func() []unix.SockFilter {
	const (
		loadByte = unix.BPF_LD | unix.BPF_B | unix.BPF_ABS
		equal    = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		atLeast  = unix.BPF_JMP | unix.BPF_JGE | unix.BPF_K
		jump     = unix.BPF_JMP | unix.BPF_JA
		result   = unix.BPF_RET | unix.BPF_K
	)
	// Jumps count the instructions that they skip.
	return []unix.SockFilter{
		0:  {Code: loadByte, K: 0},
		1:  {Code: atLeast, K: 0x60, Jt: 4}, // version 6: to 6
		2:  {Code: loadByte, K: 16},
		3:  {Code: atLeast, K: 224, Jt: 9}, // multicast or broadcast: keep
		4:  {Code: loadByte, K: 9},
		5:  {Code: jump, K: 3}, // to 9
		6:  {Code: loadByte, K: 24},
		7:  {Code: equal, K: 0xff, Jt: 5}, // multicast: keep
		8:  {Code: loadByte, K: 6},
		9:  {Code: equal, K: unix.IPPROTO_TCP, Jt: 4},
		10: {Code: equal, K: unix.IPPROTO_UDP, Jt: 3},
		11: {Code: equal, K: unix.IPPROTO_ICMP, Jt: 2},
		12: {Code: equal, K: unix.IPPROTO_ICMPV6, Jt: 1},
		13: {Code: result, K: math.MaxInt32},
		14: {Code: result, K: 0},
	}
}()

func strays(link int) (*os.File, error) {
	// With no protocol the socket receives nothing until it is filtered and bound,
	// and binding it need not wait for an RCU grace period.
	return socket("stray packets", unix.AF_PACKET, unix.SOCK_DGRAM, 0, func(fd int) error {
		all := binary.NativeEndian.Uint16(binary.BigEndian.AppendUint16(nil, unix.ETH_P_ALL))
		return errors.Join(
			unix.SetsockoptSockFprog(fd, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER,
				&unix.SockFprog{Len: uint16(len(strayFilter)), Filter: &strayFilter[0]}),
			unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUF, largestQueue),
			// Loopback shows each packet twice: going out and coming in.
			unix.SetsockoptInt(fd, unix.SOL_PACKET, unix.PACKET_IGNORE_OUTGOING, 1),
			unix.Bind(fd, &unix.SockaddrLinklayer{Protocol: all, Ifindex: link}),
		)
	})
}
