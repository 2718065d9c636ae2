package limits

import "time"

const (
	// DeclarationBytes bounds a declaration or a TBOM. One that binds a thousand
	// tools, with an example for each, takes about a megabyte.
	DeclarationBytes = 16 << 20
	// DeclarationDepth bounds the nesting of a declaration, since an indented file
	// grows with its square. A schema inside an example reaches about twenty.
	DeclarationDepth = 128
	// DeclarationSignatures bounds the signatures of a declaration, each of which
	// costs a pass over all of it. There are three roles.
	DeclarationSignatures = 32
	// CommentedJSONBrackets bounds any file that is JSON with comments or trailing commas.
	CommentedJSONBrackets = 100_000
	// ReceiptBytes bounds a receipt, which holds every tool's definition.
	ReceiptBytes = 64 << 20
	// AnchorBytes bounds an anchor, which is a kilobyte and three copies of the subject's name.
	AnchorBytes = 1 << 20
	// KeyFileBytes is a hundred times the size of a key file, so a wrong path is refused without being read to its end.
	KeyFileBytes = 64 << 10
	// KeyWorkFactor bounds the scrypt work factor of an encrypted key, so that a changed header cannot
	// demand more than 1 GiB.
	KeyWorkFactor = 20
	// DeclarationFaults is how many of a declaration's faults are described.
	// Past a screenful, the rest are usually the same mistake.
	DeclarationFaults = 50
	// PatternMatch bounds one search with a schema's pattern that needs backtracking.
	PatternMatch = 250 * time.Millisecond
	// DefinitionChanges is how many changes to one definition a report of drift lists.
	DefinitionChanges = 8
)
