// Package limits holds every bound on what a server, a file or a search may
// cost. Each is set above what real servers need. Exceeding a bound on evidence
// records a gap, and a gap is never a pass.
//
// It has only constants, in one file for each area. docs/limits.md is made from them and from their comments, so
// write those for a user: what is bounded, why there, and what happens past it. A comment also covers the
// constants without one that follow it. After a change, run:
//
//	go generate ./internal/limits
package limits

//go:generate go run ./generate
