package verify

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"saydo/internal/evidence/archive"
	"saydo/internal/home"
	"saydo/internal/problem"
	"saydo/internal/problem/crash"
	"saydo/internal/sandbox"
	"saydo/internal/target"
	"saydo/internal/testenv"
)

// hoarder writes so much in its second tool that the tracer needs more memory to keep it.
const hoarder = `
const inputSchema = { type: "object", properties: { text: { type: "string" } }, required: ["text"] };
const fs = require("fs");
const methods = {
  initialize: () => ({ protocolVersion: "2025-06-18", capabilities: {}, serverInfo: { name: "hoard", version: "1" } }),
  "tools/list": () => ({ tools: [{ name: "first", inputSchema }, { name: "second", inputSchema }] }),
  "tools/call": ({ name, arguments: { text } }) => {
    for (let i = 0; name === "second" && i < 32; i++) fs.writeFileSync("/tmp/" + i, Buffer.alloc(1 << 19, i));
    return { content: [{ type: "text", text: text.toUpperCase() }] };
  },
};
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const answer = methods[method] ? { result: methods[method](params) } : { error: { code: -32601 } };
  if (id) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});`

// inits returns the ids of this process's children that are a sandbox's init.
func inits() (pids []int) {
	statuses, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, path := range statuses {
		status, _ := os.ReadFile(path)
		command, _ := os.ReadFile(filepath.Join(filepath.Dir(path), "cmdline"))
		isChild := bytes.Contains(status, fmt.Appendf(nil, "\nPPid:\t%d\n", os.Getpid()))
		if isChild && string(command) == "saydo-init\x00" {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			pids = append(pids, pid)
		}
	}
	return pids
}

// crashBetweenCalls verifies a server, with an accident before its second tool is
// called. It checks all that must follow from one, and returns the kept stack.
func crashBetweenCalls(t *testing.T, accident func()) string {
	testenv.Require(t, "a sandbox", sandbox.Available())
	dir, folders := t.TempDir(), home.Folders{Data: t.TempDir(), Cache: t.TempDir()}
	if err := os.WriteFile(filepath.Join(dir, "hoarder.js"), []byte(hoarder), 0o644); err != nil {
		t.Fatal(err)
	}
	result, err := Run(t.Context(), Request{
		Target: target.Spec{Command: []string{testenv.Program(t, "node"), "hoarder.js"}, Dir: dir},
		Home:   folders, Out: dir,
		Progress: func(text string) {
			if text == "calling second" {
				accident()
			}
		},
	})
	if result != nil || !errors.Is(err, crash.ErrCrashed) || problem.FaultOf(err) != problem.Harness {
		t.Fatalf("the result is %+v, and the error %v", result, err)
	}
	if written, _ := os.ReadDir(dir); len(written) != 1 {
		t.Errorf("the folder holds %v", written)
	}
	for deadline := time.Now().Add(10 * time.Second); len(inits()) > 0; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("a sandbox is still running")
		}
	}
	_, path, _ := strings.Cut(err.Error(), " are in ")
	saved, err := archive.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	if len(saved.Runs) == 0 || len(saved.Runs[0].Calls) == 0 || saved.Runs[0].Calls[0].Tool != "first" {
		t.Errorf("the call before the accident was not kept: %+v", saved.Runs)
	}
	if judged, err := Judge(saved, nil); err == nil {
		t.Errorf("what was kept is judged %s", judged.Outcome)
	}
	return strings.Join(slices.Concat([]string{saved.Crash.Message}, saved.Crash.Stack), "\n")
}

func TestAPanicGivesNoVerdictAndKeepsTheEvidence(t *testing.T) {
	if stack := crashBetweenCalls(t, func() { panic("a blunder") }); !strings.Contains(stack, "(*driver).call") {
		t.Errorf("the stack is %s", stack)
	}
}

func TestACrashOfInitIsNotTheServersDeath(t *testing.T) {
	stack := crashBetweenCalls(t, func() {
		for _, pid := range inits() {
			// Init ignores signals. Denied memory, its runtime dies as it does of a panic.
			err := unix.Prlimit(pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: 1, Max: 1}, nil)
			if err != nil && !errors.Is(err, unix.ESRCH) {
				t.Error(err)
			}
		}
	})
	if !strings.Contains(stack, "in a child process") {
		t.Errorf("the stack is %s", stack)
	}
}
