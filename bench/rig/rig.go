//go:build linux

// Package rig sets up the benchmarks that time a server with SayDo and without it.
package rig

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"saydo/bench/corpus"
	"saydo/declaration"
	"saydo/internal/harness"
	"saydo/internal/home"
	"saydo/internal/target"
	"saydo/internal/testenv"
)

// scratchVariable holds the scratch folder, in the process that has no network.
const scratchVariable = "SAYDO_BENCH_SCRATCH"

// Starter is the server whose start is timed. It needs no settings.
var Starter = corpus.Servers[0]

// A Rig is a built saydo and a folder to work in.
type Rig struct {
	Scratch string
	home    home.Folders
}

// Offline installs the servers, builds saydo, and starts this program again in a network namespace with no
// outside link. Only there does it call measure, which may start servers with no sandbox.
func Offline(servers []corpus.Server, measure func(context.Context, Rig) error) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	folders, err := home.Open()
	if err != nil {
		return err
	}
	r := Rig{Scratch: os.Getenv(scratchVariable), home: folders}
	if r.Scratch != "" {
		if err := testenv.BringUpLoopback(); err != nil {
			return err
		}
		return measure(ctx, r)
	}
	r.Scratch, err = os.MkdirTemp("", "saydo-bench-")
	if err != nil {
		return err
	}
	defer target.RemoveTree(r.Scratch)
	for _, s := range servers {
		server, err := r.Resolve(ctx, s, false)
		if err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
		server.Close()
	}
	return r.buildAndRunAgain(ctx)
}

func (r Rig) buildAndRunAgain(ctx context.Context) error {
	// The stamp lets both programs use the lean init, as an installed saydo does.
	const stamp = "-ldflags=-X saydo/internal/sandbox.stamp=benchmark"
	self, _ := debug.ReadBuildInfo()
	build := exec.CommandContext(ctx, "go", "build", stamp, "-o", r.program("")+"/",
		"saydo/cmd/saydo", "saydo/cmd/saydo-sandbox", self.Path)
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		return err
	}
	again := exec.CommandContext(ctx, r.program(filepath.Base(self.Path)), os.Args[1:]...)
	// The keys, the permits and their state go with the scratch folder.
	again.Env = append(os.Environ(), scratchVariable+"="+r.Scratch, "XDG_CONFIG_HOME="+r.Scratch+"/config")
	again.Stdout, again.Stderr = os.Stdout, os.Stderr
	again.SysProcAttr = testenv.OwnNamespaces(syscall.CLONE_NEWNET)
	return again.Run()
}

func (r Rig) program(name string) string { return filepath.Join(r.Scratch, "bin", name) }

// Saydo returns a command of the built saydo.
func (r Rig) Saydo(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, r.program("saydo"), args...)
	cmd.Dir = r.Scratch
	return cmd
}

// Resolve prepares a server for the sandbox, or to be started bare.
func (r Rig) Resolve(ctx context.Context, s corpus.Server, bare bool) (*target.Server, error) {
	s.Spec.Dir = r.Scratch
	return target.Resolve(ctx, s.Spec, target.Options{Home: r.home, OnHost: bare, RunScripts: harness.Install})
}

// Bare returns the command with which an ordinary client would start a server.
func (r Rig) Bare(ctx context.Context, server *target.Server, launch declaration.Launch) (*exec.Cmd, error) {
	program, err := server.Program(launch.Bin)
	if err != nil {
		return nil, err
	}
	here := strings.NewReplacer("${WORKSPACE}", r.Scratch, "${HOME}", r.Scratch, "${TMPDIR}", r.Scratch)
	cmd := exec.CommandContext(ctx, program.Argv[0], program.Argv[1:]...)
	cmd.Dir, cmd.Env = r.Scratch, slices.Concat(program.Env, []string{"HOME=" + r.Scratch, "TMPDIR=" + r.Scratch})
	for _, arg := range launch.Args {
		cmd.Args = append(cmd.Args, here.Replace(arg))
	}
	for name, value := range launch.Env {
		cmd.Env = append(cmd.Env, name+"="+here.Replace(value))
	}
	return cmd, nil
}
