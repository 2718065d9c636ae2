package limits

import "time"

const (
	// ClaimLifetime is how long a published run stays valid, unless its publisher says
	// otherwise. Dependencies move under a pinned package within weeks.
	ClaimLifetime = 30 * 24 * time.Hour
	// LongestClaim bounds what a publisher may ask for, since no claim is for ever.
	LongestClaim = 365 * 24 * time.Hour
	// ClockSkew is how far an issuer's clock may run ahead of ours. A run dated
	// later would outrank every honest one until that day.
	ClockSkew = time.Minute
	// SubjectBytes bounds a purl, name or version, each of which is copied into the
	// log. npm's longest name has 214 characters, and escaping can triple them.
	SubjectBytes = 1024
	// RevocationBytes bounds the reason for a revocation, which is shown in every answer.
	RevocationBytes = 1000
	// RegistryWait bounds the wait for other writers, each of which takes milliseconds.
	RegistryWait = 2 * time.Minute
	// RevocationWait bounds the wait for each registry that is asked whether a server is revoked.
	RevocationWait = 15 * time.Second
	// RunRevocationWait bounds the wait for each registry under `saydo run`, whose client is waiting too.
	RunRevocationWait = 2 * time.Second
	// RegistryPage is how many subjects or events one page holds.
	RegistryPage = 50
	// HistoryLookBack is how many earlier receipts a history reads for one run, to find one to compare it with.
	HistoryLookBack = 10
	// SearchWords bounds the words of a search, each of which is sought in every name.
	SearchWords = 32
	// AuditFaults is how many faults an audit describes. One is enough to distrust a log.
	AuditFaults = 20
	// RegistryRequest bounds one request to a served registry, on both sides.
	RegistryRequest = time.Minute
	// RegistryHeader bounds the wait for a request's header, which is one packet.
	RegistryHeader = 10 * time.Second
	// RegistryReaders is how many requests are answered at once. Each may hold a receipt in memory.
	RegistryReaders = 8
	// RegistryAnswerBytes bounds an answer other than a receipt: some twenty thousand claims on one subject.
	RegistryAnswerBytes = 16 << 20
	// BadgeCache bounds the caching of a badge, and so how long one can outlast a revocation.
	BadgeCache = 5 * time.Minute

	// CheckNow is how long an agent's check may take by default.
	CheckNow = 10 * time.Minute
	// CheckNowLeast is the least that an agent may ask for, which a cold install needs.
	CheckNowLeast = time.Minute
	// CheckNowMost is the most that it may ask for.
	CheckNowMost = 30 * time.Minute
	// LastAnswers is how long our MCP servers go on answering once their input has
	// ended. A look-up fits many times over, and a client that left is not waited on for a whole check.
	LastAnswers = 10 * time.Second
	// InspectedBytes bounds a definition that an agent asks about. One this large would fill a model's context.
	InspectedBytes = 1 << 20
)
