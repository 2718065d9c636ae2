package network

import (
	"errors"
	"net"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"saydo/internal/limits"
)

// An activity is how much a socket's reader has left to do.
type activity int32

const (
	// waiting: all is recorded and answered.
	waiting activity = iota
	// owing: all is recorded, and an answer is still to come.
	owing
	// relaying: a real host is answering, and nothing is read until it is done.
	relaying
	// working: something that was sent is not yet recorded.
	working
)

// A watch lets others see whether a descriptor's one reader has caught up.
type watch struct {
	raw   syscall.RawConn
	state atomic.Int32
}

func (w *watch) set(a activity) { w.state.Store(int32(a)) }

// await blocks, showing the given activity, until there is something to read.
func (w *watch) await(meanwhile activity) error {
	defer w.set(working)
	return w.raw.Read(func(fd uintptr) bool {
		if readable(fd) {
			return true
		}
		w.set(meanwhile)
		return false
	})
}

func (w *watch) pending() bool {
	var pending bool
	_ = w.raw.Control(func(fd uintptr) { pending = readable(fd) }) // Closed: nothing is pending.
	return pending
}

// activity asks the kernel first. The reader shows that it works before it
// takes anything from there, so no byte is ever out of sight of both.
func (w *watch) activity() activity {
	pending := w.pending()
	state := activity(w.state.Load())
	if pending && state != relaying {
		return working
	}
	return state
}

// A socket is a watched connection from the server.
type socket struct {
	net.Conn
	watch
	// patience, if set, bounds each wait for bytes. An answer is owed meanwhile if owed is set.
	patience time.Duration
	owed     bool
	// mute is set once the client no longer takes replies.
	mute     bool
	shutdown func() error
}

func newSocket(conn *net.TCPConn) (*socket, error) {
	raw, err := conn.SyscallConn()
	s := &socket{Conn: conn, watch: watch{raw: raw}, shutdown: conn.CloseWrite}
	s.set(working)
	return s, err
}

func (s *socket) Read(p []byte) (int, error) {
	_ = s.raw.Control(acknowledge)
	meanwhile := waiting
	if s.owed {
		meanwhile = owing
	}
	if s.patience > 0 {
		_ = s.SetReadDeadline(time.Now().Add(s.patience))
	}
	err := s.await(meanwhile)
	if s.patience > 0 {
		_ = s.SetReadDeadline(time.Time{})
	}
	// On a loaded machine the deadline can pass while bytes are there.
	if err != nil && (!isQuiet(err) || !s.pending()) {
		return 0, err
	}
	return s.Conn.Read(p)
}

// Write never fails: a client that has gone may have left more to read.
func (s *socket) Write(p []byte) (int, error) {
	if !s.mute {
		_ = s.SetWriteDeadline(time.Now().Add(limits.ReplyWrite))
		_, err := s.Conn.Write(p)
		s.mute = err != nil
	}
	return len(p), nil
}

// isQuiet reports whether a read only ran out of patience.
func isQuiet(err error) bool { return errors.Is(err, os.ErrDeadlineExceeded) }
