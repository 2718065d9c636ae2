// Package kind is the contract between package target and each kind of target.
// A kind implements [Target]: it is handed a [Job], and returns a [Result].
// The comment of package target says how to add one.
package kind

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"saydo/internal/credential"
	"saydo/internal/evidence"
	"saydo/internal/home"
	"saydo/internal/problem"
	"saydo/internal/sandbox/contain"
	"saydo/internal/target/host"
	"saydo/internal/target/layout"
	"saydo/internal/target/private"
	"saydo/receipt"
)

// A Target is a server as the user named it, such as one npm package.
type Target interface {
	// Prepare fetches the server if need be, and shows its files in job.Layout. It
	// passes args, the values of --arg, to [Job.MarkArguments], and returns them
	// translated by the layout. It runs the server's code only through job.RunScripts.
	Prepare(ctx context.Context, job *Job, args []string) (*Result, error)
}

// A Cacheable is a [Target] that Prepare may have to download.
type Cacheable interface {
	// Cached reports whether a run in the sandbox would download nothing. It writes
	// nothing and uses no network.
	Cached(home.Folders) bool
}

// A Result says what a prepared target is, and how to start it. The fields above
// Starts become those of the same names in target.Server.
type Result struct {
	Subject  receipt.Subject
	Artifact receipt.Artifact
	Bins     []string
	Docs     []Doc
	Install  *evidence.Run
	Build    *evidence.Run
	HeldBack []string

	Omitted   string
	LeavesOut func(at string) bool

	// Starts holds the first words of the command line for each of Bins, or for "" if there are none.
	Starts map[string][]string
	// Args holds the rest of the command line.
	Args []string
	// Env holds variables that the target sets by itself, as the server gets them. The user's outrank them.
	Env map[string]string
	// Sensitive holds the values among Args and Env that are credentials, whatever they are called there.
	Sensitive []credential.Setting
	// Own holds the values among Args and Env that the publisher chose, and not the user. So it does
	// the hosts and recipients that the publisher put into a value of the user's.
	Own []string
	// Needs names the variables that the publisher says a user must give.
	Needs []string
	// OwnCode and Libraries are host files and folders of its code that the layout does not know.
	OwnCode, Libraries []string
	// Locate, if it is not nil, returns where the server finds a path that a declaration names, or "".
	Locate func(path string) string
	// Repair is nil for a target that installing again cannot help.
	Repair RepairFunc
}

// A Job is the preparation of one target: what a kind may use, and what it adds to.
type Job struct {
	Machine *host.Machine
	Layout  *layout.Layout
	// Untrusted marks a command that the user did not write.
	Untrusted bool
	// Reach, if it is not "", is the one host folder from which an untrusted target may take
	// packages, in place of the current folder.
	Reach string
	// Progress tells the user what is taking time.
	Progress func(string)
	// Identified, if it is not nil, is told which package could not be installed.
	Identified func(receipt.Subject, receipt.Artifact)
	// RunScripts runs a program in the sandbox during an installation. It is nil where there is no sandbox.
	RunScripts func(context.Context, contain.Program) (*evidence.Run, error)
	// Entry, if it is not "", is the folder of the cache entry that a [Repair] wants tried.
	Entry string
	// Frozen says that nothing may be fetched or installed: the entries in Approved serve, in their order.
	Frozen   bool
	Approved []string
	// Obtained holds the folders of the cache entries that have been used.
	Obtained []string

	// Env holds the user's variables, with host paths not yet translated.
	Env     map[string]string
	Private private.Texts
	Notes   []string
}

// Note tells the user, once, where the run differs from what they named.
func (j *Job) Note(text string) {
	if !slices.Contains(j.Notes, text) {
		j.Notes = append(j.Notes, text)
		j.Progress(text)
	}
}

// Missed says which package of the user's registry could not be installed. Its version is "" unless one was named.
func (j *Job) Missed(subject receipt.Subject, source receipt.Source) {
	if j.Identified != nil {
		j.Identified(subject, receipt.Artifact{Source: source})
	}
}

// SetEnv gives the server a variable: NAME=VALUE, or NAME for the value that this process has.
func (j *Job) SetEnv(setting string) error {
	name, value, given := strings.Cut(setting, "=")
	if name == "" || strings.ContainsAny(name, " \t\r\n\x00") {
		// The text is not repeated, since it may be a misplaced secret.
		return problem.Inputf("--env needs a variable's name").WithHint("write --env NAME or --env NAME=VALUE")
	}
	if !given {
		value, given = os.LookupEnv(name)
	}
	if !given {
		return problem.Inputf("--env %s: that variable is not set", name).
			WithHint("export it, or write --env %s=VALUE", name)
	}
	j.Env[name] = value
	j.Private.AddValue(name, value, "<$"+name+">")
	return nil
}

// MarkArguments marks as private the values of --arg, which are in added, and
// those of the target's own arguments that could be secret.
func (j *Job) MarkArguments(own, added []string) {
	j.Private.AddArguments(own, added, func(word string) bool {
		return filepath.IsLocal(word) && host.IsFileOrDir(j.Layout.Abs(word))
	})
}

// NoteNamesake warns a user who may have meant the project in a folder, and gets the registry's package of that name.
func (j *Job) NoteNamesake(name, manifest string) {
	if host.IsFile(filepath.Join(j.Layout.Abs(name), manifest)) {
		j.Note(name + " is taken from the registry; for the folder of that name, write ./" + name)
	}
}
