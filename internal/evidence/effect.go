package evidence

import (
	"path"
	"slices"
	"strings"

	"saydo/internal/safetext"
)

// An Effect is one event of a run. Exactly one of File, Program, Exchange,
// Listener and Connection is set.
type Effect struct {
	Run    *Index
	Window int

	File     *FileEffect
	Program  *ProgramEvent
	Exchange *Exchange
	// Position is the exchange's index in the run's traffic.
	Position int
	// Listener is a TCP port that was opened. One for UDP or a Unix socket is no effect.
	Listener *SocketEvent
	// Connection leads to a local socket that the server did not open itself.
	Connection *SocketEvent
}

func (x *Index) listEffects() []Effect {
	effects := make([]Effect, 0, len(x.Files)+len(x.Programs)+len(x.Traffic)+len(x.Sockets))
	isPlumbing := plumbing(x.Run)
	files := followFiles(x.Run)
	for i := range files {
		if f := &files[i]; !isPlumbing(f.FileEvent) {
			effects = append(effects, Effect{Run: x, Window: f.Window, File: f})
		}
	}
	for i, program := range x.Programs {
		effects = append(effects, Effect{Run: x, Window: program.Window, Program: &x.Programs[i]})
	}
	for i := range x.Traffic {
		effects = append(effects, x.Sending(i))
	}
	isConnection := toOtherProgram(x.Run)
	for i, socket := range x.Sockets {
		if socket.Op == Listen && socket.Network != "unix" {
			effects = append(effects, Effect{Run: x, Window: socket.Window, Listener: &x.Sockets[i]})
		} else if isConnection(socket) {
			effects = append(effects, Effect{Run: x, Window: socket.Window, Connection: &x.Sockets[i]})
		}
	}
	return slices.Clone(effects) // Without the room to grow: an index is kept for every run.
}

// Sending returns the effect of the exchange at a position in the run's traffic.
func (x *Index) Sending(position int) Effect {
	return Effect{Run: x, Window: x.Traffic[position].Window, Exchange: &x.Traffic[position], Position: position}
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
	case e.Listener != nil:
		return e.Listener.Address
	}
	return e.Connection.Address
}

// Key is the same for effects that do the same thing in different runs.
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
		verb, detail = "send "+e.Exchange.Method, detail+" "+target
	case e.Connection != nil:
		verb = "connect"
	}
	return verb + " " + safetext.Steady(detail)
}

// Call returns the call in whose window the effect came. That need not be its cause.
func (e Effect) Call() (Call, bool) {
	if i, ok := e.Run.CallAt(e.Window); ok && i < len(e.Run.Calls) {
		return e.Run.Calls[i], true
	}
	return Call{}, false
}

// MadeFolders returns the folders that the server made and left.
func (x *Index) MadeFolders() (folders []string) {
	for _, e := range x.Effects() {
		if f := e.File; f != nil && f.Op == MakeDir && !f.Refused && f.History.Origin == "" {
			folders = append(folders, f.History.Left...)
		}
	}
	return folders
}
