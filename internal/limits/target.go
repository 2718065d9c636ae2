package limits

import "time"

const (
	// ViewEntries is how many files and folders are searched for secrets before a folder is shown to a server. A
	// larger folder is not shown whole, since what was not searched cannot be called free of secrets. It also bounds
	// one folder of modules in a command's digest, which is then partial.
	ViewEntries = 200_000
	// ScriptFiles is how many modules are followed from a script, and how many
	// data files go with it. Each may be a mount of its own.
	ScriptFiles = 2000
	// DocBytes is how much of a README or manifest is read.
	DocBytes = 1 << 20
	// LauncherDepth is how many launchers or interpreters may wrap a server. It
	// ends a script that names itself.
	LauncherDepth = 8
	// DownloadTime bounds one run of a package manager, of git or of the Go compiler. Past it, there is no verdict.
	DownloadTime = 15 * time.Minute
	// ClientConfigBytes bounds a client's config file. Claude Code keeps its
	// history in the same file, which makes tens of megabytes ordinary.
	ClientConfigBytes = 128 << 20
)
