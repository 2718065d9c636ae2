package receipt

// The sandbox paths, as a receipt gives them, of the folder that a server works in and of its home folder.
const (
	Workspace = "/workspace"
	Home      = "/home/agent"
)
