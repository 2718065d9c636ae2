// Package harness runs a server through a plan and collects the evidence: one
// plan in, one [evidence.Run] out. It judges nothing.
//
// Begin with [NewSetup]. [Execute] then makes all of a plan's calls, and [Start]
// returns a [Session] for a caller that chooses each call from the last answer.
// A remote server has no process to watch, and gets [Visit] in place of both.
//
// A run builds the server's files and environment, plants markers and decoy
// credentials among them, and starts the server under a [Containment]. It makes
// one call at a time, and cuts time into windows: start-up, each call, the brief
// wait after it, idle time and shutdown. The tracer, the network and the log stamp
// what they see with the current window, so no clocks are compared. Whatever is
// lost or cut short is recorded as an [evidence.Gap].
//
// In the sandbox the server's clock is the harness's. It is moved on to the next timer only while
// every thread sleeps and the server is owed no reply (wait.go). A run fires the nearest timers
// after each call, and all the rest before it stops a process (timers.go). A window records
// whether a timer from before it came due, which is all that can put its owner in doubt.
package harness

import (
	"context"
	"sync/atomic"
	"time"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/input"
	"saydo/internal/input/probe"
	"saydo/internal/limits"
	"saydo/internal/sandbox/contain"
	"saydo/internal/sandbox/network"
	"saydo/internal/target"
)

// A Setup is what the runs of one verification have in common. Copies of it may
// be changed and used at the same time.
type Setup struct {
	Server *target.Server
	Seed   input.Seed
	// Round picks the input that the workspace and the client's answers hold.
	Round int
	// Rekey, if set, picks other decoy credentials.
	Rekey string
	// Containment holds and watches the server.
	Containment Containment
	// Network says which hosts are real. Its canned replies come from the plan, and its given ones from the user.
	Network network.Config
	// Secrets are watched for, beside the decoys and what the plan invents.
	Secrets []evidence.Secret
	// Left holds files from an earlier run, to start from.
	Left []evidence.File
	// LeftFolders holds the folders that the server made in that run.
	LeftFolders []string

	// Clock is the best clock to try to give the server, and Ahead how far ahead that begins.
	Clock contain.Clock
	Ahead time.Duration
	// CallTime is the wait for an answer, and Linger that for timers where the clock cannot be moved.
	CallTime, Linger time.Duration
	Progress         func(string)
	// Witness is told of each run once it has started, while it is still being filled.
	Witness func(*evidence.Run)

	pool         *pool
	startUpHosts *startUpHosts
	// planted is set by [ExecuteProbes].
	planted *probe.Planted
	// probeIgnored remembers a server that exits or stays mute on server/discover.
	probeIgnored *atomic.Bool
	// neverRests remembers a server whose timers could not all be fired.
	neverRests *atomic.Bool
	// idleExit remembers a server that a timer ended in the primary run, once the calls were over.
	idleExit *atomic.Pointer[idleExit]
	// undeclaredAllowed is set by [Setup.AllowUndeclared].
	undeclaredAllowed *atomic.Bool
}

// NewSetup returns the default setup: contained and sealed.
func NewSetup(server *target.Server, seed input.Seed) (Setup, error) {
	authority, err := network.NewAuthority()
	return Setup{
		Server:       server,
		Seed:         seed,
		Containment:  Sandbox{},
		Network:      network.Config{Authority: authority},
		Clock:        contain.FastClock,
		CallTime:     limits.CallTime,
		Linger:       limits.Linger,
		Progress:     func(string) {},
		Witness:      func(*evidence.Run) {},
		probeIgnored: new(atomic.Bool),

		pool:              newPool(),
		startUpHosts:      new(startUpHosts),
		neverRests:        new(atomic.Bool),
		idleExit:          new(atomic.Pointer[idleExit]),
		undeclaredAllowed: new(atomic.Bool),
	}, err
}

// AllowUndeclared lets runs without a sandbox subscribe to resources and read links.
// It holds for every copy of the setup, so that a replay does what the search did.
func (s Setup) AllowUndeclared() { s.undeclaredAllowed.Store(true) }

// Afresh returns a setup that has learned nothing from earlier launches, so
// that its first one meets the server as a first launch does.
func (s Setup) Afresh() Setup {
	s.probeIgnored = new(atomic.Bool)
	return s
}

func (s Setup) leftPaths() (paths []string) {
	for _, file := range s.Left {
		paths = append(paths, file.Path)
	}
	return append(paths, s.LeftFolders...)
}

// Execute makes a plan's calls in order, and returns the finished run.
func Execute(ctx context.Context, setup Setup, plan declaration.Plan, role evidence.Role) (*evidence.Run, error) {
	session, err := Start(ctx, setup, plan, role)
	if err != nil {
		return nil, err
	}
	defer session.Abandon() // A panic must not leave the sandbox running.
	setup.Witness(session.Run())
	for _, example := range plan.Examples {
		session.Call(ctx, example, evidence.Generated)
	}
	return session.Finish(ctx), ctx.Err()
}
