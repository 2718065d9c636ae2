package sandbox

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"saydo/internal/evidence"
	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/sandbox/trace"
)

// A remote is the supervisor's side of an init.
type remote struct {
	*initProcess
	// epoch is time zero of the tracer's clock.
	epoch time.Time

	mu      sync.Mutex
	encoder *gob.Encoder
	decoder *gob.Decoder
	// lost is why init no longer answers.
	lost error
}

func startTree(ctx context.Context, spec Spec, stdio [3]*os.File) (tree, []*os.File, error) {
	spec.Mounts = slices.Clone(spec.Mounts)
	for i, m := range spec.Mounts {
		source, err := filepath.Abs(m.Source)
		if err != nil {
			return nil, nil, err
		}
		spec.Mounts[i].Source = source
	}
	process, err := spawnInit(spec.Uncontained, stdio)
	if err != nil {
		return nil, nil, unavailable(err, spec.Uncontained)
	}
	r := &remote{
		initProcess: process,
		epoch:       time.Now().Add(-trace.Now()),
		encoder:     gob.NewEncoder(process.control),
		decoder:     gob.NewDecoder(process.control),
	}
	home, _ := os.UserHomeDir() // Without one there is nothing to hide.
	stop := context.AfterFunc(ctx, process.kill)
	answer, sockets, err := r.ask(setup{Build: Build(), Spec: spec, Home: home})
	switch f := answer.Failure; {
	case !stop():
		err = ctx.Err()
	case err != nil:
		err = unavailable(err, spec.Uncontained)
	case f != nil && f.Explained:
		err = &problem.Error{Fault: f.Fault, Cause: errors.New(f.Cause), Hint: f.Hint}
	case f != nil:
		err = unavailable(errors.New(f.Cause), spec.Uncontained)
	}
	if err != nil {
		closeAll(sockets)
		process.kill()
		return nil, nil, err
	}
	return r, sockets, nil
}

// ask makes one exchange with init. After any failure init is killed, and the tree with it.
func (r *remote) ask(message any) (answer reply, files []*os.File, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.lost != nil {
		return reply{}, nil, r.lost
	}
	err = r.control.SetDeadline(time.Now().Add(limits.SandboxReply))
	if err == nil {
		err = r.encoder.Encode(message)
	}
	if err == nil {
		err = r.decoder.Decode(&answer)
	}
	if err == nil && answer.Parcel {
		files, err = receiveParcel(r.parcels)
	}
	if err != nil {
		r.kill()
		r.lost = fmt.Errorf("the tracer was lost (%s)", r.lastWords())
		return reply{}, nil, r.lost
	}
	return answer, files, nil
}

// A failure in mark, look or terminate is reported by finish.

func (r *remote) mark(window int) evidence.Events {
	answer, _, _ := r.ask(request{Verb: verbMark, Window: window})
	return answer.Events
}

func (r *remote) look() Rest {
	answer, _, err := r.ask(request{Verb: verbLook})
	rest := Rest{Quiet: answer.Snapshot.Asleep || err != nil, Processes: answer.Snapshot.Processes}
	for _, deadline := range answer.Snapshot.Timers {
		rest.Timers = append(rest.Timers, r.epoch.Add(deadline))
	}
	return rest
}

func (r *remote) terminate() { _, _, _ = r.ask(request{Verb: verbTerminate}) }

func (r *remote) dial(ctx context.Context, address string) (net.Conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	answer, files, err := r.ask(request{Verb: verbDial, Address: address})
	if err != nil {
		return nil, err
	}
	if answer.Failure != nil {
		return nil, errors.New(answer.Failure.Cause)
	}
	defer closeAll(files)
	return net.FileConn(files[0])
}

func (r *remote) finish() Ending {
	answer, _, err := r.ask(request{Verb: verbFinish})
	// Nothing runs in the namespaces now. The kernel takes a while to dismantle them, and nobody waits.
	r.kill()
	if err != nil {
		return Ending{Exit: "signal: killed", Gaps: gaps(err.Error(), evidence.Channels...)}
	}
	return answer.Ending
}

func (r *remote) exited() <-chan struct{} { return r.firstEnded }
func (r *remote) gone() <-chan struct{}   { return r.allEnded }
