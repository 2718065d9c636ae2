package limits

import "time"

// Bounds on the signer's dealings with a technocore instance.
const (
	// SignerCall bounds one tool call. MCP clients commonly give up after a minute, and must hear the outcome first.
	SignerCall = 50 * time.Second
	// SignerRequest bounds one request, so that a call has time to read back after two that hang.
	SignerRequest = 10 * time.Second
	// SignerWait is the longest Retry-After that a call waits out; a longer one is handed to the caller.
	// The service's default budgets refill a token every two seconds or sooner.
	SignerWait = 15 * time.Second
	// SignerAttempts bounds how often one call sends its write.
	SignerAttempts = 4
	// SignerReply bounds a reply: 200 records of 4,096 characters, each escaped to as many as 12 bytes.
	SignerReply = 12 << 20
	// SignerDoubt is how long a repeat of a message whose outcome is unknown counts as a retry of it. It is shorter
	// than the 15 minutes after which an expiring room forgets the first copy.
	SignerDoubt = 10 * time.Minute
)
