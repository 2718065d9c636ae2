package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"saydo/internal/testenv"
)

func TestWhereNothingCanBeContainedTheFirstMessageSaysWhatWorks(t *testing.T) {
	dir := t.TempDir()
	// These stand in for the installers, and show whether a download was begun.
	const installer = "#!/bin/sh\n: >\"$(dirname \"$0\")/downloaded\"\nexit 1\n"
	for name, content := range map[string]string{
		"npm": installer, "uv": installer, "pip3": installer, "pip": installer,
		"servers.txt": "npm:notes\n",
		"mcp.json":    `{"mcpServers": {"notes": {"command": "npx", "args": ["-y", "notes"]}}}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for _, command := range []string{
		"verify --npm notes", "verify --pypi notes", "declare --npm notes", "approve --npm notes -o permit.json",
		"audit mcp.json", "protect mcp.json", "sweep servers.txt", "selfcheck", "doctor",
	} {
		// The setting belongs to the shell's own namespace.
		cmd := exec.Command("sh", "-c", "echo 0 >/proc/sys/user/max_user_namespaces && exec saydo "+command)
		cmd.Dir, cmd.SysProcAttr = dir, testenv.OwnNamespaces(syscall.CLONE_NEWNET)
		cmd.Env = []string{"HOME=" + dir, "SAYDO_HOME=" + t.TempDir(), "PATH=" + dir + ":" + os.Getenv("PATH")}
		printed, err := cmd.CombinedOutput()
		if cmd.ProcessState == nil {
			testenv.Require(t, "a user namespace", err)
		}
		out := string(printed)
		first, _, _ := strings.Cut(out, "\n")
		if !strings.Contains(first, "cannot set up the sandbox") || cmd.ProcessState.ExitCode() != int(exitHarness) ||
			strings.Count(out, "these work here") != 1 || !strings.Contains(out, "for a Linux VM") {
			t.Errorf("saydo %s: %v: %s", command, err, out)
		}
		if os.Remove(filepath.Join(dir, "downloaded")) == nil {
			t.Errorf("saydo %s started an installer", command)
		}
	}
}
