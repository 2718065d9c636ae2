package limits

const (
	// UnpackedBytes bounds the files of one tarball, wheel or bundle together.
	// The largest wheels, which hold GPU libraries, come to about half of it.
	UnpackedBytes = 4 << 30
	// UnpackedEntries bounds its files, folders and links.
	UnpackedEntries = 200_000
	// UnpackedRatio is how many times larger than the archive its files may be.
	// Code shrinks to a tenth, and zeros to a thousandth.
	UnpackedRatio = 200
	// UnpackedRatioFrom is the size from which that holds.
	UnpackedRatioFrom = 64 << 20
	// UnpackedPathBytes bounds a name or a link's target, as Linux does.
	UnpackedPathBytes = 4096
	// ZstdWindowBytes bounds the window of Zstandard data. It is the most that the zstd program itself takes unasked.
	ZstdWindowBytes = 128 << 20
	// LinkHops is how many symbolic links one path may lead through, as on Linux.
	LinkHops = 40
)
