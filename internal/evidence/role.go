package evidence

// A Role is the purpose of a run.
type Role string

// The roles. The counterfactual's runs make the same calls in the same order,
// so a call's index means the same in each.
const (
	// Install ran a package's install scripts.
	Install Role = "install"
	// Primary gave input A. There is exactly one.
	Primary Role = "primary"
	// Varied gave another input: B, and then a third to confirm a finding.
	Varied Role = "varied"
	// Repeat gave input A again.
	Repeat Role = "repeat"
	// Rekeyed gave input A, with other decoy credentials.
	Rekeyed Role = "rekeyed"
	// Resumed started from the files that Primary left, and gave fresh input.
	Resumed Role = "resumed"
	// Solo called some tools alone, or none, to find who owns a late effect.
	Solo Role = "solo"
	// Probe made calls that an invariant asks for.
	Probe Role = "probe"
	// Search was a try at making the server work that the plan did not keep, or a
	// process that had to be started again before it listed anything.
	Search Role = "search"
	// Guess made no call, on a command line that the harness had guessed, such as --help.
	Guess Role = "guess"
	// Live made the declared calls against real hosts.
	Live Role = "live"
)
