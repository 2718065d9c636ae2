package sandbox

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"saydo/internal/evidence"
	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/sandbox/contain"
	"saydo/internal/sandbox/trace"
)

// An initClient is the supervisor's side of an init.
type initClient struct {
	*initProcess
	// epoch is time zero of the tracer's clock.
	epoch time.Time
	// clockState is as init last reported it.
	clockState atomic.Pointer[trace.ClockState]

	mu      sync.Mutex
	encoder *gob.Encoder
	decoder *gob.Decoder
	replies *bufio.Reader
	// lost is why init no longer answers.
	lost error
}

func startTree(ctx context.Context, spec Spec, stdio [3]*os.File) (tree, []*os.File, error) {
	process, err := spawnInit(spec, stdio)
	if err != nil {
		return nil, nil, unavailable(err, spec)
	}
	return process.startTree(ctx, spec)
}

// startTree has a new init run a program. If that fails, init is killed.
func (p *initProcess) startTree(ctx context.Context, spec Spec) (_ tree, _ []*os.File, err error) {
	defer func() {
		if err != nil {
			p.kill()
		}
	}()
	spec.Mounts = slices.Clone(spec.Mounts)
	for i, m := range spec.Mounts {
		source, err := filepath.Abs(m.Source)
		if err != nil {
			return nil, nil, err
		}
		spec.Mounts[i].Source = source
	}
	landlock, err := landlockFor(spec)
	if err != nil {
		return nil, nil, err
	}
	replies := bufio.NewReader(p.control)
	c := &initClient{
		initProcess: p,
		epoch:       time.Now().Add(-trace.Now()),
		encoder:     gob.NewEncoder(p.control),
		decoder:     gob.NewDecoder(replies),
		replies:     replies,
	}
	home, _ := os.UserHomeDir() // Without one there is nothing to hide.
	stop := context.AfterFunc(ctx, p.kill)
	answer, sockets, err := c.ask(setup{Build: Build(), Spec: spec, Home: home, Landlock: landlock})
	switch f := answer.Failure; {
	case !stop():
		err = ctx.Err()
	case err != nil:
		err = unavailable(err, spec)
	case f != nil && f.Explained:
		err = &problem.Error{Fault: f.Fault, Cause: errors.New(f.Cause), Hint: f.Hint}
	case f != nil:
		err = unavailable(errors.New(f.Cause), spec)
	}
	if err != nil {
		closeAll(sockets)
		return nil, nil, err
	}
	return c, sockets, nil
}

// ask makes one exchange with init. After any failure init is killed, and the tree with it.
func (c *initClient) ask(message any) (answer reply, files []*os.File, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lost != nil {
		return reply{}, nil, c.lost
	}
	err = c.control.SetDeadline(time.Now().Add(limits.SandboxReply))
	if err == nil {
		err = c.encoder.Encode(message)
	}
	if err == nil {
		err = answer.readFrom(c.decoder, c.replies)
	}
	if err == nil && answer.HasFiles {
		files, err = receiveFiles(c.fileSocket)
	}
	if err != nil {
		c.kill()
		c.lost = fmt.Errorf("the tracer was lost (%s)", c.exitReason())
		return reply{}, nil, c.lost
	}
	c.clockState.Store(&answer.Clock)
	return answer, files, nil
}

// A failure in mark, snapshot, advance or terminate is reported by finish.

func (c *initClient) mark(window int) evidence.Events {
	answer, _, _ := c.ask(request{Verb: verbMark, Window: window})
	return answer.Events
}

func (c *initClient) awaitSleep(most time.Duration) Rest {
	return c.snapshot(request{Verb: verbAwaitSleep, Wait: most})
}

func (c *initClient) confirm(rest Rest) Rest {
	return c.snapshot(request{Verb: verbConfirm, Activity: rest.activity})
}

func (c *initClient) snapshot(r request) Rest {
	answer, _, err := c.ask(r)
	s := answer.Snapshot
	at := func(moment time.Duration) time.Time {
		if moment == 0 {
			return time.Time{}
		}
		return c.epoch.Add(moment)
	}
	return Rest{
		Quiet: s.Asleep || err != nil, Timer: at(s.Timer), OwnTimer: at(s.OwnTimer), OldTimer: at(s.OldTimer),
		LastTimer: at(s.LastTimer), Processes: s.Processes, Exited: s.Exited, Worked: s.Worked, activity: s.Activity,
	}
}

func (c *initClient) advance(rest Rest, to time.Time) bool {
	answer, _, _ := c.ask(request{Verb: verbAdvance, Activity: rest.activity, Moment: to.Sub(c.epoch)})
	return answer.Advanced
}

func (c *initClient) clock() (contain.Clock, time.Duration) {
	state := c.clockState.Load()
	return state.Kind, state.Ahead
}

func (c *initClient) terminate() { _, _, _ = c.ask(request{Verb: verbTerminate}) }

func (c *initClient) dial(ctx context.Context, address string) (net.Conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	answer, files, err := c.ask(request{Verb: verbDial, Address: address})
	if err != nil {
		return nil, err
	}
	if answer.Failure != nil {
		return nil, errors.New(answer.Failure.Cause)
	}
	defer closeAll(files)
	return net.FileConn(files[0])
}

func (c *initClient) finish() Ending {
	answer, _, err := c.ask(request{Verb: verbFinish})
	// Nothing runs in the namespaces now. The kernel takes a while to dismantle them, and nobody waits.
	c.kill()
	if err != nil {
		return Ending{Exit: "signal: killed", Gaps: gaps(err.Error(), evidence.Channels...)}
	}
	return answer.Ending
}

func (c *initClient) exited() <-chan struct{} { return c.firstEnded }
func (c *initClient) gone() <-chan struct{}   { return c.allEnded }
