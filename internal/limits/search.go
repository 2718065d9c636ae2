package limits

import "time"

// Bounds on generating arguments from a server's schema.
const (
	// SchemaDepth ends recursion. Real arguments nest fewer than ten deep.
	SchemaDepth = 24
	// SchemaVisits and SchemaAlternatives stop references and unions that multiply.
	SchemaVisits       = 20_000
	SchemaAlternatives = 64
	// OptionalDepth and OptionalValues say how deep and how long optional members
	// are still filled in. Past them, only required ones are.
	OptionalDepth  = 4
	OptionalValues = 200
	// RelatedPaths is how many of a tool's paths are read to tell what another argument means.
	RelatedPaths = 16
	// ArgumentValues and ArgumentText bound one call, whatever its schema demands.
	ArgumentValues = 2000
	ArgumentText   = 16 << 10
	// BorrowedText is the longest value taken from a server's words into a plan, which is published.
	BorrowedText = 96
	// HostileText and HostileItems are the sizes of an awkwardly large string and list.
	HostileText  = 10_000
	HostileItems = 50
)

// Bounds on the search for a plan. The counts are meant to be reached before the times,
// so that a search with the same seed makes the same calls.
const (
	// SearchStarts is how often a server is started in all, and SearchSessions how many of those starts may go on to
	// call its tools.
	SearchStarts   = 14
	SearchSessions = 4
	// OptionalCredentials is how many are invented only because the documentation names them.
	OptionalCredentials = 8
	// SettingsFiles is how many files of settings or keys are invented, and SampleFileBytes
	// the size of the largest that is copied from the documentation.
	SettingsFiles   = 4
	SampleFileBytes = 4 << 10
	// FewestCalls is the least that a working tool gets, since a server may misbehave only after a few calls.
	FewestCalls = 5
	// Remedies is how often a refused call is changed and tried again.
	Remedies = 8
	// Lookalikes is how many file endings, or hosts, are tried for one refused argument.
	Lookalikes = 3
	// ChoiceCalls bounds the calls that try one tool's enums and booleans one value at a time. With more values, up
	// to twice as many calls change several at once.
	ChoiceCalls = 12
	// OptionalCalls bounds one tool's calls that try its optional arguments one at a time.
	OptionalCalls = 4
	// ReplyRepairs is how many other replies are tried for a tool that fails on its backend's.
	ReplyRepairs = 8
	// MarkedCopyCalls bounds the copies of one declared example that are called with markers added.
	MarkedCopyCalls = 5
	// StartRepairs is how many other replies are tried after each start that failed on one.
	StartRepairs = 2
	// GuessedMembers is how many are added to a reply at once, where only the code shows what it may lack.
	GuessedMembers = 16
	// SharedSchemaBytes bounds a reply's schema that is taken from a tool's definition, or passed on to another
	// tool. Where all tools ask one endpoint, it would otherwise grow with each.
	SharedSchemaBytes = 6 << 10
	// RehearsedReads and RehearsedDepth bound what one rehearsed call can add to replies.
	RehearsedReads = 200
	RehearsedDepth = 10
	// After VainRehearsals calls that crash, or twice as many of which none taught anything, a server is rehearsed no
	// more.
	VainRehearsals = 2
	// RehearsalCallTime is the wait for one rehearsed call.
	RehearsalCallTime = 5 * time.Second
	// SearchCalls is the number of calls after which each tool gets only its first.
	SearchCalls = 800
	// SearchCallsPerTool raises that for a server with hundreds of tools, so that each can still
	// get the calls that show it to act.
	SearchCallsPerTool = 12
	// Remembered is how many values of one answer later calls can reuse, and RememberedText how long each and its place may be.
	Remembered     = 200
	RememberedText = 256
	// StoredThings is how many collections a simulated backend remembers, and how many things in each.
	StoredThings = 256
	// SearchText is how much of an error, a log or an answer is read for clues.
	SearchText = 64 << 10

	// A tool gets FewestCalls of its own only in the first TopUpTime of a session, and only if its calls take less
	// than QuickCall, since every later run repeats them.
	TopUpTime = 20 * time.Second
	QuickCall = time.Second

	// After VarietyTime, a session makes no more calls to tools that already work. After RemedyTime it makes no more
	// retries, and after SearchTime no new session is started.
	VarietyTime = 60 * time.Second
	RemedyTime  = 120 * time.Second
	SearchTime  = 180 * time.Second
	// TurnTime bounds the search's calls to one tool, so that a slow one does not use the time of the others.
	TurnTime = 8 * time.Second
)

// Bounds on reading a package's code for what it expects of replies.
const (
	// SourceBytes is how much of it is read, and SourceMatches at how many places one text is looked at.
	SourceBytes   = 8 << 20
	SourceMatches = 400
	// SourceDepth bounds the nesting of an expression, with the definitions that it names.
	SourceDepth = 100
	// LearnedSchemas is how many schemas the one that is learned for a reply may hold.
	LearnedSchemas = 150
)
