// Package problem describes an error that a person must act on: its cause, the
// next step, and whose fault it is. Make one with [Inputf] or [Harnessf], and add
// the next step with [Error.WithHint].
package problem

import (
	"errors"
	"fmt"
)

// A Fault says where a problem lies. It decides the exit status, and whether
// trying again can help.
type Fault int

const (
	// Harness means that SayDo or this machine could not do the job.
	Harness Fault = iota
	// Input means that a flag, file or name from the user is wrong.
	Input
)

// An Error is a cause with a next step.
type Error struct {
	Fault Fault
	Cause error
	Hint  string
}

func (e *Error) Error() string { return e.Cause.Error() }
func (e *Error) Unwrap() error { return e.Cause }

// WithHint sets the next step, and returns e.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// Inputf reports bad usage or input. It formats like [fmt.Errorf].
func Inputf(format string, args ...any) *Error {
	return &Error{Fault: Input, Cause: fmt.Errorf(format, args...)}
}

// Harnessf reports that the harness could not run. It formats like [fmt.Errorf].
func Harnessf(format string, args ...any) *Error {
	return &Error{Fault: Harness, Cause: fmt.Errorf(format, args...)}
}

// FaultOf returns the fault of the outermost [Error] in err's chain. An error
// that nobody classified is the harness's.
func FaultOf(err error) Fault {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Fault
	}
	return Harness
}

// HintOf returns the outermost hint in err's chain, or "".
func HintOf(err error) string {
	e, ok := errors.AsType[*Error](err)
	switch {
	case !ok:
		return ""
	case e.Hint != "":
		return e.Hint
	}
	return HintOf(e.Cause)
}
