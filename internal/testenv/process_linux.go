package testenv

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"
)

// PeakMB waits for a child to end, and returns the most memory that it held
// itself. The kernel's account at exit would include its descendants.
func PeakMB(child *os.Process) (megabytes int) {
	for ; ; time.Sleep(10 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", child.Pid))
		_, peak, _ := strings.Cut(string(status), "VmHWM:")
		var kilobytes int
		if _, err := fmt.Sscan(peak, &kilobytes); err != nil {
			return megabytes
		}
		megabytes = kilobytes >> 10
	}
}

// OwnNamespaces starts a child as root of a new user namespace, and in the
// other new namespaces that the clone flags name.
func OwnNamespaces(others uintptr) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | others,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
}
