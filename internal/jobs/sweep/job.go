package sweep

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"saydo/internal/harness"
	"saydo/internal/home"
	"saydo/internal/jobs/sweep/roster"
	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/problem/crash"
	"saydo/internal/target"
	"saydo/internal/verify"
	"saydo/receipt"
)

// An order is what a [Machine] tells a job's process.
type order struct {
	Server string
	Home   home.Folders
	Dir    string
	Disk   int64
}

// An answer is how far a job's process has got. The last one has an ending.
type answer struct {
	Attempt
	Files receipt.Files
}

// RunJob is the process that a [Machine] starts. It measures the server that in
// names, and gives up when in ends.
func RunJob(ctx context.Context, in io.Reader, out io.Writer) error {
	var o order
	if err := json.NewDecoder(in).Decode(&o); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer crash.Catch()
		_, _ = io.Copy(io.Discard, in)
		cancel()
	}()
	say := json.NewEncoder(out)
	request, fits, err := o.installWithin(ctx)
	switch {
	case !fits:
		return say.Encode(answer{Attempt: Attempt{Ending: TooLarge, Reason: "it took more than " + humanize.IBytes(uint64(o.Disk)) + " of disk"}})
	case err != nil && problem.FaultOf(err) == problem.Input:
		return say.Encode(answer{Attempt: Attempt{Ending: NotInstalled, Reason: err.Error()}})
	case err != nil:
		return say.Encode(answer{Attempt: Attempt{Ending: HarnessFailed, Reason: err.Error()}})
	}
	a := answer{Attempt: Attempt{Installed: true}}
	if err := say.Encode(a); err != nil {
		return err
	}
	result, err := verify.Run(ctx, request)
	// A run that was cut short is no measurement, whatever it returned.
	if err = cmp.Or(err, ctx.Err()); err != nil {
		a.Ending, a.Reason = HarnessFailed, err.Error()
	} else {
		a.Ending, a.Files = Measured, result.Files
	}
	return say.Encode(a)
}

// installWithin ends an install that outgrows the job's disk. Only the install
// needs watching: what a running server writes stays in its sandbox's memory.
func (o order) installWithin(ctx context.Context) (_ verify.Request, fits bool, _ error) {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	go func() {
		defer crash.Catch()
		for pause(ctx, limits.JobPatrol) == nil {
			if size(o.Dir) > o.Disk {
				end(errDisk)
			}
		}
	}()
	request, err := o.install(ctx)
	return request, !errors.Is(context.Cause(ctx), errDisk) && size(o.Dir) <= o.Disk, err
}

var errDisk = errors.New("out of disk")

// size counts every entry as at least one block, so that a flood of empty files counts too.
func size(dir string) (total int64) {
	const block = 4096
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				total += max(info.Size(), block)
			}
		}
		return nil
	})
	return total
}

// install puts a server into the job's folder, unless the user has it cached, and
// returns the request that verifies that very version.
func (o order) install(ctx context.Context) (r verify.Request, err error) {
	// Whoever can write to the database wrote this, so it is held to the rules of a list again.
	server, err := roster.Parse(o.Server)
	if err != nil {
		return r, problem.Inputf("the job's server %w", err)
	}
	if r.Key, err = o.Home.Issuer(); err != nil {
		return r, err
	}
	r.Home = home.Folders{Data: filepath.Join(o.Dir, "data"), Cache: filepath.Join(o.Dir, "cache")}
	if target.Cached(server.Spec(), o.Home) {
		r.Home.Cache = o.Home.Cache
	}
	r.Target = server.Spec()
	r.Target.Dir = o.Dir
	installed, err := target.Resolve(ctx, r.Target, target.Options{Home: r.Home, RunScripts: harness.Install})
	if err != nil {
		return r, err
	}
	installed.Close()
	server.Version = installed.Subject.Version
	r.Target = server.Spec()
	r.Target.Dir = o.Dir
	return r, nil
}
