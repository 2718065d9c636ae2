// Package limits holds every bound on what a server, a file or a search may
// cost. Each is set above what real servers need. Exceeding a bound on evidence
// records a gap, and a gap is never a pass.
//
// It has only constants, in one file for each area. docs/limits.md lists them for users.
package limits
