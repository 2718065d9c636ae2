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
	"saydo/internal/problem/reword"
	"saydo/internal/target"
	"saydo/internal/target/listing"
	"saydo/internal/verify"
	"saydo/receipt"
)

// A jobRequest is what a [Machine] tells a job's process.
type jobRequest struct {
	Server string
	Home   home.Folders
	Dir    string
	Disk   int64
	// Registries come from the machine's user, and never from the database.
	Registries listing.Registries
}

// A jobUpdate says how far a job's process has got. The last one has an ending.
type jobUpdate struct {
	Attempt
	Files receipt.Files
}

// RunJob is the process that a [Machine] starts. It measures the server that in
// names, and gives up when in ends.
func RunJob(ctx context.Context, in io.Reader, out io.Writer) error {
	var j jobRequest
	if err := json.NewDecoder(in).Decode(&j); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer crash.Catch()
		_, _ = io.Copy(io.Discard, in)
		cancel()
	}()
	updates := json.NewEncoder(out)
	giveUp := func(ending Ending, reason string) error {
		return updates.Encode(jobUpdate{Attempt: Attempt{Ending: ending, Reason: reason}})
	}
	request, fits, err := j.installWithin(ctx)
	switch {
	case !fits:
		return giveUp(TooLarge, "it took more than "+humanize.IBytes(uint64(j.Disk))+" of disk")
	case err != nil && problem.FaultOf(err) == problem.Input:
		return giveUp(NotInstalled, err.Error())
	case err != nil:
		return giveUp(HarnessFailed, err.Error())
	}
	update := jobUpdate{Attempt: Attempt{Installed: true}}
	if err := updates.Encode(update); err != nil {
		return err
	}
	result, err := verify.Run(ctx, request)
	// A run that was cut short is no measurement, whatever it returned.
	if err = cmp.Or(err, ctx.Err()); err != nil {
		update.Ending, update.Reason = HarnessFailed, err.Error()
	} else {
		update.Ending, update.Files = Measured, result.Files
	}
	return updates.Encode(update)
}

// installWithin ends an install that outgrows the job's disk. Only the install
// needs measuring: what a running server writes stays in its sandbox's memory.
func (j jobRequest) installWithin(ctx context.Context) (_ verify.Request, fits bool, _ error) {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	go func() {
		defer crash.Catch()
		for pause(ctx, limits.JobPatrol) == nil {
			if diskUsage(j.Dir) > j.Disk {
				end(errDisk)
			}
		}
	}()
	request, err := j.install(ctx)
	return request, !errors.Is(context.Cause(ctx), errDisk) && diskUsage(j.Dir) <= j.Disk, err
}

var errDisk = errors.New("out of disk")

// diskUsage counts every entry as at least one block, so that a flood of empty files counts too.
func diskUsage(dir string) (total int64) {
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
func (j jobRequest) install(ctx context.Context) (r verify.Request, err error) {
	// Whoever can write to the database wrote this, so it is held to the rules of a list again.
	server, err := roster.Parse(j.Server)
	if err != nil {
		return r, problem.Inputf("the job's server %w", err)
	}
	r.Command = reword.Sweep
	r.Key, err = j.Home.Issuer()
	if err != nil {
		return r, err
	}
	r.Home = home.Folders{Data: filepath.Join(j.Dir, "data"), Cache: filepath.Join(j.Dir, "cache")}
	if target.Cached(server.Spec(), j.Home) {
		r.Home.Cache = j.Home.Cache
	}
	r.Target = server.Spec()
	r.Target.Dir, r.Target.Registries = j.Dir, j.Registries
	installed, err := target.Resolve(ctx, r.Target, target.Options{Home: r.Home, RunScripts: harness.Install})
	if err != nil {
		return r, err
	}
	installed.Close()
	server.Version = installed.Subject.Version
	r.Target = server.Spec()
	r.Target.Dir, r.Target.Registries = j.Dir, j.Registries
	return r, nil
}
