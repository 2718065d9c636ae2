package verify

import (
	"io"
	"slices"
	"strings"
	"sync"

	"saydo/internal/evidence"
	"saydo/internal/evidence/archive"
	"saydo/internal/problem/crash"
)

// A runLog lists the runs that have started, finished or not. Several start at once.
type runLog struct {
	mu   sync.Mutex
	runs []*evidence.Run
}

func (l *runLog) add(run *evidence.Run) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.runs = append(l.runs, run)
}

// after returns the given runs, followed by the others of the log.
func (l *runLog) after(finished []*evidence.Run) []*evidence.Run {
	l.mu.Lock()
	defer l.mu.Unlock()
	isFinished := func(run *evidence.Run) bool { return slices.Contains(finished, run) }
	return slices.Concat(finished, slices.DeleteFunc(slices.Clone(l.runs), isFinished))
}

// recordCrash is a [crash.Recorder]. What it writes, [archive.Load] reads.
func (v *Verification) recordCrash(w io.Writer, p crash.Panic) error {
	a := v.archive()
	a.Crash = &archive.Crash{Message: p.Message, Stack: strings.Split(p.Stack, "\n")}
	a.Runs = v.started.after(v.Runs)
	return a.Encode(w)
}
