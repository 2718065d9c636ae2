package limits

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
	// ArgumentValues and ArgumentText bound one call, whatever its schema demands.
	ArgumentValues = 2000
	ArgumentText   = 16 << 10
	// BorrowedText is the longest value taken from a server's words into a plan, which is published.
	BorrowedText = 96
	// HostileText and HostileItems are the sizes of an awkwardly large string and list.
	HostileText  = 10_000
	HostileItems = 50
)
