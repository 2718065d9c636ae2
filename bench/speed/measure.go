//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"saydo/bench/corpus"
	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/harness"
	"saydo/internal/mcp/client"
	"saydo/internal/target"
	"saydo/internal/testenv"
	"saydo/internal/verify"
)

// bare starts a server as an ordinary client does, and times its answer to tools/list.
func (b bench) bare(
	ctx context.Context, server *target.Server, launch declaration.Launch,
) (listed time.Duration, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd, err := b.Bare(ctx, server, launch)
	if err != nil {
		return 0, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	began := time.Now()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return 0, err
	}
	kill := func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) } // It may have gone already.

	conn := client.Stdio(stdin, stdout, ignoringHost{})
	if _, err = conn.Initialize(ctx); err == nil {
		_, err = conn.ListTools(ctx)
	}
	listed = time.Since(began)
	if errors.As(err, new(*client.RPCError)) {
		err = nil // With no network, an error is the answer of a server that fetches its tools.
	}
	kill()
	_ = cmd.Wait() // Only the time matters.
	return listed, err
}

// ignoringHost is a client that ignores all that a server says unasked.
type ignoringHost struct{}

func (ignoringHost) Answer(string, json.RawMessage) json.RawMessage { return nil }
func (ignoringHost) Overhear([]byte)                                {}
func (ignoringHost) Noise([]byte)                                   {}

// tracedStart times a start in the sandbox, from making the workspace to the list of tools.
func tracedStart(ctx context.Context, server *target.Server) (time.Duration, error) {
	setup, err := harness.NewSetup(server, "benchmark")
	if err != nil {
		return 0, err
	}
	began := time.Now()
	session, err := harness.Start(ctx, setup, declaration.Plan{}, evidence.Primary)
	if err != nil {
		return 0, err
	}
	took := time.Since(began)
	if failure := session.Abandon().StartFailure; failure != "" {
		return 0, errors.New(failure)
	}
	return took, nil
}

type verified struct {
	verify.Result
	took    time.Duration
	peakMiB int
}

// verify times the command. Giving a seed makes it search, and not repeat its last plan.
func (b bench) verify(ctx context.Context, s corpus.Server, round int) (v verified, err error) {
	args := []string{"verify", "--json", fmt.Sprint("--seed=benchmark", round)}
	var stdout, stderr bytes.Buffer
	cmd := b.Saydo(ctx, append(args, s.Target()...)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return v, err
	}
	v.peakMiB = testenv.PeakMB(cmd.Process)
	_ = cmd.Wait() // Any outcome will do.
	v.took = time.Since(began)
	if json.Unmarshal(stdout.Bytes(), &v.Result) != nil {
		return v, fmt.Errorf("verify gave no result: %s", &stderr)
	}
	return v, errors.Join(os.Remove(b.Scratch+"/"+v.ReceiptPath), os.Remove(b.Scratch+"/"+v.AnchorPath))
}
