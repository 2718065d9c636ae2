package limits

const (
	// OwnFiles is how many files a command's digest covers. With more, the digest is partial.
	OwnFiles = 20_000
	// OwnSourceBytes is how much of each is searched for imports. With a longer one, the digest is partial.
	OwnSourceBytes = 32 << 20
	// LoadArgumentBytes is how much of the argument of a require or an import is looked at.
	LoadArgumentBytes = 400
)
