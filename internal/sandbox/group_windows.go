package sandbox

import (
	"os/exec"
	"strconv"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// terminate has no gentler way: Windows has no SIGTERM.
func (c *child) terminate() { c.kill() }

func (c *child) kill() {
	if closedWithin(c.done, 0) {
		return // Its id may be another process's by now.
	}
	// Both fail only if the process has ended.
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(c.cmd.Process.Pid)).Run()
	_ = c.cmd.Process.Kill()
}
