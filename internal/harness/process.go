package harness

import (
	"context"
	"io"
	"net"
	"net/url"
	"strings"
	"sync"
	"time"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/mcp/client"
	"saydo/internal/problem/crash"
	"saydo/internal/safetext"
	"saydo/internal/sandbox"
	"saydo/internal/sandbox/contain"
	"saydo/internal/sandbox/network"
	"saydo/receipt"
)

// drainTime is how long output may take to arrive after its writer has gone.
const drainTime = 250 * time.Millisecond

// A process is the server from one start to its exit, with its network.
type process struct {
	sandbox *sandbox.Process
	network *network.Network
	client  *client.Client
	// firstWindow is the run's index of the window that the process began in.
	firstWindow int
	// window is that of the one which the observers are pointed at.
	window int
	// earlierConnections is the highest number that a connection of an earlier process has.
	earlierConnections int
	replies            []declaration.Reply
	logging            sync.WaitGroup
}

// spawn starts a process in a new window.
func (s *Session) spawn(ctx context.Context, phase receipt.Phase) (err error) {
	p := &process{firstWindow: len(s.run.Windows), window: len(s.run.Windows)}
	for _, exchange := range s.run.Traffic {
		p.earlierConnections = max(p.earlierConnections, exchange.Connection)
	}
	s.run.Windows = append(s.run.Windows, evidence.Window{Phase: phase})
	s.host.enter(p.firstWindow, s.run.Windows[p.firstWindow])
	config := s.setup.Network
	config.Replies, config.Round = s.plan.Replies, s.setup.Round
	config.Local = s.setup.localBackends(s.plan.Launch)

	spec := sandbox.Spec{Program: s.world.program, Files: s.world.files, Clock: s.setup.Clock, Ahead: s.ahead}
	s.meter.worked, s.meter.at = 0, time.Now()
	p.sandbox, p.network, err = s.world.site.start(ctx, spec, config)
	if err != nil {
		return err
	}
	s.server, s.rest, s.earlier = p, sandbox.Rest{Quiet: true}, pendingWork{}
	p.log(s.host.stderr(), p.sandbox.Stderr)
	return nil
}

func (p *process) log(w io.Writer, r io.Reader) {
	p.logging.Go(func() {
		defer crash.Catch()
		_, _ = io.Copy(w, r) // It ends with the process.
	})
}

func (p *process) useStdio(h *host) {
	p.attach(client.Stdio(p.sandbox.Stdin, p.sandbox.Stdout, h))
	p.logging.Go(func() {
		defer crash.Catch()
		<-p.client.Closed()
	})
}

func (p *process) useHTTP(endpoint string, dial func(context.Context) (net.Conn, error), h *host) {
	p.attach(client.HTTP(endpoint, dial, h))
	p.log(h.stdout(), p.sandbox.Stdout)
}

// attach ends the client with the server, even if a child holds its output open.
func (p *process) attach(client *client.Client) {
	p.client = client
	go func() {
		defer crash.Catch()
		select {
		case <-p.sandbox.Exited():
			time.AfterFunc(drainTime, client.Close)
		case <-client.Closed():
		}
	}()
}

func (p *process) gone() bool {
	select {
	case <-p.sandbox.Exited():
		return true
	case <-p.client.Closed():
		return true
	default:
		return false
	}
}

// enter opens a window.
func (s *Session) enter(window evidence.Window) {
	s.run.Windows = append(s.run.Windows, window)
	s.collect()
	_, s.ahead = s.server.sandbox.Clock()
	if window.Phase != receipt.Settling { // That belongs with the call before it.
		s.earlier = pendingIn(s.rest)
	}
}

// noteTime records what the clock has meant for the window that is being observed.
func (s *Session) noteTime() {
	p := s.server
	if s.earlier.mayHaveRunBy(p.sandbox.Now()) {
		s.run.Windows[p.window].PendingWork = true
	}
	clock, ahead := p.sandbox.Clock()
	s.run.Ahead, s.run.ClockMoves = max(s.run.Ahead, ahead), clock != contain.RealClock
}

// collect takes in what has been seen so far, and points the observers at the newest window.
func (s *Session) collect() {
	p, newest := s.server, len(s.run.Windows)-1
	s.addEvents(p.sandbox.Mark(newest - p.firstWindow))
	s.addTraffic(p.network.Mark(newest-p.firstWindow, p.replies))
	s.noteTime()
	p.window = newest
	s.host.flush(s.run)
	s.host.enter(newest, s.run.Windows[newest])
}

func (s *Session) addEvents(events evidence.Events) {
	first := s.server.firstWindow
	for _, e := range events.Files {
		e.Window += first
		e.Path, e.From = s.world.site.fromServer(e.Path), s.world.site.fromServer(e.From)
		s.run.Files = append(s.run.Files, e)
	}
	for _, e := range events.OwnReads {
		e.Window, e.Path = e.Window+first, s.world.site.fromServer(e.Path)
		s.run.OwnReads = append(s.run.OwnReads, e)
	}
	for _, e := range events.Programs {
		e.Window += first
		e.Path = s.world.site.fromServer(e.Path)
		s.run.Programs = append(s.run.Programs, e)
	}
	s.noteLaunchers(events.Launchers)
	s.run.Successors = union(s.run.Successors, events.Successors)
	for _, e := range events.Sockets {
		e.Window += first
		if !s.isEndpoint(e) {
			s.run.Sockets = append(s.run.Sockets, e)
		}
	}
}

// noteLaunchers tells the reader of programs that ran, and that no verdict counts.
func (s *Session) noteLaunchers(programs []string) {
	if len(programs) == 0 {
		return
	}
	s.run.Launchers = union(s.run.Launchers, programs)
	s.note("what the image's entry point ran to start the server does not count as a child process: " +
		safetext.List(s.run.Launchers, 12))
}

// isEndpoint reports whether an event opens the port on which we speak MCP to the server.
func (s *Session) isEndpoint(e evidence.SocketEvent) bool {
	endpoint, err := url.Parse(s.plan.Launch.HTTP)
	if err != nil || endpoint.Port() == "" {
		return false
	}
	return e.Op == evidence.Listen && strings.HasSuffix(e.Address, ":"+endpoint.Port())
}

// addTraffic takes in exchanges, and the markers that their replies held.
func (s *Session) addTraffic(traffic []evidence.Exchange) {
	for _, exchange := range traffic {
		exchange.Window += s.server.firstWindow
		if exchange.Connection != 0 {
			exchange.Connection += s.server.earlierConnections
		}
		exchange.Reply = s.setup.pool.bytes(exchange.Reply)
		s.run.Traffic = append(s.run.Traffic, exchange)
	}
	if s.run.Role == evidence.Install {
		return // What an install script downloads is nobody's input.
	}
	for _, marker := range s.server.network.TakeMarkers() {
		marker.Window += s.server.firstWindow
		s.run.Markers = append(s.run.Markers, marker)
	}
}

// stop ends the running process, if there is one, and takes in the last of its evidence.
func (s *Session) stop(grace time.Duration) {
	p := s.server
	if p == nil {
		return
	}
	var wait func()
	if grace > 0 {
		wait = func() { s.awaitExit(grace) }
	}
	ending := p.sandbox.StopAfter(wait)
	s.noteTime()
	s.addEvents(ending.Events)
	s.watchOpened(p.firstWindow)
	traffic, gaps := p.network.Close()
	s.addTraffic(traffic)
	s.addUncaught(p.firstWindow)
	s.run.Traffic = withoutSpares(s.run)
	s.run.Traffic = s.setup.startUpHosts.withoutTimeOuts(s.run)
	for _, file := range ending.Written {
		file.Path, file.Window = s.world.site.fromServer(file.Path), file.Window+p.firstWindow
		file.Data = s.setup.pool.bytes(file.Data)
		s.run.Written = append(s.run.Written, file)
	}
	for _, file := range ending.Erased {
		file.Path, file.Window = s.world.site.fromServer(file.Path), file.Window+p.firstWindow
		file.Data = s.setup.pool.bytes(file.Data)
		s.run.Erased = append(s.run.Erased, file)
	}
	for _, gap := range append(ending.Gaps, gaps...) {
		s.gap(gap.Reason, gap.Channel)
	}
	for _, note := range ending.Notes {
		s.note(note)
	}
	s.run.Exit = ending.Exit

	drained := make(chan struct{})
	crash.Go(func() { p.logging.Wait(); close(drained) })
	select {
	case <-drained:
	case <-time.After(8 * drainTime):
		s.gap("the server's output did not end", evidence.Logs)
	}
	if p.client != nil {
		p.client.Close()
		if p.client.Dropped() {
			s.gap(client.ErrTooLarge.Error(), evidence.Results, evidence.Logs)
		}
	}
	s.host.flush(s.run)
	logs, messages := s.host.overflowed()
	if logs {
		s.gap("the server logged more than the harness keeps", evidence.Logs)
	}
	if messages {
		s.gap("the server sent the client more messages than the harness keeps", evidence.Results, evidence.Logs)
	}
	if s.host.wasNoisy() {
		s.note("the server prints text that is not MCP on standard output")
	}
	s.server = nil
}
