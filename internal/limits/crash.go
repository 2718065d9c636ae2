package limits

import "time"

// CrashGrace is how long work may take to stop its sandboxes after a panic. It may
// never do so, if it waits for something that the panicking goroutine was to do.
const CrashGrace = 10 * time.Second
