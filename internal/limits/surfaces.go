package limits

import "time"

// Bounds on exercising resources, prompts, completions, and tools that appear after the first listing.
const (
	// SurfaceSample is how many resources are read, and as many templates, prompts
	// and completions of each kind are called. The rest are listed, and not covered.
	SurfaceSample = 50
	// LateSample is how many more of each kind are called if they appear later.
	LateSample = 10
	// If a server has no more than FewSurfaces of them, each gets FewestCalls, as tools do.
	FewSurfaces = 10
	// TemplateVariables is how many arguments of one prompt or template are completed.
	TemplateVariables = 8
	// ResourceLinks is how many of the resources that results link to are read in one run.
	ResourceLinks = 8
	// Redefinitions is how often a tool is searched again because its schema changed.
	Redefinitions = 2
	// Reviews is how often one run waits for timers and asks for every list again, in search of what has appeared
	// without notice.
	Reviews = 4
	// ToolNotices is how many notices of changed tools one run follows up at once, and OtherNotices how many of
	// changed resources or prompts. Later ones wait for one of the Reviews.
	ToolNotices  = 200
	OtherNotices = 10
	// ListingsBytes bounds the definitions that one run keeps after notices.
	ListingsBytes = 32 << 20
	// UnadvertisedTime is the wait for a list that the server's capabilities do not name. After that, it is taken to
	// have none.
	UnadvertisedTime = 2 * time.Second
)

// Bounds on recovering from a broken HTTP session or stream.
const (
	// Resends is how often one request is sent again, after its session has expired
	// or, where streams cannot be resumed, its stream has broken.
	Resends = 2
	// ResumeDelay is the wait before a stream is resumed if the server names none,
	// and LeastResumeDelay keeps one that names zero from being polled without pause.
	ResumeDelay      = time.Second
	LeastResumeDelay = 10 * time.Millisecond
	// DyingTime is how long a server that broke a connection is given to finish
	// exiting, before it counts as alive.
	DyingTime = 500 * time.Millisecond
)
