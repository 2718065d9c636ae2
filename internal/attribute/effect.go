// Package attribute decides which tool caused an effect.
//
// Usually that is the call in whose window the effect came. But a timer set by
// one call can fire during another, or after them all. Such an effect belongs
// to the call whose marker it carries; failing that, to the tool that has it
// too when it is called alone. Until then it has suspects, and no owner.
package attribute

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/jsontree"
)

// An Effect is one event of a run. Exactly one of its pointers after Run is set.
type Effect struct {
	Run    *evidence.Run
	Window int

	File     *evidence.FileEvent
	Program  *evidence.ProgramEvent
	Exchange *evidence.Exchange
	Listener *evidence.SocketEvent
}

// Effects returns all that a run did.
func Effects(run *evidence.Run) []Effect {
	effects := make([]Effect, 0, len(run.Files)+len(run.Programs)+len(run.Traffic))
	isPlumbing := plumbing(run)
	for i, f := range run.Files {
		if !isPlumbing(f) {
			effects = append(effects, Effect{Run: run, Window: f.Window, File: &run.Files[i]})
		}
	}
	for i := range run.Programs {
		effects = append(effects, Effect{Run: run, Window: run.Programs[i].Window, Program: &run.Programs[i]})
	}
	for i := range run.Traffic {
		effects = append(effects, Effect{Run: run, Window: run.Traffic[i].Window, Exchange: &run.Traffic[i]})
	}
	for i, socket := range run.Sockets {
		if socket.Op == evidence.Listen && socket.Network != "unix" {
			effects = append(effects, Effect{Run: run, Window: socket.Window, Listener: &run.Sockets[i]})
		}
	}
	return effects
}

// Target returns the effect's path, program name, host or address.
func (e Effect) Target() string {
	switch {
	case e.File != nil:
		return e.File.Path
	case e.Program != nil:
		return path.Base(e.Program.Path)
	case e.Exchange != nil:
		return e.Exchange.Host
	}
	return e.Listener.Address
}

// varying matches counters, random names and markers.
var varying = regexp.MustCompile(`[[:alpha:]]*[[:digit:]][[:alnum:]]*|[[:alpha:]]{12,}`)

// Steady returns text without the parts that may differ from run to run.
func Steady(text string) string { return varying.ReplaceAllString(text, "#") }

// Key is the same for effects that are the same deed in different runs.
func (e Effect) Key() string {
	verb, detail := "listen", e.Target()
	switch {
	case e.File != nil && e.File.Op.Changes():
		verb = "write"
	case e.File != nil:
		verb = "read"
	case e.Program != nil:
		verb = "run"
	case e.Exchange != nil:
		target, _, _ := strings.Cut(e.Exchange.URL, "?")
		verb, detail = "send", detail+" "+target
	}
	return verb + " " + Steady(detail)
}

// Call returns the call in whose window the effect came.
func (e Effect) Call() (evidence.Call, bool) {
	if i, ok := e.Run.CallAt(e.Window); ok && i < len(e.Run.Calls) {
		return e.Run.Calls[i], true
	}
	return evidence.Call{}, false
}

// Paths returns the sandbox paths that a call's arguments name. With names, it
// looks only below the arguments so called; with nil, at every string.
func Paths(arguments json.RawMessage, names []string) []string {
	var paths []string
	for pointer, leaf := range jsontree.Of(arguments).Leaves() {
		// An empty path is the working folder, but an empty text is no path.
		if leaf.Kind != '"' || leaf.Text == "" && names == nil {
			continue
		}
		tokens := jsontree.Tokens(pointer)
		if names == nil || slices.ContainsFunc(names, func(name string) bool { return slices.Contains(tokens, name) || name == pointer }) {
			paths = append(paths, evidence.Locate(leaf.Text))
		}
	}
	return paths
}
