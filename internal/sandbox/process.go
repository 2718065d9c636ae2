package sandbox

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"time"

	"saydo/internal/evidence"
)

var errUnbuilt = errors.New("the sandbox is not built yet")

// A Process is a running program with all its descendants.
type Process struct {
	Stdin          io.WriteCloser
	Stdout, Stderr io.Reader
	Sockets        []*os.File
}

func Start(context.Context, Spec) (*Process, error)                          { return nil, errUnbuilt }
func (p *Process) Mark(int) evidence.Events                                  { return evidence.Events{} }
func (p *Process) Settle(context.Context, time.Duration, time.Duration) Rest { return Rest{} }
func (p *Process) Exited() <-chan struct{}                                   { return nil }
func (p *Process) Dial(context.Context, string) (net.Conn, error)            { return nil, errUnbuilt }
func (p *Process) Stop(time.Duration) Ending                                 { return Ending{} }
func Diagnose(context.Context) []Check                                       { return nil }
func Available() error                                                       { return errUnbuilt }
