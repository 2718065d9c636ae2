// Package run is `saydo run`: it starts the server that a permit approves, and holds it to that
// permit for as long as a real client uses it.
//
//	client <──> relay <──> server in a confined sandbox <──> gate <──> real network
//
// The sandbox decides on files and programs, package gate on hosts, operations and credentials, and
// package relay on definitions. Each refuses one action at a time, and tells the log of denials.
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"saydo/internal/home"
	"saydo/internal/jobs/run/gate"
	"saydo/internal/jobs/run/relay"
	"saydo/internal/policy/permit"
	"saydo/internal/policy/permit/approved"
	"saydo/internal/problem"
	"saydo/internal/registry/remote"
	"saydo/internal/safetext"
	"saydo/internal/sandbox"
	"saydo/internal/sandbox/contain"
	"saydo/internal/sandbox/network"
	"saydo/internal/target"
)

// A Request is one session.
type Request struct {
	Permit *permit.Permit
	// Path is the permit's file.
	Path string
	Home home.Folders
	// Registry is one to ask about revocations beside those of the permit, or nil.
	Registry *remote.Log
	// Resolve maps a host to the "address:port" that stands in for it.
	Resolve map[string]string
	// Stdin and Stdout are the client's. Stderr must be safe for concurrent use.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Started, if it is set, is called once the server runs.
	Started func()
}

// Serve runs a session until the client, the server or ctx ends it, and returns the server's exit status.
// With an error, nothing has been written to Stdout.
func Serve(ctx context.Context, r Request) (status int, err error) {
	r.Resolve, err = checkResolve(r.Resolve)
	if err != nil {
		return 0, err
	}
	r.Path, err = filepath.Abs(r.Path)
	folder := r.Permit.Folder(r.Home)
	if err = errors.Join(err, sandbox.CanConfine(), os.MkdirAll(folder, 0o700)); err != nil {
		return 0, err
	}
	awaitClearance := r.askRegistries(ctx)
	standby := sandbox.NewStandby()
	defer standby.Close()
	server, err := approved.Open(ctx, r.Permit, r.Path, target.Options{Home: r.Home, RealPaths: true, Progress: r.say})
	if err != nil {
		return 0, cmp.Or(awaitClearance(), err) // It would be no use to mend a server that is revoked.
	}
	defer server.Close()
	if len(server.Unset) > 0 {
		r.say("the permit names variables that are not set here: " + strings.Join(server.Unset, ", "))
	}
	secrets, err := newCredentials(server.Secrets, folder)
	if err != nil {
		return 0, err
	}
	authority, err := network.NewAuthority()
	if err != nil {
		return 0, err
	}
	program, err := r.program(server, secrets, authority)
	if err != nil {
		return 0, err
	}

	if err := awaitClearance(); err != nil {
		return 0, err
	}
	log := newDenialLog(r.Path, DenialsPath(r.Home, r.Permit), r.Stderr, secrets.hide)
	denied := func(d contain.Denial) { log.add(r.accessDenial(d)) }
	confined, err := standby.Confine(ctx, program, authorityFiles(authority), denied)
	if err != nil {
		return 0, err
	}
	defer confined.Stop(0)
	s := &session{Request: r, server: confined}
	s.relay = relay.New(relay.Config{
		Permit: server.Permit, Launch: slices.Concat(server.Quotable(), secrets.placeholders(), []string{program.Dir}),
		Held: secrets.held(), Scratch: folder, Client: r.Stdout, Log: r.Stderr, Denied: log.add,
	})
	way, err := gate.Serve(confined.Sockets, gate.Config{
		Permit: server.Permit, Authority: authority, Resolve: r.Resolve, Credentials: secrets,
		Settings: slices.Concat(server.Launch.Argv[1:], server.Launch.Env), MayWrite: s.relay.MayWrite, Denied: log.add,
	})
	if err != nil {
		return 0, err
	}
	defer way.Close()
	if r.Started != nil {
		r.Started()
	}
	return s.serve(ctx), nil
}

func (r Request) say(note string) {
	_, _ = fmt.Fprintln(r.Stderr, "saydo:", safetext.Line(note)) // A client need not keep a log.
}

// checkResolve returns the mapping with each host's name as permits spell it.
func checkResolve(given map[string]string) (map[string]string, error) {
	mapped := map[string]string{}
	for name, address := range given {
		h, hostErr := permit.ParseHost(name)
		standIn, port, _ := net.SplitHostPort(address)
		number, err := strconv.ParseUint(port, 10, 16)
		isName := hostErr == nil && len(h.Ports) == 0 && !strings.HasPrefix(h.Name, "*")
		if !isName || err != nil || number == 0 || standIn == "" {
			return nil, problem.Inputf("--resolve %s=%s is not a name, and an address with a port", name, address).
				WithHint("write it as api.example.com=127.0.0.1:8443")
		}
		mapped[h.Name] = address
	}
	return mapped, nil
}
