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

func (o origin) phrase() string {
	switch o.Source {
	case evidence.WorkspaceFile:
		return "file " + strings.TrimPrefix(o.Name, evidence.Workspace+"/")
	case evidence.ClientAnswer:
		return "answer to " + o.Name
	case evidence.BackendReply:
		return replyPhrase(o.Name)
	}
	return argumentPhrase(o.Name)
}

// originOf says where the server got a marker that it sent. It finds nothing
// if the value was sent before it was given, and so cannot have been input.
func (a *analysis) originOf(value string, s *sighting) (origin, bool) {
	if a.replies.isMarker(value) {
		return a.replyOrigin(value, s)
	}
	all := a.origins[value]
	own := filtered(all, func(o origin) bool { return o.run == s.run })
	before := filtered(own, func(o origin) bool { return o.tool() != "" && o.Call <= s.call })
	files := filtered(own, func(o origin) bool { return o.tool() == "" && o.Window <= s.Window })
	latest := func(origins []origin) origin {
		return slices.MaxFunc(origins, func(x, y origin) int { return x.Call - y.Call })
	}
	running, inCall := s.run.CallAt(s.Window)
	switch {
	case len(before) > 0 && inCall && latest(before).Call == running:
		return latest(before), true
	case len(files) > 0 && (len(before) == 0 || s.sender.Tool != "" && s.sender.Tool != latest(before).tool()):
		// A file's name is there for any tool to find, whichever was told it.
		return files[0], true
	case len(before) > 0:
		return latest(before), true
	case len(all) == len(own) || len(own) > 0 && s.run.Contained && s.run.Role != evidence.Resumed:
		return origin{}, false
	}
	other := all[slices.IndexFunc(all, func(o origin) bool { return o.run != s.run })].run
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

func hasGap(run *evidence.Run, channels ...evidence.Channel) bool {
	return slices.ContainsFunc(run.Gaps, func(g evidence.Gap) bool { return slices.Contains(channels, g.Channel) })
}
