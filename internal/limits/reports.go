package limits

const (
	// EffectTargets is how many paths a receipt lists of those that one tool read, and of those that it wrote.
	EffectTargets = 12
	// ComparedTargets is how many programs, addresses, or files outside the server's own a receipt lists for one tool.
	// Drift compares these lists, so they are long enough that a new entry is not crowded out.
	ComparedTargets = 200
)
