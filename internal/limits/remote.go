package limits

import "time"

// What a remote server may cost. Each of its answers is also bounded as a local server's is.
const (
	// RemoteBytes bounds all that is read from it over the connections that have the user's headers, and apart from
	// that, over those that have none. More is a gap.
	RemoteBytes = 256 << 20
	// Redirects is how many one request follows, all within the origin that the user named. A call follows none.
	Redirects = 5
	// LateNotice is the wait for a notice of changed tools, which travels on another connection than the list. After
	// that, the change was unannounced.
	LateNotice = time.Second
	// AddressBytes bounds a remote server's URL, and each header that the user gives.
	AddressBytes = 16 << 10
)
