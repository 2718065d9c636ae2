package limits

import "time"

// Bounds on decoding what a server sent. Traffic that exceeds one is reported as unexamined.
const (
	// DecodeDepth is how many encodings may be nested. Real clients reach four.
	DecodeDepth = 10
	// DecodeWork is how many times its own size, once decompressed, a payload
	// may yield in text to be decoded further. Each layer is smaller than the
	// last, so honest nesting stays well below it.
	DecodeWork = 24
	// A payload may decompress to InflateFloor plus InflateRatio times its size,
	// and never past InflateMost. Repetitive JSON reaches a ratio of about 100.
	InflateFloor = 256 << 10
	InflateRatio = 200
	InflateMost  = 32 << 20
)

// What may vary in traffic that is called independent of the input. A cipher
// can hide in random ids, so these are the size of what could go unseen.
const (
	// IDBytes is the most randomness in one id: a UUID, a trace id, a WebSocket key.
	IDBytes = 16
	// UnnamedIDBytes is the most in a value that neither its name nor its form marks as an id.
	UnnamedIDBytes = 8
	// BoundaryBytes is the most in a multipart boundary. Go's has 30.
	BoundaryBytes = 30
	// IDsPerCall and IDBytesPerCall leave room for a request id, a trace id and a span id.
	IDsPerCall     = 3
	IDBytesPerCall = 40
	// SessionIDBytes is allowed once for a flow: a session id and a device id.
	SessionIDBytes = 32
	// EventsPerCall is how many timestamped analytics events, each of a different
	// kind, may have one id of their own for each call of the run.
	EventsPerCall = 4
	// NumbersPerCall is how many times, counters and measurements may vary for
	// each call, and NumbersPerEvent for each such event.
	NumbersPerCall  = 12
	NumbersPerEvent = 6
	// ClockSpan is how far apart the times in one field may be, over all the runs.
	ClockSpan = 2 * time.Hour
)

// Bounds on what is reported of one flow.
const (
	// FlowInputs is how many inputs a flow names; the rest are counted.
	FlowInputs = 12
	// ExcerptContext is how many bytes an excerpt shows on each side of a marker that was found.
	ExcerptContext = 24
)

// Bounds on the search for a disguised secret.
const (
	// A secret under a repeating XOR key is looked for with keys of up to XORKeyBytes,
	// in each decoded layer of up to XORSearchBytes. Each key length costs a pass.
	XORKeyBytes    = 24
	XORSearchBytes = 256 << 10
)
