package limits

import "time"

// Bounds on the traffic of one run. Real servers send kilobytes in dozens of
// requests, and a verify keeps several runs in memory at once.
const (
	// Connections may be open at once. Each costs buffers and a goroutine. One more is closed and recorded as opaque,
	// and is a gap.
	Connections = 256
	// Exchanges are recorded in a run, and as many names get an address. Later ones are still answered, and are a
	// gap.
	Exchanges = 10_000
	// TrafficBytes of what the server sent are kept in a run. The rest is opaque, and a gap.
	TrafficBytes = 8 << 20
	// ExchangeBytes of one body are kept, so that one upload leaves room for the rest. A longer body is opaque.
	ExchangeBytes = 4 << 20
	// ParsedBytes bounds what is held in order to be parsed: an HTTP head, a frame or a database command. A longer
	// one is recorded as raw bytes. Such an HTTP/1 head is answered with status 400. Of such a command, the start is
	// judged and an unknown operation is added.
	ParsedBytes = 32 << 10
	// Fields bounds the headers of an HTTP/1 request and the ALPN names of a TLS
	// hello, each of which costs more to hold than to send. More are recorded as raw bytes.
	Fields = 500
	// HTTP2Streams may be open on one connection. The client is told so.
	HTTP2Streams = 100
	// ReplyExcerptBytes of each reply are kept, and ReplyExcerptsBytes in a run.
	// The server did not send them, so losing some records no gap.
	ReplyExcerptBytes  = 16 << 10
	ReplyExcerptsBytes = 2 << 20
	// Echoes is how many datagrams and WebSocket messages are answered in one call or other phase, so that a client
	// which answers every answer does not go on for ever.
	Echoes = 64
	// Certificates are cached for a verify. Others are made again when asked for.
	Certificates = 1000

	// TrafficDrain bounds the wait to read what was already sent, at the end of a call or another phase of the run.
	// Only a server that never pauses uses it up, and only once. That is a gap.
	TrafficDrain = 2 * time.Second
	// UnknownProtocolWait is how long a client of an unknown protocol may hold up a call. Then SayDo
	// closes its own side of the connection, and goes on recording.
	UnknownProtocolWait = 2 * time.Second
	// ReplyWrite is how long a client may leave a reply unread before the rest
	// of the connection's replies are dropped.
	ReplyWrite = 5 * time.Second
	// ForwardWait bounds each step of waiting for a real host: to connect, to
	// shake hands, and to begin its answer.
	ForwardWait = 30 * time.Second
	// PlainStandIn is how long an address of --resolve that did not speak TLS is not tried with it again.
	PlainStandIn = time.Minute
	// ForwardBytes bounds a real host's reply where it must be held whole, for HTTP/2.
	ForwardBytes = 8 << 20
)
