package limits

// ArchiveBytes bounds saved evidence, as uncompressed JSON. A server with hundreds
// of tools gives some tens of megabytes.
const ArchiveBytes = 512 << 20
