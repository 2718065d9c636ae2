package evidence

// A Marker is a piece of input that the server could not have known otherwise: a
// canary, whose taint is followed into traffic and files. The same value is listed
// once for each place where it was given.
type Marker struct {
	Value  string `json:"value"`
	Source Source `json:"source"`
	// Call is the index of the call that was given it, for Argument.
	Call int `json:"call,omitempty"`
	// Window is the one in which it was given, for ClientAnswer and BackendReply.
	Window int `json:"window,omitempty"`
	// Name is the argument's JSON Pointer, the file's path, the request's method, or the host that replied.
	Name string `json:"name"`
}

// A Source is a way of giving input to a server.
type Source string

// The sources.
const (
	Argument      Source = "argument"
	WorkspaceFile Source = "file"
	ClientAnswer  Source = "client-answer" // to sampling or elicitation
	BackendReply  Source = "reply"         // that the sealed network simulated
)
