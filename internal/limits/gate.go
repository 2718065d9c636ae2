package limits

import "time"

// Bounds on the network of `saydo run`, which serves for days. None of them ends a session.
const (
	// GateConnections may be open at once. One more is reset.
	GateConnections = 512
	// GateNames keep their addresses. Then the one that was asked for longest ago loses its own.
	GateNames = 4096
	// GateLookUps of records other than addresses may wait for an answer at once.
	GateLookUps = 16
	// GateMessageBytes of a body, a WebSocket frame or a database command are held, to be read before any of it is
	// sent. The rest of a longer one is streamed. Such a body, or a stream of unknown length such as gRPC, is judged
	// by its method and URL, and keeps its placeholders.
	GateMessageBytes = OperationBodyBytes
	// GateHeadBytes bounds the head of an HTTP request or reply. A longer request gets status 431.
	GateHeadBytes = 256 << 10
	// GateWindowBytes bounds the window of a compressed reply. It is what RFC 9659 allows for zstd.
	GateWindowBytes = 8 << 20
	// GateStatements that write may be prepared on one connection. One more closes it.
	GateStatements = 4096
	// GateIdleConnections to real hosts are kept for each version of HTTP, for GateIdle.
	GateIdleConnections = 64
	GateIdle            = 50 * time.Second
	// GateHold is how long the last letters of a streamed reply wait, if a credential begins with them.
	GateHold = 500 * time.Millisecond
	// GatePing is how long an HTTP/2 connection may be silent before it is checked. gRPC servers allow no less.
	GatePing = 5 * time.Minute
	// GateTrust is how long a user's host whose certificate was good is not probed again.
	GateTrust = 10 * time.Minute

	// StreamNames are remembered of each kind, such as temporary tables, where operations are read as they come.
	StreamNames = 1024
)
