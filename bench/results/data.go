package results

import "slices"

// Coverage says how many tools completed, for one list of the corpus.
type Coverage struct {
	Machine Machine
	List    string
	Servers []Completion
}

// A Completion counts one server's tools. It has none if it did not start.
type Completion struct {
	Package          string
	Tools, Completed int
}

func (c Coverage) name() string { return "coverage-" + c.List }

// Percent is the mean share of a server's tools that completed. A server with no tools counts as 0.
func (c Coverage) Percent() (mean float64) {
	for _, s := range c.Servers {
		mean += 100 * float64(s.Completed) / float64(max(s.Tools, 1)) / float64(len(c.Servers))
	}
	return mean
}

// Working counts the servers with a tool that completed.
func (c Coverage) Working() (n int) {
	for _, s := range c.Servers {
		n += min(s.Completed, 1)
	}
	return n
}

// Total counts the tools of all servers.
func (c Coverage) Total() (sum Completion) {
	for _, s := range c.Servers {
		sum.Tools += s.Tools
		sum.Completed += s.Completed
	}
	return sum
}

// A Comparison holds the medians of a thing that was timed without SayDo and with it, in turn.
type Comparison struct {
	// Subject is the server that was started, or how long a call's backend takes.
	Subject                       string
	Rounds                        int
	BareSeconds, ContainedSeconds float64
	// Ratio is the median of the rounds' own ratios.
	Ratio float64
}

// Speed says how long verifications took.
type Speed struct {
	Machine Machine
	// A server is verified Verifies times, or until that takes over LongSeconds,
	// and is started bare StartsPerVerify times after each.
	Verifies, StartsPerVerify int
	LongSeconds               float64
	Start                     Comparison
	Servers                   []Timing
	// Failed holds the packages that could not be measured.
	Failed []string `json:",omitempty"`
}

// A Timing holds one server's median times, and the most memory that saydo held for it.
type Timing struct {
	Package                     string
	StartSeconds, VerifySeconds float64
	PeakMiB                     int
}

func (Speed) name() string { return "speed" }

// Ratio is how many bare starts take as long as a verification.
func (t Timing) Ratio() float64 { return t.VerifySeconds / t.StartSeconds }

// MedianRatio is that of the servers.
func (s Speed) MedianRatio() float64 { return s.median(Timing.Ratio) }

// MedianSeconds is that of their verifications.
func (s Speed) MedianSeconds() float64 {
	return s.median(func(t Timing) float64 { return t.VerifySeconds })
}

func (s Speed) median(figure func(Timing) float64) float64 {
	var values []float64
	for _, t := range s.Servers {
		values = append(values, figure(t))
	}
	return Median(values)
}

// Median returns the middle one of some values, or the mean of the middle two.
func Median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// Run says what `saydo run` adds to a server.
type Run struct {
	Machine     Machine
	Start, Call Comparison
	Memory      Memory
}

// Memory is what saydo and the sandbox's init held over many calls, AtOnce at a time.
type Memory struct {
	AtOnce               int
	Readings             []Reading
	PeakMiB, InitPeakMiB float64
}

// A Reading is saydo's resident memory after some calls.
type Reading struct {
	Calls int
	MiB   float64
}

func (Run) name() string { return "run" }

// Ends returns the first reading and the last.
func (m Memory) Ends() []Reading { return []Reading{m.Readings[0], m.Readings[len(m.Readings)-1]} }

// A Size is how long a job took with so many tools, or subjects.
type Size struct {
	Count   int
	Seconds float64
}

// Tools says how a verification grows with the server's tools.
type Tools struct {
	Machine Machine
	Sizes   []Size
}

func (Tools) name() string { return "tools" }

// Status says how a look-up grows with the registry's subjects.
type Status struct {
	Machine Machine
	Sizes   []Size
}

func (Status) name() string { return "status" }

// Sweep says how long a sweep took with one job, and with the default number.
type Sweep struct {
	Machine                        Machine
	Servers                        int
	LeftOut                        []string `json:",omitempty"`
	SerialSeconds, ParallelSeconds float64
}

func (Sweep) name() string { return "sweep" }
