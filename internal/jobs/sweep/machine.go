package sweep

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"saydo/internal/home"
	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/safetext"
	"saydo/internal/sandbox"
	"saydo/internal/target"
	"saydo/internal/target/listing"
	"saydo/receipt"
)

// A Machine runs each job in a process and a folder of its own. The process can
// be ended whatever it is doing, and takes no other job with it if it crashes.
// The folder takes all that the job downloads, and goes when the job ends.
type Machine struct {
	home       home.Folders
	registries listing.Registries
	command    []string
	// dir holds the folders of this process's jobs, and lock is held while the process lives.
	dir  string
	lock *flock.Flock
}

// NewMachine checks that servers can be contained here. The command must call [RunJob].
func NewMachine(folders home.Folders, registries listing.Registries, command ...string) (*Machine, error) {
	if err := registries.Check(); err != nil {
		return nil, err
	}
	if err := sandbox.Available(); err != nil {
		return nil, err
	}
	if _, err := folders.Issuer(); err != nil {
		return nil, err
	}
	m := &Machine{home: folders, registries: registries, command: command}
	if err := m.makeFolder(filepath.Join(folders.Cache, "jobs")); err != nil {
		return nil, problem.Harnessf("no folder for the jobs: %w", err).
			WithHint("free some space, or set SAYDO_HOME to another folder")
	}
	return m, nil
}

// makeFolder makes this process's folder, and clears those of processes that were killed.
func (m *Machine) makeFolder(parent string) error {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return err
	}
	// Between making a folder and locking it, another process would take it for abandoned.
	parentLock := flock.New(parent + ".lock")
	if err := parentLock.Lock(); err != nil {
		return err
	}
	defer parentLock.Close()
	others, err := os.ReadDir(parent)
	if err != nil {
		return err
	}
	for _, other := range others {
		lock := flock.New(filepath.Join(parent, other.Name(), "lock"))
		if abandoned, _ := lock.TryLock(); abandoned {
			target.RemoveTree(filepath.Join(parent, other.Name()))
		}
		_ = lock.Close()
	}
	m.dir, err = os.MkdirTemp(parent, "")
	if err != nil {
		return err
	}
	m.lock = flock.New(filepath.Join(m.dir, "lock"))
	return m.lock.Lock()
}

// Close removes the machine's folder.
func (m *Machine) Close() {
	target.RemoveTree(m.dir)
	_ = m.lock.Close()
}

// Measure is a [Measure].
func (m *Machine) Measure(ctx context.Context, server string, bounds Bounds) (Attempt, receipt.Files) {
	dir, err := os.MkdirTemp(m.dir, "")
	if err != nil {
		return Attempt{Ending: HarnessFailed, Reason: m.withoutLocalPaths(err.Error())}, receipt.Files{}
	}
	defer target.RemoveTree(dir)
	ctx, cancel := context.WithTimeout(ctx, bounds.Time)
	defer cancel()
	last := m.run(ctx, jobRequest{Server: server, Home: m.home, Dir: dir, Disk: bounds.Disk, Registries: m.registries})
	a := last.Attempt
	if a.Ending != Measured && ctx.Err() != nil {
		a.Ending, a.Reason = TimedOut, fmt.Sprintf("it took more than %s", bounds.Time)
	}
	a.Reason = m.withoutLocalPaths(a.Reason)
	return a, last.Files
}

// run starts a job's process, and returns its last update.
func (m *Machine) run(ctx context.Context, j jobRequest) (last jobUpdate) {
	cmd := exec.CommandContext(ctx, m.command[0], m.command[1:]...)
	// The package managers' own caches would keep every download of the sweep.
	caches := filepath.Join(j.Dir, "downloads")
	cmd.Env = append(os.Environ(),
		"NPM_CONFIG_CACHE="+caches,
		"npm_config_cache="+caches,
		"UV_CACHE_DIR="+caches,
		"PIP_CACHE_DIR="+caches,
		"TMPDIR="+j.Dir,
	)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, limits.JobGrace
	stdin, err := cmd.StdinPipe()
	if err == nil {
		// The end of its input stops a job, so it also stops when this process is killed.
		cmd.Cancel = stdin.Close
		err = cmd.Start()
	}
	if err == nil {
		sent := json.NewEncoder(stdin).Encode(j)
		err = errors.Join(cmd.Wait(), sent)
	}
	updates := json.NewDecoder(&stdout)
	for {
		var next jobUpdate
		if updates.Decode(&next) != nil {
			break
		}
		last = next
	}
	if last.Ending == "" {
		first, _, _ := strings.Cut(stderr.String(), "\n")
		last.Ending = HarnessFailed
		last.Reason = fmt.Sprintf("the job's process gave no result: %v %s", err, first)
	}
	return last
}

// withoutLocalPaths takes this machine's folders out of a reason, which goes into the report.
func (m *Machine) withoutLocalPaths(reason string) string {
	folders := []string{m.dir, "<job>", m.home.Cache, "<cache>", m.home.Data, "<data>"}
	if home, err := os.UserHomeDir(); err == nil && len(home) > 1 {
		folders = append(folders, home, "~")
	}
	return safetext.Excerpt(strings.NewReplacer(folders...).Replace(reason), 600)
}
