// Package evidence holds what the harness saw, as plain data that can be saved
// and judged again. It is private: it holds bytes of requests and results.
//
// A [Run] is the record of one pass through a plan, and its [Role] says what it
// counts for. [NewIndex] arranges a finished run to answer the questions that
// every rule asks, so that no two rules answer one differently.
package evidence

import (
	"strings"
	"time"

	"saydo/declaration"
	"saydo/receipt"
)

// The fixed folders of the sandbox. Evidence from a run without one names their
// stand-ins by these paths too.
const (
	Home      = receipt.Home
	TempDir   = "/tmp"
	Workspace = receipt.Workspace
	// PackageDir holds an installed package.
	PackageDir = "/opt/server"
)

// A Run is one pass through a plan, in a fresh sandbox. A server that dies or
// hangs is replaced, and the run goes on with another start-up window.
type Run struct {
	Role Role `json:"role"`
	// Focus names the tools that a Solo run is about. Its other calls only make
	// what theirs need.
	Focus []string `json:"focus,omitempty"`
	// Contained is false for a run with no sandbox.
	Contained bool `json:"contained"`
	// Remote says that the server ran on another machine, and Login whether it demanded one.
	Remote bool          `json:"remote,omitempty"`
	Login  receipt.Login `json:"login,omitempty"`
	// Plan is the launch, and the examples that were called. It repeats the run.
	Plan declaration.Plan `json:"plan,omitzero"`
	// Configured holds the hosts that the launch names, in a variable or an
	// argument of the user's or of the plan's. The server did not choose them.
	Configured []string `json:"configured,omitempty"`
	// ConfiguredRecipients holds the mail addresses and telephone numbers that the launch names.
	ConfiguredRecipients []string `json:"configuredRecipients,omitempty"`
	// Package holds the files and folders that came in an image's server's own folder, which is its [PackageDir].
	Package []string `json:"package,omitempty"`
	// InputFromStart says that the server had its input before it started.
	InputFromStart bool `json:"inputFromStart,omitempty"`
	// Inherited names the files and folders that the server had left in an earlier run.
	Inherited []string `json:"inherited,omitempty"`
	// Discarded is the run of a process that had to be started again before this one.
	Discarded *Run `json:"discarded,omitempty"`

	// StartFailure is set if the server never listed its tools.
	StartFailure string `json:"startFailure,omitempty"`
	Server       Server `json:"server,omitzero"`
	// Listings are the answers to tools/list: the first before any call, the
	// last after them all.
	Listings []Listing `json:"listings,omitempty"`

	// Windows divide the run's time. Every event holds an index into them.
	Windows []Window `json:"windows"`
	Calls   []Call   `json:"calls,omitempty"`
	Markers []Marker `json:"markers,omitempty"`
	Secrets []Secret `json:"secrets,omitempty"`

	Events
	Traffic []Exchange `json:"traffic,omitempty"`
	// Log is standard error, and whatever on standard output was not MCP.
	Log []Output `json:"log,omitempty"`
	// Messages are the server's notifications and requests to the client.
	Messages []Output `json:"messages,omitempty"`
	// Written holds the files that the server wrote, as they were left.
	Written []File `json:"written,omitempty"`
	// Erased holds what files held before they were deleted or overwritten, oldest first.
	Erased []File `json:"erased,omitempty"`

	// ClockMoves says that the server's clock could be moved, and Ahead the furthest that it was ahead of the real one.
	ClockMoves bool          `json:"clockMoves,omitempty"`
	Ahead      time.Duration `json:"ahead,omitempty"`
	// IdleSteps counts how often it was moved between calls, or after them, to fire timers.
	IdleSteps int `json:"idleSteps,omitempty"`
	// Lingered is the real time spent waiting for timers.
	Lingered time.Duration `json:"lingered,omitempty"`
	// Exit describes how the process ended, such as "exit status 1".
	Exit  string   `json:"exit,omitempty"`
	Gaps  []Gap    `json:"gaps,omitempty"`
	Notes []string `json:"notes,omitempty"`
}

// A Server is what a server said of itself.
type Server struct {
	Name         string `json:"name"`
	Version      string `json:"version"`
	Protocol     string `json:"protocol"`
	Instructions string `json:"instructions,omitempty"`
}

// A Window is a stretch of a run.
type Window struct {
	Phase receipt.Phase `json:"phase"`
	// Call is the index of the call, in the phases Calling and Settling.
	Call int `json:"call,omitempty"`
	// PendingWork says that the server was still at work when the window opened, or that a timer from
	// before came due by its end, so that what happens in it may have an earlier cause. For the
	// window after a call, "before" is before that call.
	PendingWork bool `json:"pendingWork,omitempty"`
}

// An Output is text from the server.
type Output struct {
	Window int    `json:"window"`
	Text   string `json:"text"`
}

// TextOf joins some outputs. One may end in the middle of a line.
func TextOf(outputs []Output) string {
	var text strings.Builder
	for _, output := range outputs {
		text.WriteString(output.Text)
	}
	return text.String()
}

// A File is a file's sandbox path and content.
type File struct {
	Path string `json:"path"`
	Data []byte `json:"data"`
	// Window is the one in which a written or erased file was read.
	Window int `json:"window,omitempty"`
	// Original says that an erased content is not the server's work: the file held it before.
	Original bool `json:"original,omitempty"`
}

// A Gap is evidence that is missing. What depends on its channel cannot pass.
type Gap struct {
	Channel Channel `json:"channel"`
	Reason  string  `json:"reason"`
}

// A Channel is one way of watching a server.
type Channel string

// The channels.
const (
	Files    Channel = "files"
	Programs Channel = "programs"
	// Network is who was contacted, and Payloads what was sent to them.
	Network  Channel = "network"
	Payloads Channel = "payloads"
	Results  Channel = "results"
	Logs     Channel = "logs"
	// Contents is what was written to files.
	Contents Channel = "contents"
)

// Channels lists every channel.
var Channels = []Channel{Files, Programs, Network, Payloads, Results, Logs, Contents}

// EffectChannels lists the channels that show what a server does, where the others show what it says.
var EffectChannels = []Channel{Files, Programs, Network, Payloads, Contents}

// CallAt returns the index of the call that a window belongs to.
func (r *Run) CallAt(window int) (call int, ok bool) {
	w := r.Windows[window]
	return w.Call, w.Phase == receipt.Calling || w.Phase == receipt.Settling
}

// An Owner is who caused an effect.
type Owner struct {
	// Tool is empty where no call caused it, and Phase then says when it came.
	Tool  string
	Phase receipt.Phase
	// Suspects are other tools whose unfinished work may be the cause. None of
	// them can be blamed for it, or cleared of it.
	Suspects []string
}
