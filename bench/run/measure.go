//go:build linux

package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/errgroup"

	"saydo/bench/results"
	"saydo/bench/rig"
	"saydo/declaration"
	"saydo/internal/testenv"
)

//go:embed backend.js
var backendServer []byte

const (
	key         = "nk_7Qm2Xv9LpR4tZc8WbY3hJd6F"
	backendTime = 20 * time.Millisecond
	memorySteps = 10
)

// connect starts a server as an ordinary client does, and times its answer to tools/list.
func connect(ctx context.Context, cmd *exec.Cmd) (*mcp.ClientSession, time.Duration, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	began := time.Now()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).
		Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		return nil, 0, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	if listed, err := session.ListTools(ctx, nil); err != nil || len(listed.Tools) == 0 {
		return nil, 0, errors.Join(fmt.Errorf("%s lists no tools", cmd), err, session.Close())
	}
	return session, time.Since(began), nil
}

func (b bench) starts(ctx context.Context, rounds int) (c results.Comparison, err error) {
	permit, err := b.approve(ctx, rig.Starter.Name, rig.Starter.Target()...)
	if err != nil {
		return c, err
	}
	server, err := b.Resolve(ctx, rig.Starter, true)
	if err != nil {
		return c, err
	}
	defer server.Close()
	start := func(cmd *exec.Cmd) (time.Duration, error) {
		session, took, err := connect(ctx, cmd)
		if err != nil {
			return 0, err
		}
		return took, session.Close()
	}
	bare := func() (time.Duration, error) {
		cmd, err := b.Bare(ctx, server, declaration.Launch{})
		if err != nil {
			return 0, err
		}
		return start(cmd)
	}
	contained := func() (time.Duration, error) { return start(b.Saydo(ctx, "run", permit)) }
	return rig.Compare(rig.Starter.Package(), rounds, bare, contained)
}

func backend(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "Bearer "+key {
		w.WriteHeader(http.StatusUnauthorized)
	}
	if r.URL.Path == "/notes/slow" {
		time.Sleep(backendTime)
	}
	fmt.Fprintf(w, `{"text":%q}`, strings.Repeat("a note ", 150))
}

func (b bench) calls(ctx context.Context, rounds, many int) (c results.Comparison, m results.Memory, err error) {
	script, trusted := filepath.Join(b.Scratch, "notes", "backend.js"), filepath.Join(b.Scratch, "trusted.pem")
	web, err := testenv.HTTPS(http.HandlerFunc(backend), trusted, "api.notes.test")
	err = errors.Join(err, os.Mkdir(filepath.Dir(script), 0o700), os.WriteFile(script, backendServer, 0o600))
	if err != nil {
		return c, m, err
	}
	defer web.Close()
	permit, err := b.approve(ctx, "notes", "--env", "NOTES_API_KEY="+key, "--", "node", script)
	if err != nil {
		return c, m, err
	}
	node := exec.CommandContext(ctx, "node", script)
	node.Env = []string{"NOTES_API_KEY=" + key, "BENCH_DIRECT=" + web.URL, "NODE_EXTRA_CA_CERTS=" + trusted}
	saydo := b.Saydo(ctx, "run", permit, "--resolve", "api.notes.test="+web.Listener.Addr().String())
	saydo.Env = append(os.Environ(), "SSL_CERT_FILE="+trusted)
	bare, _, err := connect(ctx, node)
	if err != nil {
		return c, m, err
	}
	defer bare.Close()
	contained, _, err := connect(ctx, saydo)
	if err != nil {
		return c, m, err
	}
	defer contained.Close()
	call := func(session *mcp.ClientSession) rig.Timer {
		return func() (time.Duration, error) {
			began := time.Now()
			err := readNote(ctx, session, "slow")
			return time.Since(began), err
		}
	}
	c, err = rig.Compare(fmt.Sprintf("%d ms", backendTime.Milliseconds()), rounds, call(bare), call(contained))
	if err != nil {
		return c, m, err
	}
	m, err = memory(ctx, contained, saydo.Process.Pid, many)
	return c, m, err
}

func readNote(ctx context.Context, session *mcp.ClientSession, id string) error {
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "read_note", Arguments: map[string]string{"id": id}})
	if err == nil && result.IsError {
		err = fmt.Errorf("the call failed: %+v", result.Content[0])
	}
	return err
}

// memory reads what saydo holds after each tenth of many calls, of which several run at once.
func memory(ctx context.Context, session *mcp.ClientSession, pid, calls int) (results.Memory, error) {
	m := results.Memory{AtOnce: 8}
	var made atomic.Int64
	for range memorySteps {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(m.AtOnce)
		for range calls / memorySteps {
			group.Go(func() error { return readNote(ctx, session, fmt.Sprint(made.Add(1))) })
		}
		if err := group.Wait(); err != nil {
			return m, err
		}
		m.Readings = append(m.Readings, results.Reading{Calls: int(made.Load()), MiB: mebibytes(pid, "VmRSS:")})
	}
	m.PeakMiB = mebibytes(pid, "VmHWM:")
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			m.InitPeakMiB += mebibytes(child, "VmHWM:")
		}
	}
	if m.PeakMiB == 0 || m.InitPeakMiB == 0 {
		return m, errors.New("could not read the memory of saydo and its init from /proc")
	}
	return m, nil
}

func mebibytes(pid any, field string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%v/status", pid))
	_, value, _ := strings.Cut(string(status), field)
	var kibibytes float64
	_, _ = fmt.Sscan(value, &kibibytes) // A process that has gone holds nothing.
	return kibibytes / 1024
}
