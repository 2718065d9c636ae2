package limits

import "time"

// What `saydo run` relays between a client and a server.
const (
	// RelayedBytes bounds one message, or MessageBytes one from a server on HTTP. Past it, the open requests fail.
	// One of more than RelayedInMemory waits in a private file that has no name.
	RelayedBytes    = 512 << 20
	RelayedInMemory = 128 << 10
	// RelayedDepth bounds the nesting of a message. A deeper one counts as no message.
	RelayedDepth = 2000
	// RelayedName bounds an id, a method, and the name or URI of a definition. A longer one is unknown.
	RelayedName = 4 << 10
	// DefinitionBytes bounds one definition, and the instructions. A larger one is hidden.
	DefinitionBytes = 2 << 20
	// OpenRequests bounds the client's requests that have no answer yet, and apart from them its tasks. One more
	// fails.
	OpenRequests = 4096
	// QueuedMessages is how many of the client's messages wait while SayDo asks for a list itself.
	QueuedMessages = 128
	// OwnListTime is the wait for such a list, with all its pages. Past it, the call fails.
	OwnListTime = 30 * time.Second
)

// How long a tool counts as running beyond its call, and so may still ask a backend to write.
const (
	// AfterCall is for a write that a tool left to finish after its answer. Any other call ends it.
	AfterCall = 10 * time.Second
	// AfterCancel is for a cancelled call, which a server need neither stop nor answer.
	AfterCancel = 30 * time.Second
	// TaskTime is for a task of which the client has had no news.
	TaskTime = time.Hour
)

// How `saydo run` ends a session.
const (
	// LastAnswersTime is the wait for open requests, once the client's input has ended.
	LastAnswersTime = 30 * time.Second
	// RunStopGrace is the wait for the server to exit after that, and again after SIGTERM.
	RunStopGrace = 2 * time.Second
)

// The log of denials.
const (
	// LoggedDenials is how many distinct denials one permit's log keeps. The oldest give way.
	LoggedDenials = 500
	// DenialLogBytes bounds the log too, and LoggedDefinition the text of a hidden definition that it keeps. A longer
	// definition is logged with no --allow-definition.
	DenialLogBytes   = 1 << 20
	LoggedDefinition = 32 << 10
	// DenialText bounds a denial's target, and its reason, in characters.
	DenialText = 1000
	// DenialBurst new denials may be logged at once, and after that one in each DenialInterval. Others are denied,
	// and not logged.
	DenialBurst    = 200
	DenialInterval = time.Second
)
