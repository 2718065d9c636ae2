// Package limits holds every bound on what a server, a file or a search may
// cost. Each is set above what real servers need. Passing a bound on evidence
// records a gap, and a gap is never a pass.
package limits
