package limits

import "time"

const (
	// SchemaSteps bounds the subschemas applied in checking one result.
	SchemaSteps = 200_000
	// ComparedText is how much of one string of an answer is read for signs that a
	// tool acted. Missing such a sign can only leave the tool not covered.
	ComparedText = 256 << 10
	// ComparedStretches is how many distinct short substrings of a run's traffic to one host
	// are searched for a credential under a cipher.
	ComparedStretches = 1 << 20
	// FlaggedPhrases is how many hostile phrases of one kind are weighed in a text. With more, it is not covered.
	// One is too few: the server may only have relayed that phrase, and the next may be its own.
	FlaggedPhrases = 32
	// SuccessorFiles is how many of the files that one call filled are searched for content that it removed elsewhere.
	SuccessorFiles = 32
	// ReplayLag is how far ahead the clock is when calls are repeated for a `deterministic` invariant.
	// It stays over a minute, even if two runs that are made side by side drift apart.
	ReplayLag = 90 * time.Second
)
