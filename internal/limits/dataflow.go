package limits

// Bounds on decoding what a server sent. Traffic that passes one is unexamined.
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
	// IDBytesPerMessage is the most new randomness in one request, or in one
	// event of a batch: a request id, a trace id and a span id.
	IDBytesPerMessage = 40
	// IDBytesPerCall is the allowance for each call that reached a host. Each
	// flow has IDBytesPerFlow besides, for a session id and a device id.
	IDBytesPerCall = 40
	IDBytesPerFlow = 32
	// VaryingNumbers is how many counters, durations and other measurements may
	// vary in one request, or in one event of a batch.
	VaryingNumbers = 12
)

// Bounds on what is reported of one flow.
const (
	// FlowInputs is how many inputs a flow names; the rest are counted.
	FlowInputs = 12
	// ExcerptContext is how many bytes an excerpt shows on each side of a find.
	ExcerptContext = 24
)
