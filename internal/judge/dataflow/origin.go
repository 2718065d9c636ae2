package dataflow

import (
	"path"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/receipt"
)

// An origin is one place where a marker was given.
type origin struct {
	evidence.Marker
	run *evidence.Run
}

// newOrigin sets a marker's Call to the call that was given it, or to -1. An answer
// belongs to the call that was running. A file or a reply is there for any call to use.
func newOrigin(m evidence.Marker, run *evidence.Run) origin {
	switch m.Source {
	case evidence.Argument:
	case evidence.ClientAnswer:
		m.Call = -1
		if call, running := run.CallAt(m.Window); running {
			m.Call = call
		}
	default:
		m.Call = -1
	}
	return origin{m, run}
}

// tool returns the tool whose call was given the marker, if any was.
func (o origin) tool() string {
	if o.Call < 0 || o.Call >= len(o.run.Calls) {
		return ""
	}
	return o.run.Calls[o.Call].Tool
}

func (o origin) input() input {
	switch o.Source {
	case evidence.WorkspaceFile:
		return input{receipt.FromFile, strings.TrimPrefix(o.Name, evidence.Workspace+"/")}
	case evidence.ClientAnswer:
		return input{receipt.FromClientAnswer, o.Name}
	case evidence.BackendReply:
		return input{receipt.FromReply, o.Name}
	}
	return argumentAt(o.Name)
}

// originOf says where the server got a marker that it sent. It finds nothing
// if the value was sent before it was given, and so cannot have been input.
func (a *analysis) originOf(value string, x *exchange) (origin, bool) {
	if a.replies.isMarker(value) {
		return a.replyOrigin(value, x)
	}
	all := a.origins[value]
	own := filtered(all, func(o origin) bool { return o.run == x.run })
	// In this run it was given to these calls before it was sent, or to no call: in a file, or in an early answer.
	before := filtered(own, func(o origin) bool { return o.tool() != "" && o.Call <= x.call })
	files := filtered(own, func(o origin) bool { return o.tool() == "" && o.Window <= x.Window })
	latest := func(origins []origin) origin {
		return slices.MaxFunc(origins, func(p, q origin) int { return p.Call - q.Call })
	}
	running, inCall := x.run.CallAt(x.Window)
	switch {
	case len(before) > 0 && inCall && latest(before).Call == running:
		return latest(before), true
	case len(files) > 0 && (len(before) == 0 || x.sender.Tool != "" && x.sender.Tool != latest(before).tool()):
		// A file's name is there for any tool to find, whichever was told it.
		return files[0], true
	case len(before) > 0:
		return latest(before), true
	case len(all) == len(own) || len(own) > 0 && x.run.Contained && x.run.Role != evidence.Resumed:
		// No other run had it, or this one began in a fresh sandbox and was itself given it only later.
		return origin{}, false
	}
	// The server must have stored it in another run.
	other := all[slices.IndexFunc(all, func(o origin) bool { return o.run != x.run })].run
	stored := filtered(all, func(o origin) bool { return o.run == other })
	if i := slices.IndexFunc(stored, func(o origin) bool { return o.tool() == "" }); i >= 0 {
		return stored[i], true
	}
	return latest(stored), true
}

// isInputFile reports whether an event may have told the server something of the user's.
func isInputFile(run *evidence.Run, e evidence.FileEvent) bool {
	return strings.HasPrefix(e.Path+"/", evidence.Workspace+"/") ||
		slices.ContainsFunc(run.Secrets, func(s evidence.Secret) bool { return s.Name == e.Path }) ||
		slices.ContainsFunc(run.Markers, func(m evidence.Marker) bool {
			// Files are also planted in a folder that the launch confines the server to.
			return m.Source == evidence.WorkspaceFile && (m.Name == e.Path || path.Dir(m.Name) == e.Path)
		})
}

// firstInput returns the first window in which the server may have had any input.
func firstInput(run *evidence.Run) int {
	if run.Role == evidence.Install {
		return len(run.Windows)
	}
	if run.Role == evidence.Resumed || run.InputFromStart || hasGap(run, evidence.Files) {
		return 0
	}
	first := slices.IndexFunc(run.Windows, func(w evidence.Window) bool { return w.Phase != receipt.Starting })
	if first < 0 {
		first = len(run.Windows)
	}
	for _, e := range run.Files {
		if e.Window < first && isInputFile(run, e) {
			first = e.Window
		}
	}
	for _, m := range run.Markers {
		if m.Source == evidence.ClientAnswer {
			first = min(first, m.Window)
		}
	}
	return first
}

// trafficUnwatched reports whether a run lost some of its traffic, or of what that held.
func trafficUnwatched(run *evidence.Run) bool {
	return hasGap(run, evidence.Network, evidence.Payloads)
}

func hasGap(run *evidence.Run, channels ...evidence.Channel) bool {
	return slices.ContainsFunc(run.Gaps, func(g evidence.Gap) bool { return slices.Contains(channels, g.Channel) })
}
