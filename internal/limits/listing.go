package limits

import "time"

// What a listing may say of one package, and how discover yields to a registry that is overloaded.
const (
	// LaunchBytes bounds the launch on one line of a list.
	LaunchBytes = 16 << 10
	// DiscoverBurst is how many requests a registry gets with no pause.
	DiscoverBurst = 8
	// DiscoverBackoff is the least wait after a 429. It doubles with each try, up to DiscoverLongestBackoff.
	DiscoverBackoff        = 2 * time.Second
	DiscoverLongestBackoff = time.Minute
	// DiscoverLimitedTries is how often one page is asked for while the answer is 429: five minutes' worth.
	DiscoverLimitedTries = 10
	// DiscoverSlowestPace bounds the pause between requests, which doubles with each page that meets a 429.
	DiscoverSlowestPace = 4 * time.Second
)
