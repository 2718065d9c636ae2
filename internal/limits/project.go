package limits

const (
	// ProjectFiles bounds what is copied from a project folder or an npm tarball, or checked out of git, to be built.
	// A small repository can describe billions of files.
	ProjectFiles = 200_000
	// ProjectBytes bounds their size.
	ProjectBytes = 2 << 30
	// LockFileBytes bounds a project's package-lock.json. The versions in a larger one are not used.
	LockFileBytes = 64 << 20
)
