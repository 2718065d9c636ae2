package archive

import (
	"errors"
	"fmt"

	"saydo/internal/evidence"
)

// check refuses an archive whose parts refer to others that it does not have.
func (a *Archive) check() error {
	if a.Crash != nil {
		return nil // It holds what there was at the time, which may be half of a call.
	}
	for i, run := range a.Runs {
		if err := checkRun(run); err != nil {
			return fmt.Errorf("run %d %w", i+1, err)
		}
	}
	switch {
	case len(a.Runs) == 0 || a.Runs[0].Role != evidence.Primary:
		return errors.New("it does not begin with the primary run")
	case a.Server.Subject.PURL == "" && len(a.Server.Command) == 0:
		return errors.New("it names no server")
	case a.Declaration != nil && len(a.Declaration.Subject.Artifacts) == 0:
		return errors.New("its declaration names no artifact")
	}
	return nil
}

func checkRun(run *evidence.Run) error {
	if run == nil {
		return errors.New("is empty")
	}
	for _, window := range windowsUsed(run) {
		if window < 0 || window >= len(run.Windows) {
			return fmt.Errorf("has an event in window %d, of %d", window, len(run.Windows))
		}
	}
	for window := range run.Windows {
		if call, during := run.CallAt(window); during && (call < 0 || call >= len(run.Calls)) {
			return fmt.Errorf("has a window for call %d, of %d", call, len(run.Calls))
		}
	}
	if run.Discarded != nil {
		return checkRun(run.Discarded)
	}
	return nil
}

func windowsUsed(run *evidence.Run) (windows []int) {
	for _, e := range run.Files {
		windows = append(windows, e.Window)
	}
	for _, e := range run.Programs {
		windows = append(windows, e.Window)
	}
	for _, e := range run.Sockets {
		windows = append(windows, e.Window)
	}
	for _, exchange := range run.Traffic {
		windows = append(windows, exchange.Window)
	}
	for _, output := range run.Log {
		windows = append(windows, output.Window)
	}
	for _, output := range run.Messages {
		windows = append(windows, output.Window)
	}
	for _, marker := range run.Markers {
		windows = append(windows, marker.Window)
	}
	return windows
}
