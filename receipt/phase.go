package receipt

// A Phase is what the harness was doing when it saw something.
type Phase string

// The phases, in the order of a run.
const (
	Installing Phase = "install"
	Starting   Phase = "start-up"
	Calling    Phase = "call"     // from the request to its answer
	Settling   Phase = "settling" // the brief wait after the answer
	Idle       Phase = "idle"
	Stopping   Phase = "shutdown"
)
