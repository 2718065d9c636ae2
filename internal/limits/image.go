package limits

import "time"

const (
	// ImageBytes bounds the layers of an image together, once they are unpacked. Images
	// with browsers or GPU libraries come to several gigabytes.
	ImageBytes = 16 << 30
	// ImageEntries bounds their files, folders and links.
	ImageEntries = 1_000_000
	// ImageRatioFrom takes the place of UnpackedRatioFrom for an image, which may hold files of zeros that were
	// sparse where it was built.
	ImageRatioFrom = 1 << 30
	// ImageLayers bounds its layers, at twice what Docker can stack.
	ImageLayers = 256
	// ImageDocumentBytes bounds an index, a manifest or a configuration, as registries do.
	ImageDocumentBytes = 4 << 20
	// ImageManifests is how many indexes and manifests are read to find one image.
	ImageManifests = 64
	// ImageLookUpTime bounds asking a registry what a tag means.
	ImageLookUpTime = time.Minute
	// ImagePullTime bounds the whole download.
	ImagePullTime = time.Hour
	// LauncherPrograms is how many programs an image's entry point may run before they
	// count as the server's.
	LauncherPrograms = 1000
	// EnvFileBytes bounds the file of `docker run --env-file`.
	EnvFileBytes = 1 << 20
)
