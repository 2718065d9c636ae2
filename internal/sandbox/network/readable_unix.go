//go:build unix

package network

import (
	"errors"

	"golang.org/x/sys/unix"
)

// readable reports whether a read would return at once, with bytes, the end or an error.
func readable(fd uintptr) bool {
	for {
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
		if !errors.Is(err, unix.EINTR) {
			return ready != 0
		}
	}
}
