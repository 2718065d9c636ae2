package limits

import "time"

// What a server under `saydo run` may be shown.
const (
	// PermittedEntries is how many files and folders of one permitted folder are searched for secrets.
	// A larger folder is refused.
	PermittedEntries = 2_000_000
	// GuardedPaths is how many paths in one permitted folder can be hidden or kept from change. Each is a mount. With
	// more, the start is refused.
	GuardedPaths = 10_000
	// EntriesBesideState is how many entries a folder of code may have, if state is to be kept in it. With more, the
	// write is refused.
	EntriesBesideState = 1_000
	// GitConfigBytes is how much of a hidden git configuration is searched for settings that are no secret.
	GitConfigBytes = 1 << 20
	// RecentDenials is how many denials of files and programs are remembered, so as not to repeat them.
	RecentDenials = 1_024
	// DenialRepeat is how long one is not repeated.
	DenialRepeat = 2 * time.Second
)
